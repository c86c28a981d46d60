//! Which screen shows, the thread on it, and the addresses by which a browser goes back and links lead to a room.

use std::hash::BuildHasher;

use autopilot_protocol::client::Request;

use super::{Model, Screen};
use crate::conversation::Conversation;
use crate::cost::CostMessage;
use crate::inbox::InboxMessage;
use crate::room::RoomMessage;
use crate::rules::RuleMessage;
use crate::timeline::TimelineMessage;
use crate::{Effect, Message};

impl Model {
    /// The screen's name, such as `/room/ID`.
    pub fn address(&self) -> String {
        match (self.screen, &self.rooms.open) {
            (Screen::Room, Some(room)) => format!("/room/{}", room.id),
            (Screen::Inbox, _) => "/inbox".to_owned(),
            (Screen::Timeline, _) => "/timeline".to_owned(),
            (Screen::Cost, _) => "/cost".to_owned(),
            (Screen::Settings, _) => "/settings".to_owned(),
            (Screen::Repository, _) => "/repository".to_owned(),
            (Screen::Replay, _) => "/replay".to_owned(),
            (Screen::Start | Screen::Room, _) => "/".to_owned(),
        }
    }

    /// What leads to `address`. Anything that is not there leads to the start view.
    pub fn way_to(&self, address: &str) -> Message {
        match (address, address.strip_prefix("/room/"), &self.replay) {
            (_, Some(id), _) if !id.is_empty() => RoomMessage::Open(id.to_owned()).into(),
            ("/inbox", ..) => InboxMessage::Show.into(),
            ("/timeline", ..) => TimelineMessage::Show.into(),
            ("/cost", ..) => CostMessage::Show.into(),
            ("/settings", ..) => RuleMessage::Show.into(),
            ("/repository", ..) if self.repository.is_some() => Message::ShowRepository,
            ("/replay", _, Some(replay)) => Message::ShowReplay(replay.shown),
            _ => Message::ShowStart,
        }
    }

    pub(super) fn show(&mut self, screen: Screen, effects: &mut Vec<Effect>) {
        (self.screen, self.is_sidebar_open) = (screen, false);
        (self.launcher.workbench, self.stopping, self.rules.draft) = Default::default();
        if screen != Screen::Room {
            self.rooms.leave(effects);
        }
    }

    pub(super) fn show_start(&mut self, effects: &mut Vec<Effect>) {
        self.show(Screen::Start, effects);
        effects.extend([Request::Places, Request::OwnRepos, Request::Terminals].map(Effect::from));
    }

    pub(super) fn open_room(&mut self, id: &str, effects: &mut Vec<Effect>) {
        self.show(Screen::Room, effects);
        self.rooms.enter(id, &self.settings, effects);
    }

    /// Tells the thread on screen from every other.
    pub(super) fn thread_name(&self) -> u64 {
        let room = self.rooms.open.as_ref().map(|room| (&room.id, &room.desk.agent));
        let overlay =
            self.repository.as_ref().map(|repository| (repository.number, repository.overlay.is_visible()));
        let replay = self.replay.as_ref().map(|replay| (replay.number, replay.shown));
        rustc_hash::FxBuildHasher.hash_one((
            self.screen as u8,
            self.launcher.workbench.is_visible,
            room,
            overlay,
            replay,
        ))
    }

    /// The conversation on screen.
    pub fn conversation(&self) -> Option<&Conversation> {
        match self.screen {
            Screen::Start | Screen::Inbox | Screen::Cost | Screen::Settings => None,
            Screen::Timeline => self.timeline.moment.as_ref().map(|moment| &moment.conversation),
            Screen::Repository if !self.launcher.workbench.is_visible => {
                let overlay = &self.repository.as_ref()?.overlay;
                overlay.is_visible().then_some(&overlay.conversation)
            }
            Screen::Repository | Screen::Room => self.rooms.open.as_ref().map(|room| &room.conversation),
            Screen::Replay => self.replay.as_ref().map(|replay| &replay.shown().conversation),
        }
    }

    pub(super) fn conversation_mut(&mut self) -> Option<&mut Conversation> {
        match self.screen {
            Screen::Start | Screen::Inbox | Screen::Cost | Screen::Settings => None,
            Screen::Timeline => self.timeline.moment.as_mut().map(|moment| &mut moment.conversation),
            Screen::Repository if !self.launcher.workbench.is_visible => {
                self.repository.as_mut().map(|repository| &mut repository.overlay.conversation)
            }
            Screen::Repository | Screen::Room => self.rooms.open.as_mut().map(|room| &mut room.conversation),
            Screen::Replay => {
                self.replay.as_mut().map(|replay| &mut replay.threads[replay.shown].conversation)
            }
        }
    }
}
