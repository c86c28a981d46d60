//! A room that is followed live: its records, and the threads that its open conversations make of them.

use std::collections::BTreeMap;

use autopilot_domain::mask::Mask;
use autopilot_domain::{activity, status, thread};
use autopilot_protocol::Timestamp;
use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::client::{Connection, Request, RoomEvent};
use autopilot_protocol::decoded::Decoded;
use autopilot_protocol::ids::{RoomId, Seq};
use autopilot_protocol::import::ImportedThread;
use autopilot_protocol::op::{Place, ThreadOp};
use autopilot_protocol::room::{EventKind, Message, Page, Record};
use autopilot_protocol::room_state::{Agent, RoomState, known};
use autopilot_protocol::session::Link;
use autopilot_protocol::task::{Task, TaskId, TaskPage};

use super::activity::ActivityLog;
use super::conversation::{OpenConversation, ScrollGoal, TaskHistory, Visit};
use super::ended_agents;
use super::older::{END, Older};
use super::ui_state::RoomUiState;
use crate::conversation::apply_op;
use crate::effect::Effect;
use crate::ids::ConversationId;
use crate::storage::Table;
use crate::thread::Bookmark;

/// The most that is kept for the next start.
const STORED_RECORDS: usize = 100;
const STORED_BYTES: usize = 128 * 1024;
/// Older records are let go. Scrolling up loads them again.
const KEPT_RECORDS: usize = 5_000;
/// Few are let go at a time, so that no frame stands out.
const TRIM_STEP: usize = 100;
/// A reader who has scrolled up keeps their place for this many.
const KEPT_WHILE_READING: usize = 20 * KEPT_RECORDS;
/// The most pages loaded to get back to a bookmark.
const PAGES_TO_BOOKMARK: u32 = 50;

/// Where a room's content has come from so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    Storage,
    /// A hub, which numbers its records and can say what was missed.
    Hub,
    /// A backend that sends its history whole.
    Worker,
}

#[derive(Debug)]
pub struct OpenRoom {
    pub id: RoomId,
    /// Its agents and their todos.
    pub state: RoomState,
    pub activity: ActivityLog,
    pub connection: Connection,
    /// Whether any history has arrived, from storage or the network.
    pub is_loaded: bool,
    pub older: Older,
    /// Why the backend last refused something.
    pub refusal: Option<ApiError>,
    /// Something to know about its backend that is no failure.
    pub remark: Option<String>,
    /// The run that a Supervisor is on.
    pub active_run: Option<u64>,
    /// When it was last on screen or heard from, on the client's clock.
    pub(super) active_at: Timestamp,
    conversations: Vec<OpenConversation>,
    records: BTreeMap<Seq, Record>,
    records_since_trim: usize,
    source: Source,
    shows_inline_events: bool,
    has_unsaved_history: bool,
}

impl OpenRoom {
    pub(super) fn new(id: RoomId, stored: Option<Page>, shows_inline_events: bool) -> Self {
        let mut room = Self {
            id,
            state: RoomState::default(),
            activity: ActivityLog::default(),
            connection: Connection::Connecting,
            is_loaded: false,
            older: Older::Nothing,
            refusal: None,
            remark: None,
            active_run: None,
            active_at: Timestamp::default(),
            conversations: Vec::new(),
            records: BTreeMap::new(),
            records_since_trim: 0,
            source: Source::Storage,
            shows_inline_events,
            has_unsaved_history: false,
        };
        if let Some(page) = stored {
            room.is_loaded = !page.records.is_empty();
            room.add_page(page);
        }
        room
    }

    /// Whether it is worth following off screen. One that has lost touch must be loaded afresh for its catch-up
    /// to be right, and a worker's cannot be trimmed, since it has no pages to load again.
    pub(super) fn can_stay_open(&self) -> bool {
        matches!(self.connection, Connection::Connecting | Connection::Live)
            && self.source != Source::Worker
            && self.older != Older::Refused
    }

