//! One open conversation: its thread, and what the user is shown on coming back to it.

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::digest::Since;
use autopilot_protocol::ids::Seq;
use autopilot_protocol::import::ImportedThread;
use autopilot_protocol::menus::Menus;
use autopilot_protocol::queue::QueueAction;
use autopilot_protocol::session::Steering;
use autopilot_protocol::task::{Task, TaskId};

use super::absence::Absence;
use super::older::{END, Older};
use crate::catch_up::CatchUp;
use crate::composer::ComposerMessage;
use crate::ids::ConversationId;
use crate::thread::{Bookmark, Thread};

#[derive(Clone, Debug, PartialEq)]
pub enum ConversationMessage {
    DraftChanged(String),
    /// Put an earlier (-1) or a later (1) message of the user's in the composer, unless that holds something new.
    /// While slash commands are on offer, it moves among those instead.
    Recall(isize),
    Send,
    /// Put the slash command of this name in the composer.
    CompleteCommand(String),
    Composer(ComposerMessage),
    ChangeQueue(Seq, QueueAction),
    Steer(Steering),
    /// Stop a Supervisor's run.
    CancelRun,
    ShowPlan(bool),
}

/// What lasts only while a conversation stays on screen.
#[derive(Debug, Default)]
pub struct Visit {
    /// What the user missed, if anything.
    pub absence: Option<Absence>,
    /// The card about that, until it is dismissed.
    pub catch_up: Option<CatchUp>,
    pub(super) was_catch_up_shown: bool,
    pub is_plan_open: bool,
    /// What the agent offers to choose from, once that was needed and has come.
    pub menus: Option<ApiResult<Menus>>,
    /// An index into the slash commands that are on offer.
    pub selected_command: usize,
    /// Whether the thread has shown as it now stands. Until then nothing counts as seen.
    pub(crate) has_begun: bool,
    pub(super) awaited_digest: Option<(Since, Purpose)>,
    pub(super) is_catch_up_stale: bool,
}

/// Why a digest was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// It becomes a card only if it has something to say.
    Offered,
    /// The user wants the card, whatever it says.
    Requested,
}

/// A place that history is being loaded for.
#[derive(Clone, Copy, Debug)]
pub(super) struct ScrollGoal {
    pub bookmark: Bookmark,
    pub pages_left: u32,
}

#[derive(Debug)]
pub(super) struct OpenConversation {
    pub id: ConversationId,
    pub thread: Thread,
    pub is_visible: bool,
    pub visit: Visit,
    pub scroll_goal: Option<ScrollGoal>,
    pub task: Option<TaskHistory>,
}

/// A task reads its older records by itself, so that they cost the same however busy its room has been since.
#[derive(Debug)]
pub(super) struct TaskHistory {
    pub id: TaskId,
    pub earlier_names: Vec<String>,
    /// `None` while it has read none, and so has just what its room has.
    pub older: Option<Older>,
    /// The room has none of these records, so a task with any starts from its own latest page.
    pub imported: Option<ImportedThread>,
    /// Whether they have changed since that page was asked for.
    pub is_outdated: bool,
}

impl TaskHistory {
    /// Goes back to the latest page if it must, once no other is on its way.
    pub(super) fn restart_if_outdated(&mut self) {
        if self.is_outdated && !matches!(self.older, Some(Older::Loading(_))) {
            self.is_outdated = false;
            self.older = Some(Older::Before(END));
        }
    }
}

impl OpenConversation {
    pub(super) fn new(id: ConversationId, task: Option<&Task>) -> Self {
        let task = task.map(|task| TaskHistory {
            id: task.id.clone(),
            earlier_names: task.earlier_names.clone(),
            older: task.imported.map(|_| Older::Before(END)),
            imported: task.imported,
            is_outdated: false,
        });
        Self {
            id,
            thread: Thread::default(),
            is_visible: false,
            visit: Visit::default(),
            scroll_goal: None,
            task,
        }
    }

    /// Whether what is from, for or about `agent` belongs in its thread.
    pub(super) fn includes(&self, agent: &str) -> bool {
        let is_earlier = |task: &TaskHistory| task.earlier_names.iter().any(|name| name == agent);
        self.id.includes(agent) || self.task.as_ref().is_some_and(is_earlier)
    }

    /// The history before its thread, given the history before its room's records.
    pub(super) fn older(&self, of_room: Older) -> Older {
        match (&self.task, of_room) {
            (Some(TaskHistory { older: Some(older), .. }), _) => *older,
            (Some(_), Older::Loading(seq)) => Older::Before(seq),
            _ => of_room,
        }
    }

    pub(super) fn is_only_imported(&self) -> bool {
        self.task.as_ref().and_then(|task| task.imported).is_some_and(|thread| thread.is_whole_task)
    }

    pub(super) fn clear_thread(&mut self) {
        self.thread = Thread::default();
        if let Some(task) = &mut self.task {
            task.older = task.imported.map(|_| Older::Before(END));
        }
    }

    /// Has a reader whose thread was made anew find their place again, unless they are bound elsewhere.
    pub(super) fn return_to(&mut self, bookmark: Option<Bookmark>, pages: u32) {
        if self.is_visible && self.scroll_goal.is_none() {
            self.scroll_goal = bookmark.map(|bookmark| ScrollGoal { bookmark, pages_left: pages });
        }
    }

    /// Notes that its thread no longer has what it read by itself.
    pub(super) fn forget_own_history(&mut self) {
        if let Some(task) = &mut self.task {
            task.older = None;
        }
    }
}
