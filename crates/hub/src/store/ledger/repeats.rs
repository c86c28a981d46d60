//! Notices an agent that makes the same failing call again and again.

use autopilot_protocol::fleet::Repeat;
use autopilot_protocol::op::CallState;
use autopilot_protocol::room_state::known;
use rusqlite::params;

use super::{Entry, select};
use crate::store::Write;
use crate::store::agents::{self, AgentRef};

/// This many failures of one call, among this many last calls, are a loop.
const FAILURES: usize = 3;
const WINDOW: usize = 8;

impl Write<'_> {
    /// What the agent keeps failing at in this turn, now that `latest` has ended.
    pub(in crate::store) fn repeat(
        &self,
        seat: &AgentRef,
        latest: &Entry,
    ) -> rusqlite::Result<Option<Repeat>> {
        let agent = agents::agent(self.db, seat)?.unwrap_or_default();
        let before = known(&agent.repeat).cloned().flatten();
        if before.is_none() && latest.deed.state != CallState::Failed {
            return Ok(None);
        }
        let turn = agent.changed_at.map_or(0, |changed| changed.seq);
        let rest = "room = ?1 AND agent = ?2 AND last_seq > ?3 ORDER BY last_seq DESC LIMIT ?4";
        let mut recent = select(self.db, rest, params![seat.room.0, seat.agent, turn, WINDOW])?;
        // Trying again after changing a file is ordinary work.
        recent.truncate(recent.iter().position(Entry::has_changed_files).unwrap_or(WINDOW));
        let repeat = recent.iter().find_map(|entry| {
            let same = recent.iter().filter(|other| other.notes.fingerprint == entry.notes.fingerprint);
            let ended = same.filter(|other| !other.deed.state.is_open());
            let times = ended.take_while(|other| other.deed.state == CallState::Failed).count();
            (times >= FAILURES)
                .then(|| (format!("{} {}", entry.deed.name, entry.deed.preview), times as u32, entry))
        });
        Ok(repeat.map(|(summary, times, entry)| match before.filter(|before| before.summary == summary) {
            Some(before) if entry.deed.seq == latest.deed.seq && latest.deed.state == CallState::Failed => {
                Repeat { times: before.times.saturating_add(1), ..before }
            }
            Some(before) => before,
            None => {
                Repeat { summary, times, seq: entry.deed.seq, since: entry.deed.ended_at.unwrap_or_default() }
            }
        }))
    }
}