    pub(super) fn conversation(&self, id: &ConversationId) -> Option<&OpenConversation> {
        self.conversations.iter().find(|conversation| conversation.id.agent == id.agent)
    }

    pub(super) fn conversation_mut(&mut self, id: &ConversationId) -> Option<&mut OpenConversation> {
        self.conversations.iter_mut().find(|conversation| conversation.id.agent == id.agent)
    }

    pub(super) fn conversations_mut(&mut self) -> impl Iterator<Item = &mut OpenConversation> {
        self.conversations.iter_mut()
    }

    pub(super) fn last_seq(&self) -> Seq {
        self.records.last_key_value().map(|(seq, _)| *seq).unwrap_or_default()
    }

    /// Puts a conversation on screen at `bookmark`. Its thread is built only if it is not open yet.
    pub(super) fn show(
        &mut self,
        id: &ConversationId,
        task: Option<&Task>,
        bookmark: Option<Bookmark>,
        effects: &mut Vec<Effect>,
    ) {
        // One that was opened before its task was known may lack the records of that task's earlier agents.
        if task.is_some() && self.conversation(id).is_some_and(|open| open.task.is_none()) {
            self.close(id);
        }
        if self.conversation(id).is_none() {
            let mut conversation = OpenConversation::new(id.clone(), task);
            take_in(&mut conversation, self.records.values(), &mut self.state, self.shows_inline_events);
            self.conversations.push(conversation);
        }
        if let Some(conversation) = self.conversation_mut(id) {
            conversation.is_visible = true;
        }
        self.seek(id, bookmark, PAGES_TO_BOOKMARK, effects);
    }

    pub(super) fn hide(&mut self, id: &ConversationId) {
        if let Some(conversation) = self.conversation_mut(id) {
            conversation.is_visible = false;
            conversation.visit = Visit::default();
            conversation.scroll_goal = None;
        }
    }

    /// The room as a whole has gone off screen.
    pub(super) fn leave(&mut self, now: Timestamp) {
        self.active_at = now;
        self.refusal = None;
        self.activity.reset_filters();
    }

    pub(super) fn close(&mut self, id: &ConversationId) {
        self.conversations.retain(|conversation| conversation.id != *id);
    }

    pub(super) fn scroll_to(
        &mut self,
        id: &ConversationId,
        bookmark: Option<Bookmark>,
        effects: &mut Vec<Effect>,
    ) {
        self.seek(id, bookmark, 0, effects);
    }

    pub(super) fn go_to_record(&mut self, id: &ConversationId, Seq(seq): Seq, effects: &mut Vec<Effect>) {
        self.seek(id, Some(Bookmark::at(Place(seq, 0).into())), u32::MAX, effects);
    }

    /// The thread stays as it is until the new page has come.
    pub(super) fn follow_import(
        &mut self,
        id: &ConversationId,
        imported: Option<ImportedThread>,
        effects: &mut Vec<Effect>,
    ) {
        let task = self.conversation_mut(id).and_then(|conversation| conversation.task.as_mut());
        let Some(task) = task.filter(|task| task.imported != imported) else { return };
        let revision = |thread: Option<ImportedThread>| thread.map(|thread| thread.revision);
        task.is_outdated |= revision(task.imported) != revision(imported);
        task.imported = imported;
        if self.is_current() {
            self.advance_scroll_goals(effects);
        }
    }

    pub(super) fn go_to_left_off(&mut self, id: &ConversationId, effects: &mut Vec<Effect>) {
        let absence = self.conversation(id).and_then(|conversation| conversation.visit.absence);
        self.seek(id, absence.map(|absence| Bookmark::at(absence.key())), PAGES_TO_BOOKMARK, effects);
    }

