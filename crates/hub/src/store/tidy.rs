//! What time takes away: old events, dead links, and the calls of agents that vanished.

use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::room_state::{Agent, known};
use autopilot_protocol::session::Link;
use rusqlite::params;

use super::rooms::RoomNumber;
use super::{Json, Store, Write};
use crate::error::Error;

/// Small enough that posts are not kept waiting.
const EVENTS_PER_DELETION: usize = 2_000;
/// How long a hook's payload is known again.
const REPEATS_WITHIN_MS: i64 = 30 * 24 * 3600 * 1000;
const ABANDONED_AFTER: Duration = Duration::from_secs(30 * 60);

impl Store {
    pub(crate) async fn tidy(&self, event_retention: Option<Duration>, now: Timestamp) -> Result<(), Error> {
        self.write(move |write| {
            write.db.execute("DELETE FROM keys WHERE secret_hash IS NULL AND claim_by <= ?1", [now.0])?;
            write.db.execute(
                "DELETE FROM payloads WHERE taken_at < ?1",
                [now.0.saturating_sub(REPEATS_WITHIN_MS)],
            )?;
            Ok(write.cancel_abandoned_calls(now)?)
        })
        .await?;
        let Some(retention) = event_retention else { return Ok(()) };
        let cutoff = now.0.saturating_sub_unsigned(retention.as_millis() as u64);
        let sql = "DELETE FROM records WHERE rowid IN (SELECT rowid FROM records WHERE kind = 'event' AND created_at < ?1 LIMIT ?2)";
        while self
            .write(move |write| Ok(write.db.execute(sql, params![cutoff, EVENTS_PER_DELETION])?))
            .await?
            > 0
        {}
        Ok(())
    }
}

impl Write<'_> {
    fn cancel_abandoned_calls(&mut self, now: Timestamp) -> rusqlite::Result<()> {
        let sql = "SELECT DISTINCT calls.room, calls.agent, board.state FROM calls INDEXED BY open_calls
                   JOIN board ON board.room = calls.room AND board.kind = 'agent' AND board.name = calls.agent WHERE is_open";
        let busy: Vec<(i64, String, Json<Agent>)> =
            self.db.prepare_cached(sql)?.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        for (room, name, Json(agent)) in busy {
            // An agent that waits for a person is silent for a reason.
            let is_waiting = known(&agent.open_calls).is_some_and(|calls| calls.awaiting_approval > 0);
            let is_reachable =
                known(&agent.session).is_some_and(|session| matches!(session.link, Link::Live | Link::Lost));
            if !is_waiting
                && !is_reachable
                && known(&agent.last_seen).is_some_and(|seen| now.since(*seen) >= ABANDONED_AFTER)
            {
                self.cancel_calls(RoomNumber(room), &name, "The agent gave no signal for 30 minutes.", now)?;
            }
        }
        Ok(())
    }
}
