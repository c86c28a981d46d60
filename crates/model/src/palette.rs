//! The command palette: whatever can be done from here, by name.

use autopilot_protocol::access::Role;
use autopilot_protocol::session::Steering;

use crate::cost::CostMessage;
use crate::find::FindMessage;
use crate::inbox::InboxMessage;
use crate::launcher::LaunchMessage;
use crate::room::{BackendMessage, RoomMessage, ShareMessage};
use crate::rules::RuleMessage;
use crate::stopping::Stopping;
use crate::storage::Appearance;
use crate::timeline::TimelineMessage;
use crate::{Message, Model, Screen};

/// Something that the user did about the palette.
#[derive(Clone, Debug, PartialEq)]
pub enum PaletteMessage {
    /// They opened or closed it.
    Show(bool),
    /// Its field changed.
    QueryChanged(String),
    /// They moved the selection by this many commands.
    Move(isize),
    /// They ran the command at this index, or else the selected one.
    Run(Option<usize>),
}

/// The open palette.
#[derive(Clone, Debug, Default)]
pub struct Palette {
    /// As typed.
    pub query: String,
    /// The index of the selected one of [`Model::commands`].
    pub selected: usize,
}

/// Something to do, and its name.
pub type Command = (String, Message);

impl Model {
    /// The commands whose names hold every word of the palette's query.
    pub fn commands(&self) -> Vec<Command> {
        let query = self.palette.as_ref().map(|palette| palette.query.to_lowercase()).unwrap_or_default();
        let (is_operator, room) = (self.role() == Role::Operator, self.rooms.open.as_ref());
        let agent = room.and_then(|room| room.conversation.board.agents.get(room.session()?.0));
        let shows_events = self.screen == Screen::Room && room.is_some_and(|room| room.is_activity_open);
        let offered: [(bool, &str, Message); 19] = [
            (true, "Go to inbox", InboxMessage::Show.into()),
            (true, "Go to timeline", TimelineMessage::Show.into()),
            (true, "Go to cost and budget", CostMessage::Show.into()),
            (self.conversation().is_some(), "Find in thread", Message::Find(FindMessage::Open)),
            (self.conversation().is_some(), "Jump to latest", Message::JumpToLatest),
            (is_operator, "Explore a repository", Message::ShowStart),
            (self.repository.is_some(), "Go back to the repository", Message::ShowRepository),
            (is_operator && self.workplace().is_some(), "Start Claude", LaunchMessage::Start(None).into()),
            (
                is_operator
                    && agent.is_some_and(|agent| agent.is_in_turn())
                    && room
                        .and_then(|room| room.session())
                        .is_some_and(|(_, session)| session.is_steerable()),
                "Stop the agent",
                RoomMessage::Steer(Steering::Stop).into(),
            ),
            (
                self.screen == Screen::Room && !shows_events,
                "Show events",
                RoomMessage::ShowActivity(true).into(),
            ),
            (shows_events, "Hide events", RoomMessage::ShowActivity(false).into()),
            (
                is_operator && self.screen == Screen::Room && room.is_some_and(|room| !room.is_supervisor()),
                "Share this room",
                RoomMessage::Share(ShareMessage::Make(Role::Viewer)).into(),
            ),
            (self.role() >= Role::Agent, "New room", RoomMessage::Name(Some(String::new())).into()),
            (is_operator, "Connections", RoomMessage::Backend(BackendMessage::Show(true)).into()),
            (is_operator, "Stop all agents", Message::StopAll(Some(Stopping::Proposed))),
            (is_operator, "Settings and approval rules", RuleMessage::Show.into()),
            (true, "Use the light theme", Message::SetAppearance(Appearance::Light)),
            (true, "Use the dark theme", Message::SetAppearance(Appearance::Dark)),
            (true, "Keyboard shortcuts", Message::ShowShortcuts(true)),
        ];
        let offered = offered.into_iter().filter(|(is_possible, ..)| *is_possible);
        let rooms = self
            .rooms
            .list
            .iter()
            .map(|room| (format!("Go to room {}", room.name), RoomMessage::Open(room.id.clone()).into()));
        let commands = offered.map(|(_, name, message)| (name.to_owned(), message)).chain(rooms);
        commands
            .filter(|(name, _)| query.split_whitespace().all(|word| name.to_lowercase().contains(word)))
            .collect()
    }

    /// Gives the message of the command to run now, if there is one.
    pub(crate) fn use_palette(&mut self, message: PaletteMessage) -> Option<Message> {
        let commands = self.commands();
        match message {
            PaletteMessage::Show(is_shown) => self.palette = is_shown.then(Palette::default),
            PaletteMessage::QueryChanged(query) => self.palette = Some(Palette { query, selected: 0 }),
            PaletteMessage::Move(step) => {
                let palette = self.palette.as_mut()?;
                palette.selected =
                    (palette.selected as isize + step).rem_euclid(commands.len().max(1) as isize) as usize;
            }
            PaletteMessage::Run(index) => {
                let (_, message) = commands
                    .into_iter()
                    .nth(index.or(self.palette.as_ref().map(|palette| palette.selected))?)?;
                self.palette = None;
                return Some(message);
            }
        }
        None
    }
}
