//! Rooms: the list, the one that is open, and what the user has yet to send.

mod activity;
mod backends;
mod open;
mod outbox;
mod share;
mod visit;

use std::collections::BTreeMap;
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::Verdict;
use autopilot_protocol::backend::locate;
use autopilot_protocol::client::{Connection, LobbyNews, Reply, Request, RoomNews, Sentence};
use autopilot_protocol::op::Author;
use autopilot_protocol::room::{EventKind, Page, Record, Room};

pub use activity::ActivityLog;
pub use backends::{BackendMessage, Backends, Form, Health};
pub use open::{Older, OpenRoom, Picker};
pub use share::{Share, ShareMessage};
pub use visit::Visit;

use crate::call::FormMessage;
use crate::catch_up::CatchUp;
use crate::inbox::{self, Item};
use crate::storage::{Bookmark, Key, RoomUiState, Settings, Stored};
use crate::{Effect, ScrollTarget};
use autopilot_protocol::digest::Digest;
use autopilot_protocol::session::Steering;
use outbox::Outbox;

/// History is stored at most this often. Drafts and unsent messages are stored at once.
const SAVE_DELAY: Duration = Duration::from_millis(500);
/// A glance at another window is no absence to catch up on.
const ABSENCE: Duration = Duration::from_secs(60);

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
    /// Something about connections.
    Backend(BackendMessage),
    /// They stopped a Supervisor's run.
    Stop,
    /// Something on the card of the request with this id.
    Answer(String, FormMessage),
    /// They chose whose conversation shows and who messages go to, or else the whole room.
    ChooseAgent(Option<String>),
    /// They told the chosen agent something.
    Steer(Steering),
    /// They opened or closed a list to pick from.
    Pick(Option<Picker>),
    /// They opened or closed the chosen agent's plan.
    ShowPlan(bool),
    /// They closed the cards of what they missed.
    DismissCatchUp,
    /// They opened or closed a file on those.
    ToggleChangedFile((usize, usize)),
    /// They asked for the place where they left off.
    GoToLeftOff,
    /// It is time to store the history.
    Save,
}

/// All rooms.
#[derive(Debug)]
pub struct Rooms {
    /// Newest first.
    pub list: Vec<Room>,
    /// Where they are.
    pub backends: Backends,
    /// The room on screen.
    pub open: Option<OpenRoom>,
    /// The name of the room that is being made.
    pub new_name: Option<String>,
    /// Why the last room could not be made.
    pub creation_error: Option<Sentence>,
    desks: BTreeMap<String, RoomUiState>,
    outbox: Outbox,
    histories: BTreeMap<String, Page>,
    is_save_due: bool,
    /// Since when the user has been looking elsewhere.
    away_since: Option<Timestamp>,
}

impl Rooms {
    pub(crate) fn new(stored: Stored, seed: String) -> Self {
        Self {
            list: stored.rooms,
            backends: Backends::default(),
            open: None,
            new_name: None,
            creation_error: None,
            desks: stored.desks,
            outbox: Outbox::new(stored.outbox, seed),
            histories: stored.histories,
            is_save_due: false,
            away_since: None,
        }
    }

    /// The open room's name.
    pub fn open_name(&self) -> Option<&str> {
        self.open_summary().map(|room| room.name.as_str())
    }

    /// The open room as the list has it.
    pub fn open_summary(&self) -> Option<&Room> {
        self.summary(&self.open.as_ref()?.id)
    }

    /// A room as the list has it.
    pub fn summary(&self, id: &str) -> Option<&Room> {
        self.list.iter().find(|room| room.id == id)
    }

    /// An agent with its colour, in a room that need not be open.
    pub fn author(&self, room: &str, agent: &str) -> Author {
        let color = self.summary(room).and_then(|room| room.agents.get(agent)?.color.clone());
        Author { name: agent.to_owned(), color: color.map(|color| color.value) }
    }

    /// How many of a room's messages the user has not had on screen.
    pub fn unread(&self, room: &Room) -> u64 {
        room.message_count.saturating_sub(self.desk(&room.id).map_or(0, |desk| desk.read_messages))
    }

    /// Takes an item out of the inbox for good.
    pub(crate) fn clear(&mut self, item: &Item, now: Timestamp, effects: &mut Vec<Effect>) {
        let room = self.list.iter().filter(|room| room.id == item.room);
        let present: Vec<_> = room
            .flat_map(|room| inbox::of_room(room, self.clock_offset(&room.id), now))
            .map(|item| item.seq)
            .collect();
        let desk = self.desks.entry(item.room.clone()).or_default();
        desk.cleared.retain(|seq| present.contains(seq));
        desk.cleared.push(item.seq);
        self.open
            .iter_mut()
            .filter(|room| room.id == item.room)
            .for_each(|room| room.desk.cleared.clone_from(&desk.cleared));
        effects.push(Key::Desk(&item.room).store(desk));
    }