    /// Scrolls now, and again when the history that holds `bookmark` has arrived, within `pages` more pages.
    fn seek(
        &mut self,
        id: &ConversationId,
        bookmark: Option<Bookmark>,
        pages: u32,
        effects: &mut Vec<Effect>,
    ) {
        effects.push(Effect::scroll_thread(id.clone(), bookmark));
        let older = self.conversation(id).map_or(self.older, |conversation| conversation.older(self.older));
        let is_awaited = |bookmark: &Bookmark| self.source == Source::Storage || older.may_hold(bookmark.key);
        let goal = bookmark.filter(is_awaited).map(|bookmark| ScrollGoal { bookmark, pages_left: pages });
        if let Some(conversation) = self.conversation_mut(id) {
            conversation.scroll_goal = goal;
            if let Some(bookmark) = bookmark {
                conversation.thread.reveal(bookmark.key);
            }
        }
        if self.source != Source::Storage {
            self.advance_scroll_goals(effects);
        }
    }

    pub(super) fn has_begun_visit(&self, id: &ConversationId) -> bool {
        self.conversation(id).is_some_and(|conversation| conversation.visit.has_begun)
    }

    pub(super) fn can_begin_visit(&self, id: &ConversationId) -> bool {
        self.source == Source::Hub && !self.has_begun_visit(id)
    }

    /// Whether the conversation has had anything but heartbeats after the record `seen`, or may have had.
    pub(super) fn has_news_after(&self, id: &ConversationId, seen: Seq) -> bool {
        let mut later = self.records.range(Seq(seen.0.saturating_add(1))..).map(|(_, record)| record);
        self.older.may_hold(Place(seen.0.saturating_add(1), 0).into())
            || later.any(|record| id.includes(record.agent()) && !is_heartbeat(record))
    }

    /// Whether the network has said how the room stands.
    pub(super) fn is_current(&self) -> bool {
        self.source != Source::Storage
    }

    pub(super) fn on_event(&mut self, event: RoomEvent, ui: &RoomUiState, effects: &mut Vec<Effect>) {
        self.has_unsaved_history = true;
        match event {
            RoomEvent::Connection(connection) => {
                if connection == Connection::Live {
                    self.refusal = None;
                }
                self.connection = connection;
            }
            RoomEvent::Record(record) => {
                self.add(record);
                self.trim(ui);
            }
            RoomEvent::Decoded(decoded) => self.on_decoded(decoded, effects),
            RoomEvent::Latest(page) => {
                // Stored history may be far behind, and a gap must not pass for a quiet spell.
                self.records.retain(|seq, _| *seq > Seq(page.last_seq));
                self.rebuild();
                self.is_loaded = true;
                self.source = Source::Hub;
                self.on_page(page, effects);
            }
            RoomEvent::Older(Ok(page)) => self.on_page(page, effects),
            RoomEvent::Older(Err(error)) => {
                self.older = Older::Refused;
                self.refusal = Some(error);
                for conversation in &mut self.conversations {
                    conversation.scroll_goal = None;
                }
            }
            RoomEvent::OlderOfTask(task, before, page) => {
                self.on_task_page(&task, before, &page, ui);
                self.advance_scroll_goals(effects);
            }
            RoomEvent::Undecided(approval, error) => {
                for call in self.conversations.iter_mut().filter_map(|open| open.thread.asking_mut(&approval))
                {
                    call.form.on_undecided(&error);
                }
            }
            RoomEvent::Refused(error) => self.refusal = Some(error),
            RoomEvent::Run(run) => self.active_run = run,
            RoomEvent::Remark(remark) => self.remark = remark,
        }
    }

    fn on_decoded(&mut self, decoded: Decoded, effects: &mut Vec<Effect>) {
        self.is_loaded = true;
        self.apply(decoded.ops, |_| true);
        self.activity.extend(decoded.activity);
        if self.source == Source::Storage {
            self.source = Source::Worker;
            self.advance_scroll_goals(effects);
        }
    }

    fn on_page(&mut self, page: Page, effects: &mut Vec<Effect>) {
        self.older = page.older.map_or(Older::Nothing, |seq| Older::Before(Seq(seq)));
        self.add_page(page);
        self.advance_scroll_goals(effects);
    }

