//! What the user does in a conversation: writing, sending, steering and answering.

use autopilot_protocol::Timestamp;
use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::approval::Verdict;
use autopilot_protocol::client::{Request, RoomEvent};
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::menus::Menus;
use autopilot_protocol::queue::Prompt;
use autopilot_protocol::room::Record;

use super::Rooms;
use super::conversation::{ConversationMessage, Visit};
use super::outbox::Outgoing;
use super::slash_commands;
use crate::call::FormMessage;
use crate::composer::Attachments;
use crate::cycle;
use crate::effect::Effect;
use crate::ids::ConversationId;

/// The name of the list of slash commands, for scrolling.
pub const COMMAND_LIST: &str = "slash commands";

/// What goes to the agent with a draft, if that is sent.
pub(crate) struct Enclosures<'a> {
    /// It goes before the text.
    pub context: Option<String>,
    pub attachments: &'a mut Attachments,
}

impl Rooms {
    /// Sends what an earlier run left unsent.
    pub(crate) fn start(&self, effects: &mut Vec<Effect>) {
        self.outbox.resume(effects);
    }

    pub(crate) fn update(
        &mut self,
        id: &ConversationId,
        message: ConversationMessage,
        user: &str,
        Enclosures { context, attachments }: Enclosures<'_>,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        let Some(message) = self.update_slash_commands(id, message, effects) else { return };
        let Some(room) = self.open.get_mut(&id.room) else { return };
        let Some(conversation) = room.conversation_mut(id) else { return };
        match message {
            ConversationMessage::DraftChanged(draft) => {
                conversation.visit.selected_command = 0;
                *self.draft_mut(id) = draft;
            }
            ConversationMessage::CompleteCommand(name) => {
                conversation.visit.selected_command = 0;
                *self.draft_mut(id) = format!("/{name} ");
            }
            ConversationMessage::ChangeQueue(message, action) => {
                room.refusal = None;
                if let Some(agent) = id.agent.clone() {
                    effects
                        .push(Request::ChangeQueue { room: id.room.clone(), agent, message, action }.into());
                }
            }
            ConversationMessage::Recall(step) => {
                let draft = &mut self.ui.get_mut(&id.room).conversation_mut(id).draft;
                if let Some(recalled) = conversation.thread.recall(user, draft, step) {
                    recalled.clone_into(draft);
                }
            }
            ConversationMessage::Send => {
                let images = attachments.to_images();
                if !self.draft_mut(id).trim().is_empty() || !images.is_empty() {
                    let text = std::mem::take(self.draft_mut(id));
                    self.close_absence(id);
                    attachments.clear();
                    self.send(id, user, Prompt { text, context, images, is_urgent: false }, now, effects);
                }
            }
            // The composer's own store has dealt with it.
            ConversationMessage::Composer(_) => {}
            ConversationMessage::Steer(steering) => {
                room.refusal = None;
                if let Some(agent) = id.agent.clone() {
                    effects.push(Request::Steer { room: id.room.clone(), agent, steering }.into());
                }
            }
            ConversationMessage::CancelRun => {
                if let Some(run) = room.active_run {
                    effects.push(Request::CancelRun(id.room.clone(), run).into());
                }
            }
            ConversationMessage::ShowPlan(is_open) => conversation.visit.is_plan_open = is_open,
        }
    }

    /// While the agent's slash commands are on offer, the composer's keys go to them first. It gives what is
    /// left to do.
    fn update_slash_commands(
        &mut self,
        id: &ConversationId,
        message: ConversationMessage,
        effects: &mut Vec<Effect>,
    ) -> Option<ConversationMessage> {
        let conversation = self.conversation(id)?;
        let offered = conversation.offered_commands();
        let index = conversation.visit.selected_command;
        let draft = conversation.draft();
        let needs_menus = !draft.starts_with('/') || conversation.visit.menus.is_none();
        match (&message, offered.get(index)) {
            (ConversationMessage::DraftChanged(new), _) if new.starts_with('/') && needs_menus => {
                self.load_menus(id, effects);
            }
            (ConversationMessage::Send, Some(selected))
                if !slash_commands::is_complete(draft, selected, index) =>
            {
                return Some(ConversationMessage::CompleteCommand(selected.name.clone()));
            }
            (ConversationMessage::Recall(step), Some(_)) => {
                let index = cycle::step(index, *step, offered.len());
                self.visit_mut(id)?.selected_command = index;
                effects.push(Effect::reveal_row(COMMAND_LIST, index));
                return None;
            }
            _ => {}
        }
        Some(message)
    }

    /// What was loaded before shows until the answer comes.
    pub(crate) fn load_menus(&self, id: &ConversationId, effects: &mut Vec<Effect>) {
        if let Some(agent) = id.agent.clone() {
            effects.push(Request::Menus(id.room.clone(), agent).into());
        }
    }

    pub(crate) fn on_menus(&mut self, id: &ConversationId, menus: ApiResult<Menus>) {
        if let Some(visit) = self.visit_mut(id) {
            visit.menus = Some(menus);
        }
    }

