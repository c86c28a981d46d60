//! Where each tool call stands, so that its reports land on one card and its run's end can close it.

use autopilot_protocol::Timestamp;
use autopilot_protocol::board::OpenCalls;
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::{CallRecord, NewCall, Record, Stamp};
use rusqlite::{OptionalExtension, params};

use super::rooms::RoomNumber;
use super::{Json, Write};

struct Tracked {
    call_seq: u64,
    name: Option<String>,
    state: CallState,
    state_seq: u64,
}

impl Write<'_> {
    pub(super) fn track_call(
        &self,
        room: RoomNumber,
        call: NewCall,
        by_hub: bool,
        now: Timestamp,
    ) -> rusqlite::Result<Record> {
        let NewCall { agent, color, mut report } = call;
        let Stamp { room_id, seq, created_at, .. } = self.stamp(room, false, now)?;
        let mut query = self
            .db
            .prepare_cached("SELECT call_seq, name, state, state_seq FROM calls WHERE room = ?1 AND agent = ?2 AND run_id = ?3 AND id = ?4")?;
        let known = query.query_row(params![room.0, agent, report.run_id, report.id], |row| {
            Ok(Tracked {
                call_seq: row.get(0)?,
                name: row.get(1)?,
                state: row.get::<_, Json<_>>(2)?.0,
                state_seq: row.get(3)?,
            })
        });
        let mut tracked = known.optional()?.unwrap_or(Tracked {
            call_seq: seq,
            name: None,
            state: CallState::Running,
            state_seq: 0,
        });
        if let Some(state) =
            report.state.filter(|state| state.weight(seq) > tracked.state.weight(tracked.state_seq))
        {
            (tracked.state, tracked.state_seq) = (state, seq);
        }
        // Every record names its tool, since a page of history may begin halfway through a call.
        report.name = report.name.or(tracked.name);
        let Tracked { call_seq, state, state_seq, .. } = tracked;
        self.db
            .prepare_cached(
                "INSERT OR REPLACE INTO calls (room, agent, run_id, id, call_seq, name, state, state_seq, is_open)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            )?
            .execute(params![room.0, agent, report.run_id, report.id, call_seq, report.name, Json(state), state_seq, state.is_open()])?;

        let count = "SELECT count(*), count(*) FILTER (WHERE state = ?3) FROM calls INDEXED BY open_calls
                     WHERE room = ?1 AND agent = ?2 AND is_open";
        let open_calls = self
            .db
            .prepare_cached(count)?
            .query_row(params![room.0, agent, Json(CallState::AwaitingApproval)], |row| {
                Ok(OpenCalls { total: row.get(0)?, awaiting_approval: row.get(1)? })
            })?;
        let call =
            CallRecord { room_id, seq, call_seq, agent, color, created_at, open_calls, by_hub, report };
        Ok(Record::ToolCall { call: Box::new(call) })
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
            self.append(room, &record, None)?;
        }
        Ok(())
    }
}
