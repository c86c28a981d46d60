//! Rooms: the list, the one that is open, and what the user has yet to send.

mod activity;
mod open;
mod outbox;
mod share;

use std::collections::BTreeMap;
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{Connection, Reply, Request, RoomNews, Sentence};
use autopilot_protocol::room::{EventKind, Page, Record, Room};

pub use activity::ActivityLog;
pub use open::{Older, OpenRoom};
pub use share::{Share, ShareMessage};

use crate::storage::{Bookmark, Desk, Key, Settings, Stored};
use crate::{Effect, ScrollTarget};
use outbox::Outbox;

/// History is stored at most this often. Drafts and unsent messages are stored at once.
const SAVE_DELAY: Duration = Duration::from_millis(500);

/// Something that the user did about rooms.
#[derive(Clone, Debug, PartialEq)]
pub enum RoomMessage {
    /// They opened the room with this id.
    Open(String),
    /// They began or changed the name of a new room, or gave up on it.
    Name(Option<String>),
    /// They confirmed the new room.
    Create,
    /// The composer changed.
    DraftChanged(String),
    /// They sent the draft.
    Send,
    /// The thread came to rest here, or else at its end.
    Scrolled(Option<Bookmark>),
    /// The thread is near its oldest loaded entry.
    LoadOlder,
    /// They opened or closed the activity panel.
    ShowActivity(bool),
    /// They clicked this agent's name.
    RevealAgent(String),
    /// They toggled the filter for this agent.
    FilterAgent(String),
    /// They toggled the filter for this kind of event.
    FilterKind(EventKind),
    /// They turned inline events on or off.
    ShowInlineEvents(bool),
    /// Something in the share dialog.
    Share(ShareMessage),
    /// It is time to store the history.
    Save,
}

/// All rooms.
#[derive(Debug)]
pub struct Rooms {
    /// Newest first.
    pub list: Vec<Room>,
    /// The lobby's socket.
    pub connection: Connection,
    /// The room on screen.
    pub open: Option<OpenRoom>,
    /// The name of the room that is being made.
    pub new_name: Option<String>,
    /// Why the last room could not be made.
    pub creation_error: Option<Sentence>,
    /// How many milliseconds the backend's clock is ahead. Agents are judged on that clock.
    pub clock_offset: i64,
    desks: BTreeMap<String, Desk>,
    outbox: Outbox,
    histories: BTreeMap<String, Page>,
    is_save_due: bool,
}

impl Rooms {
    pub(crate) fn new(stored: Stored, seed: String) -> Self {
        Self {
            list: stored.rooms,
            connection: Connection::Connecting,
            open: None,
            new_name: None,
            creation_error: None,
            clock_offset: 0,
            desks: stored.desks,
            outbox: Outbox::new(stored.outbox, seed),
            histories: stored.histories,
            is_save_due: false,
        }
    }

    /// The open room's name.
    pub fn open_name(&self) -> Option<&str> {
        let id = &self.open.as_ref()?.id;
        self.list.iter().find(|room| room.id == *id).map(|room| room.name.as_str())
    }

    /// How many of a room's messages the user has not had on screen.
    pub fn unread(&self, room: &Room) -> u64 {
        room.message_count.saturating_sub(self.desk(&room.id).map_or(0, |desk| desk.read_messages))
    }

    fn desk(&self, id: &str) -> Option<&Desk> {
        self.open.as_ref().filter(|room| room.id == id).map(|room| &room.desk).or_else(|| self.desks.get(id))
    }

    pub(crate) fn is_settled(&self) -> bool {
        let mut connections = self.open.iter().map(|room| &room.connection).chain([&self.connection]);
        connections.all(|connection| *connection != Connection::Connecting)
    }

    pub(crate) fn begin(&mut self, effects: &mut Vec<Effect>) {
        effects.push(Request::FollowLobby.into());
        self.outbox.send_next(effects);
    }

    pub(crate) fn enter(&mut self, id: String, settings: &Settings, effects: &mut Vec<Effect>) {
        if self.open.as_ref().is_some_and(|room| room.id == id) {
            return;
        }
        self.leave(effects);
        let mut room = OpenRoom::new(id.clone(), self.desks.get(&id).cloned().unwrap_or_default());
        if let Some(page) = self.histories.remove(&id) {
            room.show_stored(page, settings.inline_events);
        }
        effects.extend([
            Request::FollowRoom(Some(id)).into(),
            Effect::Scroll(ScrollTarget::Thread(room.desk.bookmark)),
        ]);
        self.outbox.show_in(&mut room);
        self.open = Some(room);
        self.store_desk(effects);
    }

    pub(crate) fn leave(&mut self, effects: &mut Vec<Effect>) {
        if let Some(room) = self.open.take() {
            let history = room.history();
            effects.extend([Key::History(&room.id).store(&history), Request::FollowRoom(None).into()]);
            self.histories.insert(room.id, history);
        }
    }

