//! Sessions that hooks report. A payload and what its decoder then remembers are stored together.

use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::session::{Link, Session};
use rusqlite::{Connection, OptionalExtension, params};

use super::agents::AgentRef;
use super::keys::Owner;
use super::rooms::RoomNumber;
use super::{Json, Write};
use crate::error::Error;
use crate::explore::Checkout;
use crate::hooks::envelope::Envelope;
use crate::hooks::terminal::Terminal;

/// How long a session is watched after its last event, unless its process is known to run.
const WATCH_AFTER_EVENT: Duration = Duration::from_secs(3600);
/// A session's cost reaches its transcript as it ends.
const WATCH_AFTER_END: Duration = Duration::from_secs(10);

/// Who could answer a hook's request.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(unix), expect(dead_code, reason = "only a hook on the socket can be answered"))]
pub(crate) enum Audience {
    /// Its hook is gone.
    Nobody,
    /// No screen is open.
    Rules,
    People,
}

pub(crate) fn watched(db: &Connection, now: Timestamp) -> Result<Vec<(String, Terminal)>, Error> {
    let mut query = db.prepare_cached("SELECT session, state FROM terminals WHERE watch_until > ?1")?;
    Ok(query
        .query_map([now.0], |row| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0)))?
        .collect::<Result<_, _>>()?)
}

impl Write<'_> {
    /// Files a payload once, and gives its agent if its hook is to wait for an answer, or has one.
    pub(crate) fn hear_hook(
        &mut self,
        envelope: &Envelope,
        checkout: &Checkout,
        audience: Audience,
    ) -> Result<Option<AgentRef>, Error> {
        let now = Timestamp::now();
        let Some(identified) = envelope.identify() else { return Ok(None) };
        let session = identified.event.session;
        let is_new = self
            .db
            .prepare_cached("INSERT OR IGNORE INTO payloads (id, taken_at) VALUES (?1, ?2)")?
            .execute(params![envelope.id, now.0])?
            > 0;
        let has_tunnel = self
            .db
            .prepare_cached("SELECT 1 FROM tunnels WHERE conversation = ?1 AND socket IS NOT NULL")?
            .exists([session])?;
        if !is_new || has_tunnel {
            return Ok(None);
        }
        let at = envelope.at.min(now);
        let (seat, stored) = match self.terminal(session)? {
            Some((seat, stored)) => (seat, Some(stored)),
            None => {
                let name = identified.program.name();
                (self.seat(Owner::HOST, &checkout.repository, name, Session::default(), at)?, None)
            }
        };
        let (terminal, updates) =
            Terminal::on_hook(stored, envelope, identified, at, audience != Audience::Nobody);
        if !terminal.has_ended {
            let link = if terminal.process.is_some() { Link::Live } else { Link::Unknown };
            self.change_session(&seat, at, |known| {
                (known.link, known.branch) = (link, checkout.branch.clone().or(known.branch.take()))
            })?;
        }
        let mut is_asking = false;
        for mut report in updates {
            if let AgentUpdate::Call(call) = &mut report {
                if audience == Audience::Rules && self.judge(&seat, call, at)?.is_none() {
                    call.approval = None;
                }
                is_asking |= call.approval.is_some();
            }
            self.file(&seat, report, at)?;
        }
        let watch_until = match terminal.process {
            _ if terminal.has_ended => now + WATCH_AFTER_END,
            Some(_) => Timestamp(i64::MAX),
            None => now + WATCH_AFTER_EVENT,
        };
        let sql = "INSERT OR REPLACE INTO terminals (session, room, agent, watch_until, state) VALUES (?1, ?2, ?3, ?4, ?5)";
        self.db.prepare_cached(sql)?.execute(params![
            session,
            seat.room.0,
            seat.agent,
            watch_until.0,
            Json(terminal)
        ])?;
        Ok(is_asking.then_some(seat))
    }

    /// Changes what is remembered of a session, and files what comes of that.
    pub(crate) fn change_terminal(
        &mut self,
        session: &str,
        now: Timestamp,
        change: impl FnOnce(&mut Terminal) -> Vec<AgentUpdate>,
    ) -> Result<(), Error> {
        let Some((seat, mut terminal)) = self.terminal(session)? else { return Ok(()) };
        let was_running = !terminal.has_ended;
        change(&mut terminal).into_iter().try_for_each(|report| self.file(&seat, report, now))?;
        let watch_until = (was_running && terminal.has_ended).then_some((now + WATCH_AFTER_END).0);
        let sql =
            "UPDATE terminals SET state = ?2, watch_until = coalesce(?3, watch_until) WHERE session = ?1";
        Ok(self.db.prepare_cached(sql)?.execute(params![session, Json(terminal), watch_until]).map(drop)?)
    }

    /// The hooks that waited for the last hub have given up.
    pub(crate) fn reopen_terminals(&mut self, now: Timestamp) -> Result<(), Error> {
        let mut query = self
            .db
            .prepare("SELECT DISTINCT room, agent FROM approvals JOIN terminals USING (room, agent)")?;
        let seats: Vec<_> = query
            .query_map([], |row| Ok(AgentRef { room: RoomNumber(row.get(0)?), agent: row.get(1)? }))?
            .collect::<Result<_, _>>()?;
        Ok(seats.iter().try_for_each(|seat| {
            self.withdraw(seat, None, "The hub restarted, so the terminal decides.", now)
        })?)
    }

    fn terminal(&self, session: &str) -> rusqlite::Result<Option<(AgentRef, Terminal)>> {
        let read = |row: &rusqlite::Row| {
            Ok((AgentRef { room: RoomNumber(row.get(0)?), agent: row.get(1)? }, row.get::<_, Json<_>>(2)?.0))
        };
        self.db
            .prepare_cached("SELECT room, agent, state FROM terminals WHERE session = ?1")?
            .query_row([session], read)
            .optional()
    }
}
