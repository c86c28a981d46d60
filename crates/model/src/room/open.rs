//! The room on screen.

use std::collections::BTreeMap;

use autopilot_protocol::backend::{SUPERVISOR_ROOM, locate};
use autopilot_protocol::client::{Connection, Request, RoomNews, Sentence};
use autopilot_protocol::op::Op;
use autopilot_protocol::room::{EventKind, Page, Record};

use super::{ActivityLog, RoomMessage, Share};
use crate::conversation::Conversation;
use crate::storage::{Bookmark, Desk};
use crate::thread::Thread;
use crate::{Effect, ScrollTarget};

/// The most records kept for the next start.
const STORED_RECORDS: usize = 100;
const STORED_BYTES: usize = 128 * 1024;
/// The most runs of a Supervisor that are replayed for their cards.
const RECALLED_RUNS: usize = 20;
/// The most pages loaded to get back to a bookmark.
const PAGES_TO_BOOKMARK: u32 = 50;

/// The history before what is loaded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Older {
    /// There is none, or the network has not said yet.
    #[default]
    Nothing,
    /// It ends before this sequence number.
    Before(u64),
    /// The page before this sequence number is on its way.
    Loading(u64),
}

/// The room on screen.
#[derive(Debug)]
pub struct OpenRoom {
    /// Its id.
    pub id: String,
    /// Its chat, agents and tasks.
    pub conversation: Conversation,
    /// Its events.
    pub activity: ActivityLog,
    /// Whether the activity panel is open.
    pub is_activity_open: bool,
    /// Its socket.
    pub connection: Connection,
    /// Whether any history has arrived, from storage or the network.
    pub is_loaded: bool,
    /// The history before what is loaded.
    pub older: Older,
    /// What the user left here.
    pub desk: Desk,
    /// Why the backend last refused something.
    pub refusal: Option<Sentence>,
    /// Something to know about its backend that is no trouble.
    pub remark: Option<Sentence>,
    /// The run that a Supervisor is on.
    pub active_run: Option<u64>,
    /// The share dialog, while it is open.
    pub share: Option<Share>,
    records: BTreeMap<u64, Record>,
    /// The bookmark that history is being loaded for, and how many more pages that may take.
    returning_to: Option<(Bookmark, u32)>,
}

impl OpenRoom {
    pub(super) fn new(id: String, desk: Desk) -> Self {
        Self {
            id,
            conversation: Conversation::default(),
            activity: ActivityLog::default(),
            is_activity_open: false,
            connection: Connection::Connecting,
            is_loaded: false,
            older: Older::Nothing,
            returning_to: desk.bookmark.map(|bookmark| (bookmark, PAGES_TO_BOOKMARK)),
            desk,
            refusal: None,
            remark: None,
            active_run: None,
            share: None,
            records: BTreeMap::new(),
        }
    }

    /// Whether this is a Supervisor's conversation rather than a room.
    pub fn is_supervisor(&self) -> bool {
        matches!(locate(&self.id), (backend, SUPERVISOR_ROOM) if !backend.is_empty())
    }

    pub(super) fn follow(&self) -> Effect {
        let id = self.id.clone();
        if self.is_supervisor() {
            Request::FollowSupervisor(id, self.desk.runs.clone())
        } else {
            Request::FollowRoom(Some(id))
        }
        .into()
    }

    /// How many events came since the activity panel was last open, up to `limit`.
    pub fn unseen_events(&self, limit: usize) -> usize {
        self.activity.after(self.desk.seen_seq).take(limit).count()
    }

    /// What to store of the room's end. Heartbeats are left out, or a quiet hour would push the chat out.
    pub(super) fn history(&self) -> Page {
        let is_kept = |record: &&Record| !matches!(record, Record::AgentEvent { event } if event.kind() == EventKind::Heartbeat);
        let mut bytes = 0;
        let fits = |record: &&Record| {
            let had_room = bytes < STORED_BYTES;
            bytes += serde_json::to_vec(record).map_or(0, |json| json.len());
            had_room
        };
        let mut records: Vec<_> = self
            .records
            .values()
            .rev()
            .filter(is_kept)
            .take(STORED_RECORDS)
            .take_while(fits)
            .cloned()
            .collect();
        records.reverse();
        Page { records, board: self.conversation.board.clone(), ..Page::default() }
    }

    pub(super) fn show_stored(&mut self, page: Page, inline_events: bool) {
        self.is_loaded = !page.records.is_empty();
        self.add_page(page, inline_events);
    }