    pub(crate) fn update(
        &mut self,
        message: RoomMessage,
        sender: &str,
        settings: &mut Settings,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        match (message, &mut self.open) {
            (RoomMessage::Name(name), _) => (self.new_name, self.creation_error) = (name, None),
            (RoomMessage::Create, _) => {
                let name =
                    self.new_name.take().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
                effects.extend(name.map(|name| Request::CreateRoom(name).into()));
            }
            (RoomMessage::Save, open) => {
                self.is_save_due = false;
                effects.push(Key::Rooms.store(&self.list));
                effects.extend(open.as_ref().map(|room| Key::History(&room.id).store(&room.history())));
            }
            (RoomMessage::Send, Some(room)) if !room.desk.draft.trim().is_empty() => {
                let content = std::mem::take(&mut room.desk.draft).trim_end().to_owned();
                self.outbox.add(room, sender, content, now, effects);
                room.refusal = None;
                effects.push(Effect::Scroll(ScrollTarget::Thread(None)));
            }
            (RoomMessage::ShowInlineEvents(are_shown), Some(room)) => {
                settings.inline_events = are_shown;
                room.rebuild(are_shown);
                self.outbox.show_in(room);
            }
            (message, Some(room)) => room.update(message, effects),
            (_, None) => {}
        }
        self.store_desk(effects);
    }

    pub(crate) fn hear(&mut self, reply: Reply, settings: &Settings, effects: &mut Vec<Effect>) {
        match reply {
            Reply::ClockOffset(offset) => self.clock_offset = offset,
            Reply::LobbyConnection(connection) => self.connection = connection,
            Reply::Rooms(rooms) => {
                self.list = rooms;
                self.forget_deleted(effects);
            }
            Reply::RoomChanged(room) | Reply::RoomCreated(Ok(room)) => {
                match self.list.iter_mut().find(|known| known.id == room.id) {
                    Some(known) if known.last_seq <= room.last_seq => *known = room,
                    Some(_) => {}
                    None => self.list.insert(0, room),
                }
            }
            Reply::RoomCreated(Err(error)) => self.creation_error = Some(error),
            Reply::RoomDeleted(id) => {
                self.list.retain(|room| room.id != id);
                self.forget_deleted(effects);
            }
            Reply::Room(id, news) => self.room_news(&id, news, settings, effects),
            Reply::SendDelayed(_) => self.outbox.delay(self.open.as_mut()),
            Reply::Sent(key, Ok(record)) => {
                self.outbox.settle(&key, self.open.as_mut(), effects);
                if let Record::Message(message) = &record {
                    self.room_news(&message.room_id.clone(), RoomNews::Record(record), settings, effects);
                }
            }
            Reply::Sent(key, Err(refusal)) => self.take_back(&key, refusal, effects),
            reply => {
                if let Some(share) = self.open.as_mut().and_then(|room| room.share.as_mut()) {
                    share.hear(reply, effects);
                }
            }
        }
        self.store_desk(effects);
        if !std::mem::replace(&mut self.is_save_due, true) {
            effects.push(Effect::After(SAVE_DELAY, RoomMessage::Save.into()));
        }
    }

    fn forget_deleted(&mut self, effects: &mut Vec<Effect>) {
        let deleted = self.histories.extract_if(.., |id, _| self.list.iter().all(|room| room.id != *id));
        effects.extend(deleted.map(|(id, _)| Key::History(&id).remove()));
    }

    fn room_news(&mut self, id: &str, news: RoomNews, settings: &Settings, effects: &mut Vec<Effect>) {
        let Some(room) = self.open.as_mut().filter(|room| room.id == id) else { return };
        let records = match &news {
            RoomNews::Record(record) => std::slice::from_ref(record),
            RoomNews::Latest(page) => &page.records,
            RoomNews::Connection(_) | RoomNews::Older(_) => &[],
        };
        // The echo of a message can come before its acknowledgement, or instead of it.
        for record in records {
            if let Record::Message(autopilot_protocol::room::Message { idempotency_key: Some(key), .. }) =
                record
            {
                self.outbox.settle(key, Some(room), effects);
            }
        }
        let is_rebuilt = matches!(news, RoomNews::Latest(_));
        room.hear(news, settings.inline_events, effects);
        if is_rebuilt {
            self.outbox.show_in(room);
        }
    }

    /// Puts a refused message back in its room's composer, so that nothing is lost.
    fn take_back(&mut self, key: &str, refusal: Sentence, effects: &mut Vec<Effect>) {
        let Some(outgoing) = self.outbox.settle(key, self.open.as_mut(), effects) else { return };
        let desk = match self.open.as_mut().filter(|room| room.id == outgoing.room) {
            Some(room) => {
                room.refusal = Some(refusal);
                &mut room.desk
            }
            None => self.desks.entry(outgoing.room.clone()).or_default(),
        };
        desk.draft = [outgoing.content.as_str(), &desk.draft].join("\n").trim_end().to_owned();
        effects.push(Key::Desk(&outgoing.room).store(desk));
    }

    /// Marks the open room as read, and stores its desk if that changed.
    fn store_desk(&mut self, effects: &mut Vec<Effect>) {
        let Some(room) = &mut self.open else { return };
        if let Some(listed) = self.list.iter().find(|listed| listed.id == room.id) {
            room.desk.read_messages = listed.message_count;
        }
        if self.desks.get(&room.id) != Some(&room.desk) {
            self.desks.insert(room.id.clone(), room.desk.clone());
            effects.push(Key::Desk(&room.id).store(&room.desk));
        }
    }
}