    /// Its records go to the task's thread alone, since the room's must have no gaps.
    fn on_task_page(&mut self, id: &TaskId, before: Seq, page: &ApiResult<TaskPage>, ui: &RoomUiState) {
        let is_awaiting = |task: &TaskHistory| task.id == *id && task.older == Some(Older::Loading(before));
        for conversation in
            self.conversations.iter_mut().filter(|open| open.task.as_ref().is_some_and(is_awaiting))
        {
            let older = match page {
                Ok(page) => {
                    if before == END {
                        conversation.clear_thread();
                        conversation.return_to(ui.conversation(&conversation.id).bookmark, PAGES_TO_BOOKMARK);
                        take_in(
                            conversation,
                            self.records.values(),
                            &mut self.state,
                            self.shows_inline_events,
                        );
                    }
                    for op in
                        page.items.iter().flat_map(|record| thread::ops(record, self.shows_inline_events))
                    {
                        apply_op(op, &mut conversation.thread, &mut self.state);
                    }
                    page.older.map_or(Older::Nothing, |seq| Older::Before(Seq(seq)))
                }
                Err(error) => {
                    conversation.scroll_goal = None;
                    self.refusal = Some(error.clone());
                    Older::Refused
                }
            };
            if let Some(task) = &mut conversation.task {
                task.older = Some(older);
            }
        }
    }

    /// Asks for an older page if a conversation on screen needs one, and scrolls each that has reached its goal.
    fn advance_scroll_goals(&mut self, effects: &mut Vec<Effect>) {
        let mut needy = Vec::new();
        for conversation in self.conversations.iter_mut().filter(|conversation| conversation.is_visible) {
            if let Some(task) = &mut conversation.task {
                task.restart_if_outdated();
            }
            // An earlier conversation may be pages back, and an empty list asks for none.
            let may_have_history =
                conversation.task.is_some() || !is_new_agent(&conversation.id, &self.state);
            let lacks_end = conversation.older(self.older) == Older::Before(END);
            if lacks_end || (conversation.thread.entries().is_empty() && may_have_history) {
                needy.push(conversation.id.clone());
            }
            let Some(goal) = conversation.scroll_goal.take() else { continue };
            if goal.pages_left > 0 && conversation.older(self.older).may_hold(goal.bookmark.key) {
                conversation.scroll_goal = Some(ScrollGoal { pages_left: goal.pages_left - 1, ..goal });
                needy.push(conversation.id.clone());
            } else {
                conversation.thread.reveal(goal.bookmark.key);
                effects.push(Effect::scroll_thread(conversation.id.clone(), Some(goal.bookmark)));
            }
        }
        for id in needy {
            self.load_older_of(&id, effects);
        }
    }

    pub(super) fn load_older_of(&mut self, id: &ConversationId, effects: &mut Vec<Effect>) {
        let older = self.conversation(id).map(|conversation| conversation.older(self.older));
        match (self.conversation_mut(id).and_then(|conversation| conversation.task.as_mut()), older) {
            (Some(task), Some(Older::Before(seq))) => {
                task.older = Some(Older::Loading(seq));
                effects.push(Request::OlderOfTask(id.room.clone(), task.id.clone(), seq).into());
            }
            (Some(_), _) => {}
            (None, _) => self.load_older(effects),
        }
    }

    pub(super) fn load_older(&mut self, effects: &mut Vec<Effect>) {
        if let Older::Before(seq) = self.older {
            self.older = Older::Loading(seq);
            effects.push(Request::Older(self.id.clone(), seq).into());
        }
    }

