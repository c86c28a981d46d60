//! Prepares a session for storing: masks it, numbers it, compresses it and picks out its words. None of that needs
//! the database, so it runs beside the writer.

use std::collections::HashMap;

use autopilot_domain::journal::Journal;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::menus::SettingChoice;
use autopilot_protocol::recording::Masking;
use autopilot_protocol::room::Record;
use autopilot_protocol::session::{Link, Session};
use autopilot_protocol::task::Turn;
use autopilot_protocol::usage::{Charge, ModelRequest};
use autopilot_text::plain::first_characters;
use autopilot_text::redact::redact;

use super::destination::Destination;
use crate::ids::TaskNumber;
use crate::images::{self, Detached};
use crate::search;
use crate::sql::Packed;
use crate::tables::imported::{self, Block, Kept, Limits};
use crate::tables::passages::Entry;
use crate::tables::tasks::TurnState;
use crate::tasks::{self, Signal, TurnChange};

/// A search unpacks a block for each hit.
const BLOCK_BYTES: usize = 16 * 1024;
/// So that a session of any size is read in bounded memory.
const BATCH_BYTES: usize = 1024 * 1024;
const BATCH_CHARGES: usize = 1_000;

/// A stretch of one session.
#[derive(Default)]
pub struct Batch {
    pub(super) blocks: Vec<PreparedBlock>,
    pub(super) charges: Vec<Charge>,
    /// Present in a session's last batch.
    pub(super) ending: Option<Ending>,
    bytes: usize,
}

impl Batch {
    /// Of its text and images, before compression.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

pub(super) struct PreparedBlock {
    pub block: Block,
    pub entries: Vec<Entry>,
    pub images: Vec<Detached>,
}

pub(super) struct Ending {
    pub fingerprint: String,
    pub session: Session,
    /// Each with the prompt of the turn that it opens.
    pub turns: Vec<(TurnChange, Option<String>)>,
    pub last_seq: u64,
    pub at: Timestamp,
}

/// The block that is being filled.
#[derive(Default)]
struct OpenBlock {
    text: String,
    first_seq: Option<u64>,
    entries: Vec<Entry>,
    images: Vec<Detached>,
}

pub struct Builder {
    task: TaskNumber,
    journal: Journal,
    limits: Option<Limits>,
    kept: Option<Kept>,
    /// False from where the hub saw the session live.
    takes_records: bool,
    block: OpenBlock,
    batch: Batch,
    last_seq: u64,
    at: Timestamp,
    turn_state: TurnState,
    turns: Vec<(TurnChange, Option<String>)>,
    last_prompt: Option<String>,
    output_by_model: HashMap<String, u64>,
}

impl Builder {
    pub fn new(to: &Destination) -> Self {
        let agent = to.thread.as_ref().map_or("", |place| &place.agent);
        let kept = to.thread.as_ref().and_then(|place| place.kept);
        let (last_seq, at) = kept.map(|kept| (kept.last_seq, kept.until)).unwrap_or_default();
        Self {
            task: to.account.task,
            journal: Journal::new(&to.room_id, agent, Masking::On).numbered_after(last_seq),
            kept,
            limits: to.thread.as_ref().and_then(|place| place.limits),
            takes_records: to.thread.is_some(),
            block: OpenBlock::default(),
            batch: Batch::default(),
            last_seq,
            at,
            turn_state: TurnState::default(),
            turns: Vec::new(),
            last_prompt: None,
            output_by_model: HashMap::new(),
        }
    }