    pub(super) fn update(&mut self, message: RoomMessage, effects: &mut Vec<Effect>) {
        match message {
            RoomMessage::DraftChanged(draft) => self.desk.draft = draft,
            RoomMessage::Scrolled(bookmark) if self.returning_to.is_none() => self.desk.bookmark = bookmark,
            RoomMessage::Stop => {
                effects.extend(self.active_run.map(|run| Request::Stop(self.id.clone(), run).into()))
            }
            RoomMessage::LoadOlder => self.load_older(effects),
            RoomMessage::ShowActivity(is_open) => self.is_activity_open = is_open,
            RoomMessage::RevealAgent(name) => {
                self.is_activity_open = true;
                effects.extend(
                    self.activity
                        .highlight_latest(&name)
                        .map(|seq| Effect::Scroll(ScrollTarget::Activity(seq))),
                );
            }
            RoomMessage::FilterAgent(name) => self.activity.toggle_agent(name),
            RoomMessage::FilterKind(kind) => self.activity.toggle_kind(kind),
            RoomMessage::Share(message) => Share::update(&mut self.share, &self.id, message, effects),
            _ => {}
        }
        self.mark_seen();
    }

    pub(super) fn hear(&mut self, news: RoomNews, inline_events: bool, effects: &mut Vec<Effect>) {
        match news {
            RoomNews::Connection(connection) => {
                if connection == Connection::Live {
                    self.refusal = None;
                }
                self.connection = connection;
            }
            RoomNews::Record(record) => self.add(record, inline_events),
            RoomNews::Refused(cause) => self.refusal = Some(cause),
            RoomNews::Run(run) => {
                self.active_run = run;
                let runs = &mut self.desk.runs;
                runs.extend(run.filter(|run| !runs.contains(run)));
                runs.drain(..runs.len().saturating_sub(RECALLED_RUNS));
            }
            RoomNews::Remark(remark) => self.remark = remark,
            RoomNews::Decoded(decoded) => {
                self.is_loaded = true;
                self.conversation.extend(decoded.ops);
                self.activity.extend(decoded.activity);
                // A worker's history comes whole, so the bookmark is in it or nowhere.
                effects.extend(
                    self.returning_to
                        .take()
                        .map(|(bookmark, _)| Effect::Scroll(ScrollTarget::Thread(Some(bookmark)))),
                );
            }
            RoomNews::Latest(page) => {
                // Stored history may be far behind, and a gap must not pass for a quiet spell.
                self.records.retain(|seq, _| *seq > page.last_seq);
                self.rebuild(inline_events);
                self.is_loaded = true;
                self.take_page(page, inline_events, effects);
            }
            RoomNews::Older(Ok(page)) => self.take_page(page, inline_events, effects),
            RoomNews::Older(Err(error)) => {
                (self.older, self.refusal, self.returning_to) = (Older::Nothing, Some(error), None)
            }
        }
        self.mark_seen();
    }

    /// Adds or removes the lines that stand for events.
    pub(super) fn show_inline_events(&mut self, are_shown: bool) {
        let events = self.records.values().filter(|record| matches!(record, Record::AgentEvent { .. }));
        let lines = events
            .flat_map(|event| event.ops(true))
            .filter_map(|op| if let Op::Say(place, line) = op { Some((place, line)) } else { None });
        self.conversation.thread.set_lines(lines.collect(), are_shown);
    }

    /// Makes the chat and the activity anew from the records.
    fn rebuild(&mut self, inline_events: bool) {
        self.conversation.thread = Thread::default();
        self.activity.clear();
        for record in std::mem::take(&mut self.records).into_values() {
            self.add(record, inline_events);
        }
    }

    fn take_page(&mut self, page: Page, inline_events: bool, effects: &mut Vec<Effect>) {
        self.older = page.older.map_or(Older::Nothing, Older::Before);
        self.add_page(page, inline_events);
        let Some((bookmark, pages_left)) = self.returning_to.take() else { return };
        if pages_left > 0 && matches!(self.older, Older::Before(seq) if seq > bookmark.place.0) {
            self.returning_to = Some((bookmark, pages_left - 1));
            self.load_older(effects);
        } else {
            effects.push(Effect::Scroll(ScrollTarget::Thread(Some(bookmark))));
        }
    }

    fn add_page(&mut self, page: Page, inline_events: bool) {
        self.conversation.board.merge(page.board);
        // Newest first, so that each goes to the very front.
        page.records.into_iter().rev().for_each(|record| self.add(record, inline_events));
    }

    fn add(&mut self, record: Record, inline_events: bool) {
        if !self.records.contains_key(&record.seq()) {
            self.conversation.extend(record.ops(inline_events));
            self.activity.extend(record.activity());
            self.records.insert(record.seq(), record);
        }
    }

    fn load_older(&mut self, effects: &mut Vec<Effect>) {
        if let Older::Before(seq) = self.older {
            self.older = Older::Loading(seq);
            effects.push(Request::Older(self.id.clone(), seq).into());
        }
    }

    fn mark_seen(&mut self) {
        if let Some(latest) = self.activity.after(self.desk.seen_seq).next().filter(|_| self.is_activity_open)
        {
            self.desk.seen_seq = latest.seq;
        }
    }
}
