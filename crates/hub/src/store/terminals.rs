//! Sessions that hooks report. A payload and what its decoder then remembers are stored together.

use std::time::Duration;

use autopilot_agents::{hooks, transcript};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::session::{Fact, Link, Session};
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::agents::AgentRef;
use super::keys::Owner;
use super::rooms::RoomNumber;
use super::{Json, Write};
use crate::error::Error;
use crate::explore::Checkout;
use crate::hooks::{Envelope, Process, Tails};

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

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Terminal {
    pub process: Option<Process>,
    pub tails: Tails,
    pub has_ended: bool,
    hooks: hooks::Decoder,
    transcript: transcript::Decoder,
    /// Earlier lines of the transcript are from before a resume, and were another agent's to count.
    began_at: Timestamp,
    /// Earlier lines are about a turn that is over.
    prompted_at: Timestamp,
}

impl Terminal {
    /// What new lines of the transcripts add to what the hooks have said.
    pub(crate) fn overhear(&mut self, lines: &[Value]) -> Vec<AgentUpdate> {
        let mut reports = Vec::new();
        for line in lines {
            let is_after =
                |moment| Timestamp::deserialize(&line["timestamp"]).map_or(true, |at| at >= moment);
            for report in self.transcript.line(line) {
                match report {
                    AgentUpdate::Usage(_) | AgentUpdate::Session(Fact::Title(_)) => {
                        reports.extend(is_after(self.began_at).then_some(report))
                    }
                    AgentUpdate::Turn(_) if line["isSidechain"] == true => {}
                    _ if is_after(self.prompted_at) => reports.extend(self.hooks.overhear(report)),
                    _ => {}
                }
            }
        }
        reports
    }

    /// Since when the model is waited for, if it is.
    pub(crate) fn awaits_model_since(&self) -> Option<Timestamp> {
        self.hooks.awaits_model().then_some(self.prompted_at)
    }

    /// It went back to its prompt at `at`. Esc before the first word leaves no other trace.
    pub(crate) fn give_up_turn(&mut self, at: Timestamp) -> Vec<AgentUpdate> {
        let is_this_turn = self.awaits_model_since().is_some_and(|since| since < at);
        if is_this_turn { self.hooks.overhear(AgentUpdate::Turn(TurnEvent::Interrupted)) } else { Vec::new() }
    }

    /// Its process was killed.
    pub(crate) fn end(&mut self) -> Vec<AgentUpdate> {
        self.has_ended = true;
        [AgentUpdate::Notice("Its process ended without a word.".to_owned())]
            .into_iter()
            .chain(self.hooks.end())
            .collect()
    }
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
        let (payload, now) = (&envelope.payload, Timestamp::now());
        let Some((session, event)) = hooks::identify(payload) else { return Ok(None) };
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
        let (seat, mut terminal) = match self.terminal(session)? {
            Some(known) => known,
            None => {
                let seat = self.seat(Owner::HOST, &checkout.repository, "claude", Session::default(), at)?;
                (
                    seat,
                    Terminal {
                        began_at: if payload["source"] == "resume" { at } else { Timestamp::default() },
                        prompted_at: at,
                        ..Terminal::default()
                    },
                )
            }
        };
        if matches!(event, "SessionStart" | "UserPromptSubmit") {
            (terminal.has_ended, terminal.prompted_at) = (false, at);
        }
        (terminal.process, terminal.has_ended) =
            (envelope.process, terminal.has_ended || event == "SessionEnd");
        terminal.tails.transcript =
            payload["transcript_path"].as_str().map(Into::into).or(terminal.tails.transcript.take());
        if !terminal.has_ended {
            let link = if terminal.process.is_some() { Link::Live } else { Link::Unknown };
            self.change_session(&seat, at, |known| {
                (known.link, known.branch) = (link, checkout.branch.clone().or(known.branch.take()))
            })?;
        }
        let mut is_asking = false;
        for mut report in
            terminal.hooks.event(payload, (audience != Audience::Nobody).then_some(&envelope.id))
        {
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