    /// Puts `text` before whatever has been typed since, so that neither is lost.
    pub(crate) fn return_to_composer(&mut self, id: &ConversationId, text: &str) {
        let draft = self.draft_mut(id);
        *draft = format!("{text}\n{draft}").trim_start_matches('\n').trim_end().to_owned();
    }

    pub(crate) fn move_draft(&mut self, from: &ConversationId, to: &ConversationId) {
        let draft = std::mem::take(self.draft_mut(from));
        if !draft.is_empty() {
            self.return_to_composer(to, &draft);
        }
    }

    pub(crate) fn send(
        &mut self,
        id: &ConversationId,
        sender: &str,
        prompt: Prompt,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        self.outbox.push(id, sender, prompt, now, effects);
        self.show_unsent(&id.room);
        if let Some(room) = self.open.get_mut(&id.room) {
            room.refusal = None;
        }
        effects.push(Effect::scroll_thread(id.clone(), None));
    }

    /// Fills in the card of a request, and sends the answer once it is whole.
    pub(crate) fn answer(
        &mut self,
        id: &ConversationId,
        approval: String,
        message: FormMessage,
        user: String,
        effects: &mut Vec<Effect>,
    ) {
        let call = self.thread_mut(id).and_then(|thread| thread.asking_mut(&approval));
        if let Some(verdict) = call.and_then(|call| call.fill_in(message)) {
            let verdict = Verdict { by: user, ..verdict };
            effects.push(Request::Decide { room: id.room.clone(), approval, verdict }.into());
        }
    }

    /// How many messages are on their way to these rooms.
    pub(crate) fn count_outgoing(&self, is_counted: impl Fn(&RoomId) -> bool) -> usize {
        self.outbox.keys_in(is_counted).len()
    }

    pub(crate) fn discard_unsent(&mut self, is_chosen: impl Fn(&RoomId) -> bool, effects: &mut Vec<Effect>) {
        // From the last, so that none is sent because the one before it has gone.
        for key in self.outbox.keys_in(&is_chosen).iter().rev() {
            self.outbox.remove(key, effects);
        }
        for id in self.list.keys().filter(|id| is_chosen(id)) {
            self.ui.get_mut(id).clear_drafts();
        }
    }

    pub(crate) fn on_send_delayed(&mut self, key: &str) {
        if let Some(room) = self.outbox.mark_delayed(key) {
            self.show_unsent(&room);
        }
    }

    pub(crate) fn on_send_held(&mut self, key: &str, effects: &mut Vec<Effect>) {
        if let Some(room) = self.outbox.mark_held(key, effects) {
            self.show_unsent(&room);
        }
    }

    /// Gives back a message that was refused, with its conversation.
    pub(crate) fn on_sent(
        &mut self,
        key: &str,
        result: ApiResult<Option<Record>>,
        effects: &mut Vec<Effect>,
    ) -> Option<(ConversationId, Prompt)> {
        let outgoing = self.settle(key, effects)?;
        match result {
            Ok(Some(record)) => self.on_event(&outgoing.room, RoomEvent::Record(record), effects),
            Ok(None) => {}
            Err(error) => {
                self.on_event(&outgoing.room, RoomEvent::Refused(error), effects);
                return Some((outgoing.conversation(), outgoing.prompt()));
            }
        }
        None
    }

    /// The echo of a message can come before its acknowledgement, or instead of it.
    pub(super) fn settle_echoes(&mut self, records: &[Record], effects: &mut Vec<Effect>) {
        for record in records {
            if let Record::Message(message) = record
                && let Some(key) = &message.idempotency_key
            {
                self.settle(key, effects);
            }
        }
    }

    /// Puts a room's unsent messages at the end of its open conversations.
    pub(super) fn show_unsent(&mut self, id: &RoomId) {
        for conversation in self.open.get_mut(id).into_iter().flat_map(|room| room.conversations_mut()) {
            self.outbox.show_in(&conversation.id, &mut conversation.thread);
        }
    }

    /// Takes a message that the backend has answered for out of the outbox and out of the threads.
    fn settle(&mut self, key: &str, effects: &mut Vec<Effect>) -> Option<Outgoing> {
        let outgoing = self.outbox.remove(key, effects)?;
        for conversation in
            self.open.get_mut(&outgoing.room).into_iter().flat_map(|room| room.conversations_mut())
        {
            conversation.thread.remove(outgoing.entry_key());
        }
        self.show_unsent(&outgoing.room);
        Some(outgoing)
    }

    pub(super) fn visit_mut(&mut self, id: &ConversationId) -> Option<&mut Visit> {
        Some(&mut self.open.get_mut(&id.room)?.conversation_mut(id)?.visit)
    }

    pub(crate) fn draft_mut(&mut self, id: &ConversationId) -> &mut String {
        &mut self.ui.get_mut(&id.room).conversation_mut(id).draft
    }
}
