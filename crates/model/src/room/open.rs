//! The room on screen.

use std::collections::BTreeMap;

use autopilot_protocol::backend::{SUPERVISOR_ROOM, locate};
use autopilot_protocol::client::{Connection, Request, RoomNews, Sentence};
use autopilot_protocol::op::{Place, ThreadOp};
use autopilot_protocol::room::{EventKind, Message, Page, Record};
use autopilot_protocol::room_state::known;
use autopilot_protocol::session::Session;

use super::{ActivityLog, RoomMessage, Share, Visit};
use crate::conversation::Conversation;
use crate::storage::{Bookmark, RoomUiState};
use crate::thread::{Body, Thread};
use crate::{Effect, ScrollTarget};

/// The most records kept for the next start.
const STORED_RECORDS: usize = 100;
const STORED_BYTES: usize = 128 * 1024;
/// After this many new records, all but this many are let go. Scrolling up loads them again.
const KEPT_RECORDS: usize = 5_000;
/// Few are let go at a time, so that no frame stands out.
const TRIM_STEP: usize = 100;
/// A reader who has scrolled up keeps their place for this many.
const KEPT_WHILE_READING: usize = 20 * KEPT_RECORDS;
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

/// A list to pick from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Picker {
    /// The room's conversations, and the ways to start another.
    Conversation,
    /// The chosen agent's modes.
    Mode,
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
    /// Whether a hub has said how it stands now.
    pub(super) has_latest: bool,
    /// The history before what is loaded.
    pub older: Older,
    /// What the user left here.
    pub desk: RoomUiState,
    /// Why the backend last refused something.
    pub refusal: Option<Sentence>,
    /// Something to know about its backend that is no trouble.
    pub remark: Option<Sentence>,
    /// The run that a Supervisor is on.
    pub active_run: Option<u64>,
    /// The share dialog, while it is open.
    pub share: Option<Share>,
    /// The list that is open.
    pub picker: Option<Picker>,
    /// Whether the chosen agent's plan is open.
    pub is_plan_open: bool,
    /// What the user missed.
    pub visit: Visit,
    records: BTreeMap<u64, Record>,
    records_since_trim: usize,
    /// The bookmark that history is being loaded for, and how many more pages that may take.
    returning_to: Option<(Bookmark, u32)>,
}

impl OpenRoom {
    pub(super) fn new(id: String, desk: RoomUiState) -> Self {
        Self {
            id,
            conversation: Conversation::default(),
            activity: ActivityLog::default(),
            is_activity_open: false,
            connection: Connection::Connecting,
            is_loaded: false,
            has_latest: false,
            older: Older::Nothing,
            returning_to: desk.bookmark.map(|bookmark| (bookmark, PAGES_TO_BOOKMARK)),
            desk,
            refusal: None,
            remark: None,
            active_run: None,
            share: None,
            picker: None,
            is_plan_open: false,
            visit: Visit::default(),
            records: BTreeMap::new(),
            records_since_trim: 0,
        }
    }

    /// Whether this is a Supervisor's conversation rather than a room.
    pub fn is_supervisor(&self) -> bool {
        matches!(locate(&self.id), (backend, SUPERVISOR_ROOM) if !backend.is_empty())
    }

    /// The chosen agent, if the hub knows its session.
    pub fn session(&self) -> Option<(&str, &Session)> {
        let name = self.desk.agent.as_deref()?;
        Some((name, known(&self.conversation.board.agents.get(name)?.session)?))
    }

    pub(super) fn last_seq(&self) -> u64 {
        self.records.last_key_value().map_or(0, |(seq, _)| *seq)
    }

    /// Whether a message to an agent is on show.
    pub(crate) fn has_prompts(&self) -> bool {
        self.conversation
            .thread
            .entries()
            .iter()
            .any(|entry| matches!(&entry.body, Body::Said(said) if said.utterance.to.is_some()))
    }

    pub(super) fn choose_agent(
        &mut self,
        agent: Option<String>,
        inline_events: bool,
        effects: &mut Vec<Effect>,
    ) {
        self.picker = None;
        if self.desk.agent != agent {
            self.visit = Visit::default();
            (self.desk.agent, self.desk.bookmark, self.returning_to) = (agent, None, None);
            self.rebuild(inline_events);
            self.find_conversation(effects);
            effects.push(Effect::Scroll(ScrollTarget::Thread(None)));
        }
    }

    /// Scrolls to a bookmark, or else to the end, now and again once the history has arrived.
    pub(crate) fn go_to(&mut self, bookmark: Option<Bookmark>, effects: &mut Vec<Effect>) {
        self.returning_to =
            bookmark.filter(|_| self.connection == Connection::Connecting).map(|bookmark| (bookmark, 0));
        effects.push(Effect::Scroll(ScrollTarget::Thread(bookmark)));
    }

