//! The facts that decide whether a command is available.

use autopilot_protocol::about::Capability;
use autopilot_protocol::access::Role;

use super::page_situation::PageSituation;
use super::review_situation::ReviewSituation;
use crate::action::TaskAction;
use crate::context::Shared;
use crate::screens::{Screen, ScreenKind, Screens};
use crate::stores::hub_tie::HubTie;

/// What has the keyboard, from the bottom up. Each layer lets fewer keys through than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Layer {
    Screen,
    /// A modal that is only looked at or picked from.
    Dialog,
    /// A modal that waits for a decision.
    Prompt,
    Palette,
    Shortcuts,
}

#[derive(Debug)]
pub(crate) struct Situation {
    pub screen: ScreenKind,
    pub layer: Layer,
    pub role: Role,
    /// Whether the user may start agents on their hub's computer. A team hub has none.
    pub has_machine: bool,
    pub can_start_tasks: bool,
    pub has_account: bool,
    pub has_rules: bool,
    pub has_connections: bool,
    pub is_window: bool,
    pub has_thread: bool,
    pub has_repository: bool,
    /// Whether there is a repository to start an agent in.
    pub has_workplace: bool,
    /// What the user may do to the task on screen.
    pub task_actions: Vec<TaskAction>,
    /// Whether the inbox has a request selected that the user may answer.
    pub can_answer: bool,
    pub can_stop_agent: bool,
    pub can_catch_up: bool,
    pub can_share: bool,
    pub can_show_overlay: bool,
    pub is_activity_open: bool,
    pub can_rename_room: bool,
    pub can_delete_room: bool,
    pub page: PageSituation,
    pub review: ReviewSituation,
    pub is_in_review_dialog: bool,
    pub is_finding: bool,
    pub is_naming_room: bool,
}

impl Situation {
    /// The facts of the screen alone, as if nothing were open over it.
    pub(crate) fn new(screens: &Screens, shared: Shared<'_>) -> Self {
        let screen = screens.current();
        let id = screens.focused_conversation(shared);
        let conversation = id.as_ref().and_then(|id| shared.stores.rooms.conversation(id));
        let has_thread = screen.state().focused_thread(shared).is_some();
        let task = screens.focused_task(shared).and_then(|key| shared.stores.tasks.get(&key));
        let is_operator =
            id.as_ref().map_or(shared.stores.is_operator(), |id| shared.stores.steers(&id.room));
        Self {
            task_actions: task
                .filter(|_| is_operator)
                .into_iter()
                .flat_map(TaskAction::offered_for)
                .collect(),
            screen: screen.kind(),
            can_answer: is_operator
                && matches!(screen, Screen::Inbox(inbox)
                    if inbox.selected(shared.stores).is_some_and(|item| item.approval.is_some())),
            layer: Layer::Screen,
            role: shared.stores.role(),
            has_machine: shared.stores.can_use(Capability::Machine),
            can_start_tasks: shared.stores.can_start_tasks(),
            has_account: shared.stores.can_use(Capability::GithubSignIn),
            has_rules: shared.stores.can_use(Capability::Rules),
            has_connections: shared.stores.can_use(Capability::Connections),
            is_window: shared.stores.hub_tie != HubTie::Page,
            has_thread,
            has_repository: shared.repository.is_some(),
            has_workplace: screens.workplace(shared).is_some(),
            can_stop_agent: is_operator
                && conversation.is_some_and(|conversation| conversation.can_stop_agent()),
            can_catch_up: conversation
                .is_some_and(|conversation| conversation.visit.has_begun && !conversation.is_only_imported),
            can_share: matches!(screen.kind(), ScreenKind::Room | ScreenKind::Task)
                && id.is_some_and(|id| shared.stores.operates(&id.room.backend) && !id.room.is_supervisor()),
            can_show_overlay: !has_thread
                && matches!(screen, Screen::Repository(screen) if !screen.workbench.is_visible),
            is_activity_open: matches!(screen, Screen::Room(screen) if screen.is_activity_open),
            can_rename_room: matches!(screen, Screen::Room(screen)
                if screen.room().is_some_and(|room| shared.stores.can_rename(room))),
            can_delete_room: matches!(screen, Screen::Room(screen)
                if screen.room().is_some_and(|room| shared.stores.can_delete(room))),
            page: match screen {
                Screen::Repository(screen) => PageSituation::new(screen, shared),
                _ => PageSituation::default(),
            },
            review: match screen {
                Screen::Task(screen) => ReviewSituation::new(screen, shared.stores),
                _ => ReviewSituation::default(),
            },
            is_in_review_dialog: false,
            is_finding: false,
            is_naming_room: false,
        }
    }

    pub(crate) fn is_operator(&self) -> bool {
        self.role == Role::Operator
    }
}