    /// Adds or removes the lines that stand for events.
    pub(super) fn show_inline_events(&mut self, are_shown: bool) {
        self.shows_inline_events = are_shown;
        // What a task read by itself is not among the room's records, so it is read again when it next shows.
        self.conversations.retain(|conversation| conversation.is_visible || conversation.task.is_none());
        for conversation in &mut self.conversations {
            let is_own_event = |record: &&Record| {
                matches!(record, Record::AgentEvent { .. }) && conversation.id.includes(record.agent())
            };
            let ops = self.records.values().filter(is_own_event).flat_map(|event| thread::ops(event, true));
            let lines = ops.filter_map(|op| match op {
                ThreadOp::Say(place, line) => Some((place.into(), line)),
                _ => None,
            });
            conversation.thread.set_lines(lines.collect(), are_shown);
        }
    }

    pub(super) fn save_history(&mut self, effects: &mut Vec<Effect>) {
        if std::mem::take(&mut self.has_unsaved_history) {
            effects.push(Table::History.store(&self.id, &self.history()));
        }
    }

    /// What to store of the room's end. Heartbeats are left out, or a quiet hour would push the chat out.
    /// So is a request that shows its secrets: masked, it would offer Allow on what it hides.
    pub(super) fn history(&self) -> Page {
        let mut records = Vec::new();
        let mut bytes = 0;
        let is_stored = |record: &&Record| !is_heartbeat(record) && unmasked_request(record).is_none();
        for record in self.records.values().rev().filter(is_stored).take(STORED_RECORDS) {
            bytes += serde_json::to_vec(record).map_or(0, |json| json.len());
            if bytes > STORED_BYTES {
                break;
            }
            records.push(record.clone());
        }
        records.reverse();
        // A room can have had thousands of agents, and the stored records need only their own.
        let is_needed = |(name, agent): &(&String, &Agent)| {
            known(&agent.session).is_none_or(|session| session.link != Link::Ended)
                || records.iter().any(|record| record.agent() == *name)
        };
        let agents =
            self.state.agents.iter().filter(is_needed).map(|(name, agent)| (name.clone(), agent.clone()));
        let board = RoomState {
            agents: agents.collect(),
            todos: self.state.todos.clone(),
            chat_colors: self.state.chat_colors.clone(),
            ..RoomState::default()
        };
        Page { records, board, ..Page::default() }
    }

    /// Makes the threads and the activity anew from the records.
    fn rebuild(&mut self) {
        for conversation in &mut self.conversations {
            conversation.clear_thread();
        }
        self.activity.clear();
        for record in std::mem::take(&mut self.records).into_values() {
            self.add(record);
        }
    }

    fn add_page(&mut self, page: Page) {
        self.state.merge(page.board);
        // Newest first, so that each goes to the very front. Only a message's chunks need their own order.
        let (chunks, records): (Vec<_>, Vec<_>) =
            page.records.into_iter().partition(|record| matches!(record, Record::Chunk(_)));
        for record in records.into_iter().rev().chain(chunks) {
            self.add(record);
        }
    }

    fn add(&mut self, record: Record) {
        let seq = Seq(record.seq());
        if self.records.contains_key(&seq) {
            return;
        }
        if self.conversations.iter().any(|conversation| conversation.includes(record.agent())) {
            self.apply(thread::ops(&record, self.shows_inline_events), |open| open.includes(record.agent()));
        } else if let Some(delta) = status::delta(&record) {
            self.state.merge(delta);
        }
        if let Record::Message(Message { first_seq: Some(first), .. }) = record {
            let is_replaced = |_: &Seq, other: &mut Record| match other {
                Record::Chunk(chunk) => chunk.first_seq == first,
                _ => false,
            };
            self.records.extract_if(Seq(first)..seq.max(Seq(first)), is_replaced).for_each(drop);
        }
        let mut line = activity::line(&record);
        if let Some(line) = line.as_mut().filter(|_| unmasked_request(&record).is_some()) {
            line.summary.mask();
        }
        self.activity.extend(line);
        self.mask_request_settled_by(&record);
        self.records.insert(seq, record);
    }

