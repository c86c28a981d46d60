//! Each call in a few words, kept up as its records arrive, so that no overview has to read the log.

mod collisions;
pub(crate) mod digest;
mod repeats;

use std::collections::HashMap;

use autopilot_domain::call::Lifecycle;
use autopilot_protocol::approval::Outcome;
use autopilot_protocol::fleet::{CallSummaries, CallSummary, Collision};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::{Frame, Record};
use autopilot_protocol::room_state::RoomState;
use autopilot_protocol::{Timestamp, stable_hash};
use autopilot_text::plain::{first_characters, plain};
use rusqlite::{Connection, OptionalExtension, Params, params};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::keys::Caller;
use super::rooms::RoomNumber;
use super::{Json, spending};

const PAGE: usize = 5_000;
const PREVIEW_LENGTH: usize = 120;
const TEXT_LENGTH: usize = 500;

/// A call's row.
pub(super) struct Entry {
    pub deed: CallSummary,
    pub notes: Notes,
}

/// What the hub keeps of a call for its own use.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Notes {
    id: String,
    run_id: String,
    root_seq: Option<u64>,
    state_seq: u64,
    pub last_seq: u64,
    /// The records that hold its request and its diffs.
    pub asked_seq: Option<u64>,
    diffs_seq: Option<u64>,
    pub outcome: Option<Outcome>,
    /// Equal for calls that do the same.
    fingerprint: u64,
    command: Option<String>,
    files: Vec<String>,
    error: Option<String>,
    collisions: Vec<Collision>,
}

impl Entry {
    fn apply(&mut self, seq: u64, at: Timestamp, report: &CallReport) {
        let Self { deed, notes } = self;
        notes.last_seq = seq;
        let mut lifecycle = Lifecycle::resume(deed.state, notes.state_seq, notes.asked_seq);
        let accepted = lifecycle.apply(seq, at, report);
        if let Some(name) = report.name.as_ref().filter(|_| accepted.name) {
            deed.name.clone_from(name);
        }
        if let Some(invocation) = report.invocation(&deed.name).filter(|_| accepted.input) {
            let input = invocation.input();
            let command = invocation.command().map(str::trim);
            deed.preview = first_characters(&invocation.preview(), PREVIEW_LENGTH).to_owned();
            notes.fingerprint = stable_hash(&format!(
                "{} {}",
                deed.name,
                command.map_or_else(|| input.to_string(), str::to_owned)
            ));
            notes.command = command.map(|command| first_characters(command, TEXT_LENGTH).to_owned());
            notes.files = invocation.edited_paths().map(str::to_owned).collect();
        }
        if let Some(diffs) = report.diffs.as_ref().filter(|diffs| !diffs.is_empty()) {
            (notes.diffs_seq, notes.files) =
                (Some(seq), diffs.iter().map(|diff| diff.path.clone()).collect());
        }
        notes.files.sort();
        notes.files.dedup();
        notes.asked_seq = lifecycle.approval_order();
        notes.outcome = report.decision.as_ref().map(|decision| decision.outcome).or(notes.outcome);

        let Some(state) = report.state.filter(|_| accepted.state) else {
            return;
        };
        (deed.state, notes.state_seq) = (state, seq);
        if state == CallState::AwaitingApproval {
            (deed.asked_at, deed.answered_at) = (deed.asked_at.or(Some(at)), None);
        } else if deed.asked_at.is_some() {
            deed.answered_at.get_or_insert(at);
        }
        if !state.is_open() {
            let duration = report.duration_ms.and_then(|duration| i64::try_from(duration).ok()).unwrap_or(0);
            deed.began_at = deed.began_at.min(at.shifted(-duration).max(Timestamp(0)));
            deed.ended_at = Some(at);
            notes.error =
                report.error.as_deref().map(|error| plain(first_characters(error, TEXT_LENGTH)).into_owned());
        }
    }

    fn has_changed_files(&self) -> bool {
        self.deed.state == CallState::Completed && !self.notes.files.is_empty()
    }

    fn save(&self, db: &Connection, room: RoomNumber, at: Timestamp) -> rusqlite::Result<()> {
        let sql =
            "INSERT OR REPLACE INTO ledger (room, seq, agent, last_seq, asked_seq, changed_at, deed, notes)
                   VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)";
        let Self { deed, notes } = self;
        let row = params![
            room.0,
            deed.seq,
            deed.agent,
            notes.last_seq,
            notes.asked_seq,
            at.0,
            Json(deed),
            Json(notes)
        ];
        db.prepare_cached(sql)?.execute(row).map(drop)
    }
}