    /// An earlier conversation may be pages back, and an empty list asks for none.
    fn find_conversation(&mut self, effects: &mut Vec<Effect>) {
        let is_new =
            self.session().is_some_and(|(_, session)| session.is_steerable() && session.taken_seq == 0);
        if self.conversation.thread.entries().is_empty() && !is_new {
            self.load_older(effects);
        }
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
            bytes += serde_json::to_vec(record).map_or(0, |json| json.len());
            bytes <= STORED_BYTES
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
            RoomMessage::Steer(steering) => {
                (self.picker, self.refusal) = (None, None);
                effects.extend(
                    self.desk
                        .agent
                        .clone()
                        .map(|agent| Request::Steer { room: self.id.clone(), agent, steering }.into()),
                );
            }
            RoomMessage::Pick(picker) => {
                self.picker = picker;
                effects.extend((picker == Some(Picker::Conversation)).then_some(Request::Programs.into()));
            }
            RoomMessage::ShowPlan(is_open) => self.is_plan_open = is_open,
            RoomMessage::DismissCatchUp => self.visit.catch_up = None,
            RoomMessage::ToggleChangedFile(index) => {
                self.visit.catch_up.iter_mut().for_each(|cards| cards.toggle_file(index))
            }
            RoomMessage::GoToLeftOff => {
                let bookmark =
                    self.visit.left_off.map(|seq| Bookmark { place: Place(seq + 1, 0), row: 0, offset: 0.0 });
                effects.push(Effect::Scroll(ScrollTarget::Thread(bookmark)));
                if matches!((bookmark, &self.older), (Some(bookmark), Older::Before(seq)) if *seq >= bookmark.place.0)
                {
                    self.returning_to = bookmark.map(|bookmark| (bookmark, PAGES_TO_BOOKMARK));
                    self.load_older(effects);
                }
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
            RoomNews::Record(record) => {
                self.add(record, inline_events);
                self.trim();
            }
            RoomNews::Undecided(approval, cause) => {
                if let Some(call) = self.conversation.thread.asking_mut(&approval) {
                    (call.form.is_sending, call.form.trouble) = (false, Some(cause));
                }
            }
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
                (self.is_loaded, self.has_latest) = (true, true);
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
        let events = self
            .records
            .values()
            .filter(|record| matches!(record, Record::AgentEvent { .. }) && self.shows(record));
        let lines = events
            .flat_map(|event| autopilot_domain::thread::ops(event, true))
            .filter_map(|op| if let ThreadOp::Say(place, line) = op { Some((place, line)) } else { None });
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
        self.find_conversation(effects);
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
        // Newest first, so that each goes to the very front. Only a message's chunks need their own order.
        let (chunks, records): (Vec<_>, Vec<_>) =
            page.records.into_iter().partition(|record| matches!(record, Record::Chunk(_)));
        records.into_iter().rev().chain(chunks).for_each(|record| self.add(record, inline_events));
    }

    fn shows(&self, record: &Record) -> bool {
        self.desk.agent.as_ref().is_none_or(|agent| agent == record.agent())
    }

    fn add(&mut self, record: Record, inline_events: bool) {
        if self.records.contains_key(&record.seq()) {
            return;
        }
        if self.shows(&record) {
            self.conversation.extend(autopilot_domain::thread::ops(&record, inline_events));
        } else {
            self.conversation.extend(autopilot_domain::status::delta(&record).map(ThreadOp::RoomState));
        }
        if let Record::Message(Message { first_seq: Some(first), seq, .. }) = &record {
            let is_replaced = |_: &u64, other: &mut Record| matches!(other, Record::Chunk(chunk) if chunk.first_seq == *first);
            self.records.extract_if(*first..*seq.max(first), is_replaced).for_each(drop);
        }
        self.activity.extend(autopilot_domain::activity::line(&record));
        self.records.insert(record.seq(), record);
    }

    /// Keeps a room that stays open from growing for ever. What is still going on stays.
    fn trim(&mut self) {
        self.records_since_trim += 1;
        let is_due = self.records_since_trim
            >= if self.desk.bookmark.is_some() { KEPT_WHILE_READING } else { TRIM_STEP };
        if !is_due || matches!(self.older, Older::Loading(_)) {
            return;
        }
        self.records_since_trim = 0;
        let excess = self.records.len().checked_sub(KEPT_RECORDS + 1);
        let Some(&first_kept) = excess.and_then(|excess| self.records.keys().nth(excess)) else { return };
        let asked: Vec<_> = self.conversation.thread.asking().map(|(place, _)| place.1).collect();
        let is_over =
            |seq: &u64, record: &mut Record| !asked.contains(seq) && !matches!(record, Record::Chunk(_));
        self.records.extract_if(..first_kept, is_over).for_each(drop);
        self.conversation.thread.forget_before(first_kept);
        self.activity.forget_before(first_kept);
        self.older = Older::Before(first_kept);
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
