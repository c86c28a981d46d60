//! What applies to every thread, whoever owns it: cards, copying, finding and announcing.

use std::ops::Range;

use autopilot_protocol::client::Connection;
use autopilot_protocol::ids::BackendId;
use autopilot_text::redact::{MASK, holds_mask};

use super::Update;
use crate::announcer::Announcer;
use crate::catch_up::CatchUpMessage;
use crate::effect::Effect;
use crate::find::{Find, FindMessage};
use crate::ids::ThreadId;
use crate::message::ThreadMessage;
use crate::modals::Modal;
use crate::modals::rule_editor::RuleEditor;
use crate::screens::inbox::InboxScreen;
use crate::stores::reviews::ReviewMessage;
use crate::stores::rooms::OpenRoom;
use crate::thread::Spot;
use crate::toast::ToastKind;

impl Update<'_> {
    pub(super) fn update_thread(&mut self, id: ThreadId, message: ThreadMessage) {
        let cx = &mut self.cx;
        match (message, &id) {
            (ThreadMessage::Disclose(key, disclosure), _) => {
                if let Some(thread) = self.screens.thread_mut(&id, cx.stores, cx.repository) {
                    thread.disclose(key, disclosure);
                }
            }
            (ThreadMessage::Unfold(key, is_open), _) => {
                if let Some(thread) = self.screens.thread_mut(&id, cx.stores, cx.repository) {
                    thread.unfold(key, is_open);
                }
            }
            (ThreadMessage::CatchUp(CatchUpMessage::OpenCall(seq)), ThreadId::Conversation(id)) => {
                self.open_call(id.room.clone(), seq);
            }
            (ThreadMessage::CatchUp(CatchUpMessage::Shown), _) if !cx.stores.presence.is_active(cx.now) => {}
            (ThreadMessage::CatchUp(message), ThreadId::Conversation(id)) => {
                cx.stores.rooms.update_catch_up(id, message, cx.now, cx.effects);
            }
            (ThreadMessage::RequestShown(request), _) => {
                self.screens.get_mut::<InboxScreen>().on_request_shown(request, cx.now);
            }
            (ThreadMessage::JumpToLatest, _) => cx.emit(Effect::scroll_thread(id, None)),
            (ThreadMessage::Copy(text), _) => self.copy(text.to_string(), "Copied"),
            (ThreadMessage::CopyExcerpt(spots), _) => self.copy_excerpt(&id, &spots),
            (ThreadMessage::ViewImage(image), _) => self.view_image(&id, image),
            (ThreadMessage::Save(text), _) => cx.emit(Effect::Save(text.to_string())),
            (ThreadMessage::OpenCall(room, seq), ThreadId::Conversation(conversation)) => {
                self.open_call(conversation.room.backend.room(&room), seq);
            }
            (ThreadMessage::OpenCall(room, seq), _) => self.open_call(BackendId::Local.room(&room), seq),
            (ThreadMessage::Scrolled(bookmark), ThreadId::Conversation(id)) => {
                cx.stores.rooms.set_bookmark(id, bookmark, cx.effects);
            }
            (ThreadMessage::Scrolled(bookmark), _) => {
                cx.stores.pictures.reading = bookmark.map(|bookmark| (id, bookmark));
            }
            (ThreadMessage::LoadOlder, ThreadId::Conversation(id)) => {
                cx.stores.rooms.load_older_of(id, cx.effects);
            }
            (ThreadMessage::Answer(approval, message), ThreadId::Conversation(id)) => {
                let user = cx.stores.user_name().to_owned();
                cx.stores.rooms.answer(id, approval, message, user, cx.effects);
            }
            (ThreadMessage::ProposeRule(approval), ThreadId::Conversation(id)) => {
                if let Some(editor) = RuleEditor::for_request(id, &approval, cx) {
                    self.modals.open(Modal::RuleEditor(editor));
                }
            }
            (ThreadMessage::Review(message), ThreadId::Conversation(id)) => {
                if let Some(task) = cx.stores.tasks.key_of_conversation(id).cloned() {
                    if matches!(message, ReviewMessage::SetRange(_)) {
                        self.show_changes(&task);
                    }
                    self.update_review(&task, message);
                }
            }
            // Only a conversation has history to load and requests to answer.
            (
                ThreadMessage::CatchUp(_)
                | ThreadMessage::LoadOlder
                | ThreadMessage::Answer(..)
                | ThreadMessage::ProposeRule(_)
                | ThreadMessage::Review(_),
                _,
            ) => {}
        }
    }

    fn room_of(&self, id: &ThreadId) -> Option<&OpenRoom> {
        let ThreadId::Conversation(id) = id else { return None };
        self.cx.stores.rooms.open_room(&id.room)
    }

    pub(super) fn copy(&mut self, text: String, confirmation: &str) {
        if text.is_empty() {
            return;
        }
        let (kind, words) = if holds_mask(&text) {
            let confirmation = confirmation.trim_end_matches('.');
            (ToastKind::Warning, format!("{confirmation}. It has {MASK} in place of a secret."))
        } else {
            (ToastKind::Success, confirmation.to_owned())
        };
        self.cx.emit(Effect::Copy(text));
        self.cx.toast(kind, words);
    }

    fn copy_excerpt(&mut self, id: &ThreadId, spots: &Range<Spot>) {
        let has_older = matches!(id, ThreadId::Conversation(id)
            if self.cx.stores.rooms.conversation(id).is_some_and(|conversation| conversation.older.exists()));
        let Some(thread) = self.screens.thread_mut(id, self.cx.stores, self.cx.repository) else { return };
        let starts_before = thread.entries().front().is_some_and(|first| spots.start.key < first.key);
        let excerpt = thread.excerpt(spots);
        if has_older && starts_before {
            self.copy(excerpt, "Copied what has loaded. Scroll up to load older messages.");
        } else {
            self.copy(excerpt, "Copied");
        }
    }

    pub(super) fn update_find(&mut self, message: FindMessage) {
        match message {
            FindMessage::Close => *self.find = None,
            FindMessage::Open if self.find.is_none() => {
                *self.find = self.screens.current().state().focused_thread(self.cx.shared()).map(Find::new);
            }
            _ => {}
        }
        if let Some(find) = self.find
            && let Some(thread) = self.screens.thread_mut(&find.thread, self.cx.stores, self.cx.repository)
        {
            find.update(message, thread, self.cx.effects);
            self.load_history_to_search();
        }
    }

    fn load_history_to_search(&mut self) {
        if let Some(find) = self.find.as_ref().filter(|find| find.wants_more())
            && let ThreadId::Conversation(id) = &find.thread
        {
            self.cx.stores.rooms.load_older_of(id, self.cx.effects);
        }
    }

    /// Ends the search when another thread takes the focus, and follows the changes of the one that has it.
    pub(super) fn track_focused_thread(&mut self, may_have_changed: bool) {
        let focused = self.screens.current().state().focused_thread(self.cx.shared());
        self.find.take_if(|find| Some(&find.thread) != focused.as_ref());
        if self.announcer.thread() != focused.as_ref() {
            // A room that was followed in the background sends no history, so what it has now is that.
            let room = focused.as_ref().and_then(|id| self.room_of(id));
            let is_caught_up = room.is_some_and(|room| room.connection == Connection::Live);
            *self.announcer = Announcer::new(focused);
            if is_caught_up {
                self.announce();
            }
        } else if may_have_changed {
            if let Some(find) = self.find {
                find.on_thread_changed(self.cx.effects);
            }
            self.load_history_to_search();
            self.announce();
        }
    }

    fn announce(&mut self) {
        let Some(id) = self.announcer.thread() else { return };
        let is_live = match id {
            ThreadId::Conversation(_) => self.room_of(id).is_some_and(|room| room.is_loaded),
            ThreadId::Overlay(_) => true,
            ThreadId::Replay { .. } | ThreadId::Snapshot => false,
        };
        if is_live
            && let Some(thread) = self.screens.thread_mut(id, self.cx.stores, self.cx.repository)
            && let Some(text) = self.announcer.next(thread)
        {
            self.cx.emit(Effect::Announce(text));
        }
    }
}