/// The rows that `rest` of a query selects.
pub(super) fn select(db: &Connection, rest: &str, parameters: impl Params) -> rusqlite::Result<Vec<Entry>> {
    let mut query = db.prepare_cached(&format!("SELECT deed, notes FROM ledger WHERE {rest}"))?;
    let rows = query
        .query_map(parameters, |row| row.try_into().map(|(Json(deed), Json(notes))| Entry { deed, notes }))?;
    rows.collect()
}

pub(super) fn entry(db: &Connection, room: RoomNumber, seq: u64) -> rusqlite::Result<Option<Entry>> {
    Ok(select(db, "room = ?1 AND seq = ?2", params![room.0, seq])?.pop())
}

/// Takes in what `record` says of a call, and gives that call's row.
pub(super) fn enter(db: &Connection, room: RoomNumber, record: &Record) -> rusqlite::Result<Option<Entry>> {
    let of_event =
        if let Record::AgentEvent { event } = record { autopilot_domain::event::call(event) } else { None };
    let (room_id, seq, root_seq, at, report) = match (record, &of_event) {
        (Record::ToolCall { call }, _) => {
            (&call.room_id, call.call_seq, call.root_seq, call.created_at, &call.report)
        }
        (Record::AgentEvent { event }, Some(report)) => {
            (&event.room_id, event.seq, None, event.created_at, report)
        }
        _ => return Ok(None),
    };
    let known = if seq == record.seq() { None } else { entry(db, room, seq)? };
    let mut entry = match known {
        Some(entry) => entry,
        None => Entry {
            deed: CallSummary {
                room_id: room_id.clone(),
                seq,
                agent: record.agent().to_owned(),
                depth: depth(db, room, record.agent(), report)?,
                name: "tool".to_owned(),
                preview: String::new(),
                state: CallState::Running,
                began_at: at,
                ended_at: None,
                asked_at: None,
                answered_at: None,
            },
            notes: Notes {
                id: report.id.clone(),
                run_id: report.run_id.clone(),
                root_seq,
                ..Notes::default()
            },
        },
    };
    entry.apply(record.seq(), at, report);
    entry.save(db, room, at)?;
    Ok(Some(entry))
}

fn depth(db: &Connection, room: RoomNumber, agent: &str, report: &CallReport) -> rusqlite::Result<u8> {
    let Some(parent) = &report.parent else { return Ok(0) };
    let sql = "SELECT call_seq FROM calls WHERE room = ?1 AND agent = ?2 AND run_id = ?3 AND id = ?4";
    let seq = db
        .prepare_cached(sql)?
        .query_row(params![room.0, agent, report.run_id, parent], |row| row.get(0))
        .optional()?;
    let parent = seq.map(|seq| entry(db, room, seq)).transpose()?.flatten();
    Ok(parent.map_or(1, |parent| parent.deed.depth.saturating_add(1)))
}

/// Enters every record of a database that had no ledger.
pub(super) fn enter_history(db: &Connection) -> rusqlite::Result<()> {
    let sql = "SELECT room, frame FROM records WHERE kind = 'call' OR event_type IN ('tool_use', 'metric') ORDER BY room, seq";
    let (mut query, mut boards) = (db.prepare(sql)?, HashMap::<i64, RoomState>::new());
    for row in query.query_map([], |row| <(i64, Json<Value>)>::try_from(row))? {
        let (room, Json(frame)) = row?;
        let Some(Frame::Record(record)) = Frame::from_json(&frame) else {
            continue;
        };
        enter(db, RoomNumber(room), &record)?;
        let board = boards.entry(room).or_default();
        spending::enter(db, RoomNumber(room), &record, || Ok(board.agents.get(record.agent()).cloned()))?;
        board.merge(autopilot_domain::status::delta(&record).unwrap_or_default());
    }
    Ok(())
}

/// The caller's calls that changed after `revision`, and no earlier than `since`.
pub(crate) fn deeds(
    db: &Connection,
    caller: &Caller,
    revision: u64,
    since: Timestamp,
) -> rusqlite::Result<CallSummaries> {
    let mut query = db.prepare_cached(
        "SELECT revision, deed FROM ledger CROSS JOIN rooms ON number = room
         WHERE revision > ?1 AND changed_at >= ?2 AND owner = ?3 AND id = coalesce(?4, id) ORDER BY revision LIMIT ?5",
    )?;
    let rows = query
        .query_map(params![revision, since.0, caller.owner.0, caller.only_room, PAGE], |row| {
            row.try_into()
        })?;
    let mut deeds = CallSummaries { revision, ..CallSummaries::default() };
    for row in rows {
        let (revision, Json(deed)) = row?;
        deeds.revision = revision;
        deeds.calls.push(deed);
    }
    Ok(CallSummaries { has_more: deeds.calls.len() == PAGE, ..deeds })
}
