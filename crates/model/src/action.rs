//! What a screen asks of the application when the matter reaches beyond its own state.

use autopilot_protocol::client::RecordingSource;
use autopilot_protocol::ids::{RoomId, Seq, TaskKey};
use autopilot_protocol::repo::Target;
use autopilot_protocol::rule::Rule;
use autopilot_protocol::task::Task;

use crate::hit_visit::HitVisit;
use crate::ids::ConversationId;
use crate::location::Location;
use crate::stores::import::ImportMessage;
use crate::stores::inbox::ItemId;
use crate::stores::launcher::AgentLaunch;
use crate::stores::task_draft::TaskContext;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Go to a room, at the conversation that was chosen there last.
    OpenRoom(RoomId),
    ManageRoom(RoomId, RoomAction),
    /// Make this the conversation that shows wherever its room does.
    ChooseConversation(ConversationId),
    OpenTask(TaskKey),
    ManageTask(TaskKey, TaskAction),
    OpenInboxItem(ItemId),
    /// Show a call's card: in the thread on screen if it is there, else on the timeline.
    OpenCall(RoomId, Seq),
    /// Go to the place of a hit of the search screen.
    OpenHit(HitVisit),
    /// Go to the search screen, and search for this text with no filter.
    SearchEverything(String),
    /// Go to this section of the settings.
    ShowSettings(Section),
    Import(ImportMessage),
    /// Explore a repository. An earlier exploration of it resumes.
    Explore(Target),
    /// The same, and then go to this page of it.
    ExploreAt(Target, Location),
    /// Go to the screen at this address.
    GoTo(String),
    /// Open New task with this from the repository on screen.
    StartTask(TaskContext),
    Copy(String),
    /// Copy some of a diff, and say if that has gaps.
    CopyChanges((String, bool)),
    /// Replay a recording of this name, or say why it cannot be read.
    OpenRecording(String, Result<RecordingSource, String>),
    /// Go back to the recording that is open.
    ShowReplay,
    /// Start an agent in the repository on screen.
    StartAgent(AgentLaunch),
    /// Open the rule editor on a new rule.
    NewRule(Rule),
}

/// A part of the settings screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Section {
    #[default]
    Rules,
    History,
    Runners,
    Notifications,
    /// Only a team hub has it.
    Account,
}

/// What can be done to a task as a whole. Each asks first where something could be lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TaskAction {
    Rename,
    Archive,
    Restore,
    Delete,
}

impl TaskAction {
    pub fn offered_for(task: &Task) -> [Self; 3] {
        [Self::Rename, if task.is_archived() { Self::Restore } else { Self::Archive }, Self::Delete]
    }

    pub fn verb(self) -> &'static str {
        match self {
            Self::Rename => "Rename",
            Self::Archive => "Archive",
            Self::Restore => "Restore",
            Self::Delete => "Delete",
        }
    }
}

/// What can be done to a room as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RoomAction {
    Rename,
    Delete,
}
