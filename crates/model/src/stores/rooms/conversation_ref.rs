//! An open conversation together with its room, for reading.

use autopilot_protocol::menus::{Menus, SlashCommand};
use autopilot_protocol::room_state::{Agent, known};
use autopilot_protocol::session::{Link, Session};

use super::conversation::{OpenConversation, Visit};
use super::older::Older;
use super::open_room::OpenRoom;
use super::slash_commands;
use super::ui_state::RoomUiState;
use crate::ids::ConversationId;
use crate::thread::{Body, Bookmark, Thread};

#[derive(Clone, Copy, Debug)]
pub struct ConversationRef<'a> {
    pub id: &'a ConversationId,
    pub room: &'a OpenRoom,
    pub thread: &'a Thread,
    pub visit: &'a Visit,
    /// The history before its thread.
    pub older: Older,
    /// Whether all of it was read from its agent's own files.
    pub is_only_imported: bool,
    ui: &'a RoomUiState,
}

impl<'a> ConversationRef<'a> {
    pub(super) fn new(room: &'a OpenRoom, conversation: &'a OpenConversation, ui: &'a RoomUiState) -> Self {
        Self {
            id: &conversation.id,
            room,
            thread: &conversation.thread,
            visit: &conversation.visit,
            older: conversation.older(room.older),
            is_only_imported: conversation.is_only_imported(),
            ui,
        }
    }

    pub fn draft(self) -> &'a str {
        &self.ui.conversation(self.id).draft
    }

    /// Where the user is reading. `None` is the end.
    pub fn bookmark(self) -> Option<Bookmark> {
        self.ui.conversation(self.id).bookmark
    }

    /// `None` in the channel.
    pub fn agent(self) -> Option<&'a Agent> {
        self.room.state.agents.get(self.id.agent.as_ref()?)
    }

    /// The agent's name and session, if the hub knows of one.
    pub fn session(self) -> Option<(&'a str, &'a Session)> {
        Some((self.id.agent.as_deref()?, known(&self.agent()?.session)?))
    }

    /// Whether the agent is in a turn, and has not ended.
    pub fn is_agent_working(self) -> bool {
        let is_running = self.session().is_some_and(|(_, session)| session.link != Link::Ended);
        is_running && self.agent().is_some_and(Agent::is_in_turn)
    }

    /// How many events came since the room's activity panel was last open, up to `limit`.
    pub fn unseen_events(self, limit: usize) -> usize {
        self.room.activity.after(self.ui.seen_seq).take(limit).count()
    }

    pub fn menus(self) -> Option<&'a Menus> {
        self.visit.menus.as_ref()?.as_ref().ok()
    }

    /// The agent's slash commands that fit the draft.
    pub fn offered_commands(self) -> Vec<&'a SlashCommand> {
        self.menus().map(|menus| slash_commands::matching(&menus.commands, self.draft())).unwrap_or_default()
    }

    pub fn can_stop_agent(self) -> bool {
        self.is_agent_working() && self.session().is_some_and(|(_, session)| session.can_be_stopped())
    }

    /// Whether nothing has been sent to an agent here yet.
    pub(crate) fn awaits_first_prompt(self) -> bool {
        let is_prompt = |body: &Body| matches!(body, Body::Said(said) if said.chat_message.to.is_some());
        let has_prompt = self.thread.entries().iter().any(|entry| is_prompt(&entry.body));
        !has_prompt && self.session().is_none_or(|(_, session)| session.taken_seq == 0)
    }
}