    fn mask_request_settled_by(&mut self, record: &Record) {
        let Record::ToolCall { call } = record else { return };
        let Some(decision) = &call.report.decision else { return };
        for (_, earlier) in self.records.range_mut(Seq(call.call_seq)..) {
            if unmasked_request(earlier) == Some(&decision.approval) {
                earlier.mask();
            }
        }
    }

    /// Applies `ops` to each conversation that `includes` accepts. The last takes them, so the usual one needs no copy.
    fn apply(&mut self, ops: Vec<ThreadOp>, includes: impl Fn(&OpenConversation) -> bool) {
        let mut threads =
            self.conversations.iter_mut().filter(|open| includes(open)).map(|open| &mut open.thread);
        let Some(last) = threads.next_back() else { return };
        for thread in threads {
            for op in &ops {
                apply_op(op.clone(), thread, &mut self.state);
            }
        }
        for op in ops {
            apply_op(op, last, &mut self.state);
        }
    }

    /// Keeps a room that stays open from growing for ever. What is still going on stays.
    fn trim(&mut self, ui: &RoomUiState) {
        self.records_since_trim += 1;
        if self.records_since_trim < TRIM_STEP || matches!(self.older, Older::Loading(_)) {
            return;
        }
        let is_scrolled_up =
            |open: &OpenConversation| open.is_visible && ui.conversation(&open.id).bookmark.is_some();
        if self.records_since_trim < KEPT_WHILE_READING && self.conversations.iter().any(is_scrolled_up) {
            return;
        }
        self.records_since_trim = 0;
        let excess = self.records.len().checked_sub(KEPT_RECORDS + 1);
        let Some(&first_kept) = excess.and_then(|excess| self.records.keys().nth(excess)) else { return };

        let requests = self.conversations.iter().flat_map(|conversation| conversation.thread.asking());
        let requests: Vec<_> = requests.map(|(seq, _)| seq).collect();
        let is_over =
            |seq: &Seq, record: &mut Record| !requests.contains(seq) && !matches!(record, Record::Chunk(_));
        self.records.extract_if(..first_kept, is_over).for_each(drop);
        for conversation in &mut self.conversations {
            let entries_before = conversation.thread.entries().len();
            conversation.thread.forget_before(first_kept);
            if conversation.thread.entries().len() < entries_before {
                conversation.forget_own_history();
            }
        }
        self.activity.forget_before(first_kept);
        self.older = Older::Before(first_kept);
        self.forget_agents_before(first_kept);
    }

    /// A page that has their records brings them back.
    fn forget_agents_before(&mut self, Seq(seq): Seq) {
        let is_open =
            |name: &str| self.conversations.iter().any(|open| open.id.agent.is_some() && open.includes(name));
        self.state.agents.retain(|name, agent| {
            !ended_agents::has_ended(agent) || ended_agents::last_seq(agent) >= Some(seq) || is_open(name)
        });
    }
}

/// Applies those of `records` that belong in `conversation`.
fn take_in<'a>(
    conversation: &mut OpenConversation,
    records: impl Iterator<Item = &'a Record>,
    state: &mut RoomState,
    shows_inline_events: bool,
) {
    for record in records {
        if conversation.includes(record.agent()) {
            for op in thread::ops(record, shows_inline_events) {
                apply_op(op, &mut conversation.thread, state);
            }
        }
    }
}

/// The id of the request in `record`, if the hub sent that with its secrets.
fn unmasked_request(record: &Record) -> Option<&String> {
    let Record::ToolCall { call } = record else { return None };
    call.report.approval.as_ref().filter(|approval| approval.is_unmasked).map(|approval| &approval.id)
}

fn is_heartbeat(record: &Record) -> bool {
    matches!(record, Record::AgentEvent { event } if event.kind() == EventKind::Heartbeat)
}

/// An agent that has yet to take a message has no history to look for.
fn is_new_agent(id: &ConversationId, state: &RoomState) -> bool {
    let session = id.agent.as_ref().and_then(|name| known(&state.agents.get(name)?.session));
    session.is_some_and(|session| session.is_steerable() && session.taken_seq == 0)
}