    /// Gives a batch once there is enough for one.
    pub fn push(&mut self, update: AgentUpdate, at: Timestamp) -> Option<Batch> {
        if self.limits.is_some_and(|limits| at >= limits.live_from) {
            self.end_thread();
        }
        let is_kept = self.kept.is_some_and(|kept| at <= kept.until);
        match update {
            AgentUpdate::Charge(charge) => self.add_charge(charge),
            AgentUpdate::Session(fact) if is_kept => self.journal.session.learn(fact),
            _ if is_kept => {}
            update if self.takes_records => {
                self.at = at;
                self.journal.append(update, at);
                self.add_records();
            }
            _ => {}
        }
        let is_full = self.batch.bytes >= BATCH_BYTES || self.batch.charges.len() >= BATCH_CHARGES;
        is_full.then(|| std::mem::take(&mut self.batch))
    }

    /// The last batch, of a session whose files had this `fingerprint` before they were read.
    pub fn finish(mut self, fingerprint: String) -> Batch {
        self.end_thread();
        let Self { journal, turns, last_seq, at, batch, .. } = self;
        Batch { ending: Some(Ending { fingerprint, session: journal.session, turns, last_seq, at }), ..batch }
    }

    fn add_charge(&mut self, charge: Charge) {
        if let Charge::Request(ModelRequest { model: Some(model), tokens, .. }) = &charge {
            let output = self.output_by_model.entry(model.clone()).or_default();
            *output = output.saturating_add(tokens.output);
        }
        self.batch.charges.push(charge);
    }

    fn end_thread(&mut self) {
        if !std::mem::take(&mut self.takes_records) {
            return;
        }
        // A session that was live from its start has no past.
        if self.last_seq > 0 {
            let main_model = self.output_by_model.iter().max_by_key(|(model, output)| (**output, *model));
            let model = main_model.map(|(model, _)| redact(model).into_owned());
            self.journal.session.model =
                model.map(|value| SettingChoice { name: value.clone(), value, description: None });
            self.journal.session.link = Link::Ended;
            self.journal.append(AgentUpdate::Ended, self.at);
            self.journal.finish();
            self.add_records();
        }
        self.close_block();
    }

    fn add_records(&mut self) {
        let seq_limit = self.limits.map_or(u64::MAX, |limits| limits.seq_limit);
        for mut record in self.journal.take().into_iter().filter(|record| record.seq() <= seq_limit) {
            let seq = record.seq();
            let images = match &mut record {
                Record::Message(message) => Some(&mut message.images),
                Record::ToolCall { call } => Some(&mut call.report.images),
                _ => None,
            };
            if let Some(images) = images.filter(|images| !images.is_empty()) {
                let detached = images::detach_imported(images, seq, self.task);
                self.batch.bytes += detached.bytes();
                self.block.images.push(detached);
            }
            self.follow_turns(&record);
            self.last_seq = seq;
            self.block.first_seq.get_or_insert(seq);
            self.block.entries.extend(search::entries_of(&record));
            imported::write_line(&mut self.block.text, &record);
            if self.block.text.len() >= BLOCK_BYTES || !self.block.images.is_empty() {
                self.close_block();
            }
        }
    }

    fn follow_turns(&mut self, record: &Record) {
        if let Record::Message(message) = record
            && message.to.is_some()
        {
            self.last_prompt = Some(first_characters(&message.content, Turn::PROMPT_LENGTH).to_owned());
        }
        let Some(signal) = Signal::of(record) else { return };
        let at = record.created_at().unwrap_or_default();
        for change in tasks::advance_turns(&mut self.turn_state, record.agent(), signal, record.seq(), at) {
            let is_prompted = matches!(change, TurnChange::Opened { prompt_seq: Some(_), .. });
            self.turns.push((change, self.last_prompt.take_if(|_| is_prompted)));
        }
    }

    fn close_block(&mut self) {
        let OpenBlock { text, first_seq, entries, images } = std::mem::take(&mut self.block);
        let Some(first_seq) = first_seq else { return };
        let records = Packed::new(&text);
        let block = Block { first_seq, last_seq: self.last_seq, digest: Packed::digest(&text), records };
        self.batch.bytes += text.len();
        self.batch.blocks.push(PreparedBlock { block, entries, images });
    }
}
