//! Where each tool call stands, so that its reports land on one card and its run's end can close it.

use autopilot_domain::call::Lifecycle;
use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::Waiting;
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::{CallRecord, NewCall, Record, Stamp};
use autopilot_protocol::room_state::OpenCalls;
use rusqlite::{OptionalExtension, Row, params};

use super::agents::AgentRef;
use super::rooms::RoomNumber;
use super::{Json, Write};

struct Tracked {
    call_seq: u64,
    name: Option<String>,
    state: CallState,
    state_seq: u64,
    root_seq: Option<u64>,
    waiting: Option<Json<Waiting>>,
}

impl Write<'_> {
    fn tracked(&self, seat: &AgentRef, run_id: &str, id: &str) -> rusqlite::Result<Option<Tracked>> {
        let sql = "SELECT call_seq, name, state, state_seq, root_seq, waiting FROM calls WHERE room = ?1 AND agent = ?2 AND run_id = ?3 AND id = ?4";
        let read = |row: &Row| {
            let (call_seq, name, Json(state), state_seq, root_seq, waiting) = row.try_into()?;
            Ok(Tracked { call_seq, name, state, state_seq, root_seq, waiting })
        };
        self.db.prepare_cached(sql)?.query_row(params![seat.room.0, seat.agent, run_id, id], read).optional()
    }

    pub(super) fn track_call(
        &mut self,
        room: RoomNumber,
        call: NewCall,
        by_hub: bool,
        now: Timestamp,
    ) -> rusqlite::Result<Record> {
        let NewCall { agent, color, mut report } = call;
        let seat = AgentRef { room, agent: agent.clone() };
        if report.state.is_some_and(|state| !state.is_open()) {
            self.withdraw_from_call(&seat, &report, now)?;
        }
        let Stamp { room_id, seq, created_at, .. } = self.stamp(room, false, now)?;
        let mut tracked = match self.tracked(&seat, &report.run_id, &report.id)? {
            Some(tracked) => tracked,
            None => {
                let parent = report
                    .parent
                    .as_ref()
                    .map(|parent| self.tracked(&seat, &report.run_id, parent))
                    .transpose()?
                    .flatten();
                let root_seq = parent.map(|parent| parent.root_seq.unwrap_or(parent.call_seq));
                Tracked {
                    call_seq: seq,
                    name: None,
                    state: CallState::Running,
                    state_seq: 0,
                    root_seq,
                    waiting: None,
                }
            }
        };
        let mut lifecycle = Lifecycle::resume(tracked.state, tracked.state_seq, None);
        if lifecycle.apply(seq, now, &report).state {
            tracked.state = lifecycle.state();
            tracked.state_seq = seq;
        }
        // Every record names its tool, since a page of history may begin halfway through a call.
        report.name = report.name.or(tracked.name);
        let Tracked { call_seq, state, state_seq, root_seq, waiting, .. } = tracked;
        let is_waiting = state == CallState::AwaitingApproval;
        if let Some(approval) = &report.approval
            && !(is_waiting && self.open_approval(&seat, &report, &approval.id, seq)?)
        {
            report.approval = None;
        }
        let waiting =
            is_waiting.then(|| waiting.unwrap_or_else(|| Json(Waiting::of(&agent, &report, seq, now))));
        self.db
            .prepare_cached(
                "INSERT OR REPLACE INTO calls (room, agent, run_id, id, call_seq, name, state, state_seq, is_open, root_seq, waiting)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
            )?
            .execute(params![room.0, agent, report.run_id, report.id, call_seq, report.name, Json(state), state_seq, state.is_open(), root_seq, waiting])?;

        let open_calls = self.open_calls(room, &agent)?;
        let call = CallRecord {
            room_id,
            seq,
            call_seq,
            root_seq,
            agent,
            color,
            created_at,
            open_calls,
            by_hub,
            repeat: None,
            report,
        };
        Ok(Record::ToolCall { call: Box::new(call) })
    }

    pub(super) fn open_calls(&self, room: RoomNumber, agent: &str) -> rusqlite::Result<OpenCalls> {
        let count = "SELECT count(*), count(*) FILTER (WHERE state = ?3) FROM calls INDEXED BY open_calls
                     WHERE room = ?1 AND agent = ?2 AND is_open";
        self.db
            .prepare_cached(count)?
            .query_row(params![room.0, agent, Json(CallState::AwaitingApproval)], |row| {
                Ok(OpenCalls { total: row.get(0)?, awaiting_approval: row.get(1)? })
            })
    }

    /// Cancels an agent's open calls. An outcome that comes later still stands.
    pub(super) fn cancel_calls(
        &mut self,
        room: RoomNumber,
        agent: &str,
        reason: &str,
        now: Timestamp,
    ) -> rusqlite::Result<()> {
        let sql = "SELECT run_id, id FROM calls INDEXED BY open_calls WHERE room = ?1 AND agent = ?2 AND is_open ORDER BY call_seq";
        let open: Vec<(String, String)> = self
            .db
            .prepare_cached(sql)?
            .query_map(params![room.0, agent], |row| row.try_into())?
            .collect::<Result<_, _>>()?;
        for (run_id, id) in open {
            let report = CallReport {
                id,
                run_id,
                state: Some(CallState::Cancelled),
                error: Some(reason.to_owned()),
                ..CallReport::default()
            };
            let record =
                self.track_call(room, NewCall { agent: agent.to_owned(), color: None, report }, true, now)?;
            self.keep(room, record, None)?;
        }
        Ok(())
    }
}