    pub(crate) fn desk(&self, id: &str) -> Option<&RoomUiState> {
        self.open.as_ref().filter(|room| room.id == id).map(|room| &room.desk).or_else(|| self.desks.get(id))
    }

    /// How many milliseconds the clock of this room's backend is ahead.
    pub fn clock_offset(&self, room: &str) -> i64 {
        self.backends.health(locate(room).0).clock_offset
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.backends.is_settled()
            && self
                .open
                .iter()
                .all(|room| room.connection != Connection::Connecting && !room.visit.is_awaited)
    }

    pub(crate) fn begin(&mut self, effects: &mut Vec<Effect>) {
        effects.extend([Request::FollowLobby(String::new()).into(), Request::Backends.into()]);
        self.outbox.resume(effects);
    }

    pub(crate) fn enter(&mut self, id: &str, settings: &Settings, effects: &mut Vec<Effect>) {
        if self.open.as_ref().is_some_and(|room| room.id == id) {
            return;
        }
        self.leave(effects);
        let mut room = OpenRoom::new(id.to_owned(), self.desks.get(id).cloned().unwrap_or_default());
        if let Some(page) = self.histories.remove(id) {
            room.show_stored(page, settings.inline_events);
        }
        effects.extend([room.follow(), Effect::Scroll(ScrollTarget::Thread(room.desk.bookmark))]);
        self.outbox.show_in(&mut room);
        self.open = Some(room);
        self.store_desk(effects);
    }

    /// Notes whether the user is looking.
    pub(crate) fn attend(&mut self, is_looking: bool, now: Timestamp, effects: &mut Vec<Effect>) {
        self.mark_looked();
        let was_absent = self.away_since.is_some_and(|since| now.since(since) >= ABSENCE);
        self.away_since = (!is_looking).then(|| self.away_since.unwrap_or(now));
        if let Some(room) = self.open.as_mut().filter(|room| is_looking && was_absent && room.visit.has_begun)
        {
            room.begin_visit(now, effects);
        }
        self.store_desk(effects);
    }

    /// Begins the visit to a thread once a hub has said how that stands.
    pub(crate) fn notice_visit(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        if let Some(room) = self.open.as_mut().filter(|room| !room.visit.has_begun && room.has_latest) {
            room.begin_visit(now, effects);
        }
    }

    pub(crate) fn hear_digest(&mut self, id: &str, digest: Option<Digest>) {
        if let Some(room) = self.open.as_mut().filter(|room| room.id == id && room.visit.is_awaited) {
            room.visit.is_awaited = false;
            let cards = digest.and_then(|digest| CatchUp::new(digest, room.desk.agent.as_deref()));
            room.visit.catch_up = cards.or(room.visit.catch_up.take());
        }
    }

    fn mark_looked(&mut self) {
        self.open.iter_mut().filter(|_| self.away_since.is_none()).for_each(OpenRoom::mark_looked);
    }

    pub(crate) fn leave(&mut self, effects: &mut Vec<Effect>) {
        self.mark_looked();
        self.store_desk(effects);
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
        effects: &mut Vec<Effect>,
    ) {
        if matches!(message, RoomMessage::Save | RoomMessage::ChooseAgent(_)) {
            self.mark_looked();
        }
        match (message, &mut self.open) {
            (RoomMessage::Name(name), _) => (self.new_name, self.creation_error) = (name, None),
            (RoomMessage::Create, _) => {
                let name =
                    self.new_name.take().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
                effects.extend(name.map(|name| Request::CreateRoom(name).into()));
            }
            (RoomMessage::Backend(message), _) => self.backends.update(message, effects),
            (RoomMessage::Answer(approval, message), Some(room)) => {
                if let Some(verdict) =
                    room.conversation.thread.asking_mut(&approval).and_then(|call| call.fill_in(message))
                {
                    let verdict = Verdict { by: sender.to_owned(), ..verdict };
                    effects.push(Request::Decide { room: room.id.clone(), approval, verdict }.into());
                }
            }
            (RoomMessage::ChooseAgent(agent), Some(room)) => {
                room.choose_agent(agent, settings.inline_events, effects);
                self.outbox.show_in(room);
            }
            (RoomMessage::Save, open) => {
                self.is_save_due = false;
                effects.push(Key::Rooms.store(&self.list));
                effects.extend(open.as_ref().map(|room| Key::History(&room.id).store(&room.history())));
            }
            (RoomMessage::ShowInlineEvents(are_shown), Some(room)) => {
                settings.inline_events = are_shown;
                room.show_inline_events(are_shown);
            }
            (message, Some(room)) => room.update(message, effects),
            (_, None) => {}
        }
        self.store_desk(effects);
    }

    pub(crate) fn send_draft(
        &mut self,
        sender: &str,
        context: Option<String>,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        let Some(room) = self.open.as_mut().filter(|room| !room.desk.draft.trim().is_empty()) else { return };
        let content = std::mem::take(&mut room.desk.draft);
        self.send(sender, content, context, now, effects);
        self.store_desk(effects);
    }

    pub(crate) fn send(
        &mut self,
        sender: &str,
        mut content: String,
        context: Option<String>,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        let Some(room) = &mut self.open else { return };
        content.truncate(content.trim_end().len());
        self.outbox.add(room, sender, content, context, now, effects);
        room.refusal = None;
        effects.push(Effect::Scroll(ScrollTarget::Thread(None)));
    }

    pub(crate) fn hear(&mut self, reply: Reply, settings: &Settings, effects: &mut Vec<Effect>) {
        match reply {
            Reply::Lobby(backend, news) => self.lobby_news(backend, news, effects),
            Reply::RoomCreated(Ok(room)) => self.upsert(room),
            Reply::RoomCreated(Err(error)) => self.creation_error = Some(error),
            Reply::Backends(_) | Reply::BackendAdded(_) | Reply::BackendRemoved(_) => {
                self.backends_changed(reply, effects)
            }
            Reply::Room(id, news) => self.room_news(&id, news, settings, effects),
            Reply::SendDelayed(key) => self.outbox.delay(&key, self.open.as_mut()),
            Reply::Sent(key, Ok(record)) => {
                self.outbox.settle(&key, self.open.as_mut(), effects);
                if let Some(Record::Message(message)) = record {
                    self.room_news(
                        &message.room_id.clone(),
                        RoomNews::Record(Record::Message(message)),
                        settings,
                        effects,
                    );
                }
            }
            Reply::Sent(key, Err(refusal)) => self.take_back(&key, refusal, effects),
            reply => {
                if let Some(OpenRoom { id, share: Some(share), .. }) = &mut self.open {
                    share.hear(id, reply, effects);
                }
            }
        }
        self.store_desk(effects);
        if !std::mem::replace(&mut self.is_save_due, true) {
            effects.push(Effect::After(SAVE_DELAY, RoomMessage::Save.into()));
        }
    }

    fn lobby_news(&mut self, backend: String, news: LobbyNews, effects: &mut Vec<Effect>) {
        match news {
            LobbyNews::Connection(connection) => {
                self.backends.health.entry(backend).or_default().connection = connection
            }
            LobbyNews::ClockOffset(offset) => {
                self.backends.health.entry(backend).or_default().clock_offset = offset
            }
            LobbyNews::Changed(room) => self.upsert(room),
            LobbyNews::Deleted(id) => self.forget(|room| room == id, effects),
            LobbyNews::Rooms(rooms) => {
                self.forget(|id| locate(id).0 == backend && rooms.iter().all(|room| room.id != id), effects);
                self.list.retain(|room| locate(&room.id).0 != backend);
                self.list.extend(rooms);
            }
        }
    }

    fn upsert(&mut self, room: Room) {
        match self.list.iter_mut().find(|known| known.id == room.id) {
            Some(known) if known.last_seq <= room.last_seq => *known = room,
            Some(_) => {}
            None => self.list.insert(0, room),
        }
    }

    fn backends_changed(&mut self, reply: Reply, effects: &mut Vec<Effect>) {
        // A renewed key brings a room that was refused back.
        if let (Reply::BackendAdded(Ok(backend)), Some(room)) = (&reply, &self.open) {
            effects.extend((locate(&room.id).0 == backend.id).then(|| room.follow()));
        }
        self.backends.hear(reply, effects);
        let known: Vec<_> =
            self.backends.iter().map(|backend| backend.id.clone()).chain([String::new()]).collect();
        self.forget(|id| known.iter().all(|backend| backend != locate(id).0), effects);
    }

    /// Takes rooms off the list, with their stored history. Drafts are kept.
    fn forget(&mut self, is_gone: impl Fn(&str) -> bool, effects: &mut Vec<Effect>) {
        self.list.retain(|room| !is_gone(&room.id));
        effects.extend(
            self.histories.extract_if(.., |id, _| is_gone(id)).map(|(id, _)| Key::History(&id).remove()),
        );
    }

    fn room_news(&mut self, id: &str, news: RoomNews, settings: &Settings, effects: &mut Vec<Effect>) {
        let Some(room) = self.open.as_mut().filter(|room| room.id == id) else { return };
        let records = match &news {
            RoomNews::Record(record) => std::slice::from_ref(record),
            RoomNews::Latest(page) => &page.records,
            _ => &[],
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
