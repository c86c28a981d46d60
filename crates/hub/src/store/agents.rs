//! Files what an agent reports as its room's records.

use autopilot_domain::update::sanitize;
use autopilot_domain::usage::Totals;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::{
    Chunk, Message, MessageKind, NewCall, NewMessage, Post, Record, SenderType, SessionRecord,
};
use autopilot_protocol::room_state::Agent;
use autopilot_protocol::session::{Link, Session};
use autopilot_text::plain::first_characters;
use autopilot_text::redact::redact;
use rusqlite::{Connection, OptionalExtension, params};

use super::keys::Owner;
use super::rooms::RoomNumber;
use super::{Json, Write};
use crate::error::Error;

/// An agent in its room.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct AgentRef {
    pub room: RoomNumber,
    pub agent: String,
}

pub(crate) fn agent(db: &Connection, seat: &AgentRef) -> rusqlite::Result<Option<Agent>> {
    let mut query =
        db.prepare_cached("SELECT state FROM board WHERE room = ?1 AND kind = 'agent' AND name = ?2")?;
    query.query_row(params![seat.room.0, seat.agent], |row| Ok(row.get::<_, Json<_>>(0)?.0)).optional()
}

pub(crate) fn session(db: &Connection, seat: &AgentRef) -> rusqlite::Result<Session> {
    Ok(agent(db, seat)?.and_then(|agent| agent.session).map(|session| session.value).unwrap_or_default())
}

impl Write<'_> {
    /// Seats a new agent in the repository's room, under `name` or else `name-2`, `name-3` and so on.
    pub(crate) fn seat(
        &mut self,
        owner: Owner,
        repository: &Target,
        name: &str,
        session: Session,
        now: Timestamp,
    ) -> Result<AgentRef, Error> {
        let mut seat = AgentRef {
            room: self.repository_room(owner, repository)?,
            agent: first_characters(name, 60).to_owned(),
        };
        for number in 2.. {
            if agent(self.db, &seat)?.is_none() {
                break;
            }
            seat.agent = format!("{}-{number}", first_characters(name, 60));
        }
        self.change_session(&seat, now, |new| *new = session)?;
        Ok(seat)
    }

    pub(crate) fn file(
        &mut self,
        seat: &AgentRef,
        mut report: AgentUpdate,
        now: Timestamp,
    ) -> Result<(), Error> {
        let ruling =
            if let AgentUpdate::Call(call) = &mut report { self.judge(seat, call, now)? } else { None };
        sanitize(&mut report);
        let before = if matches!(report, AgentUpdate::Usage(_)) {
            agent(self.db, seat)?.unwrap_or_default()
        } else {
            Agent::default()
        };
        if let Some(event) = autopilot_domain::update::event(&report, &seat.agent, Totals::of(&before)) {
            if event.ends_run() {
                self.end_text(seat, now)?;
            }
            self.post(seat.room, Post::Event(event), None, now)?;
        }
        match report {
            AgentUpdate::Prompt(content) => {
                let message = NewMessage {
                    sender: "you".to_owned(),
                    content,
                    to: Some(seat.agent.clone()),
                    ..NewMessage::default()
                };
                let message = message.stamp(self.stamp(seat.room, true, now)?, None);
                self.append(seat.room, &Record::Message(message), None)?;
            }
            AgentUpdate::Text { id, kind, text } => self.add_text(seat, id, kind, text, now)?,
            AgentUpdate::TextEnd => self.end_text(seat, now)?,
            AgentUpdate::Notice(text) => self.say(seat, MessageKind::Notice, text, None, now)?,
            AgentUpdate::Failed(text) => self.say(seat, MessageKind::Error, text, None, now)?,
            AgentUpdate::Call(mut report) => {
                // Only the hub says these.
                (report.decision, report.collisions) = (None, Vec::new());
                let call = NewCall { agent: seat.agent.clone(), color: None, report: *report };
                let seq = self.post(seat.room, Post::Call(Box::new(call)), None, now)?.seq();
                ruling.map(|ruling| self.enforce(seat, seq, ruling)).transpose()?;
            }
            AgentUpdate::Withdraw { approval, reason } => {
                self.withdraw(seat, Some(&approval), &reason, now)?
            }
            AgentUpdate::Session(fact) => self.change_session(seat, now, |session| session.learn(fact))?,
            AgentUpdate::Ended => self.change_session(seat, now, |session| session.link = Link::Ended)?,
            AgentUpdate::Turn(_)
            | AgentUpdate::Task { .. }
            | AgentUpdate::Usage(_)
            | AgentUpdate::Conversation(_)
            | AgentUpdate::Took(_) => {}
        }
        Ok(())
    }

    pub(crate) fn change_session(
        &mut self,
        seat: &AgentRef,
        now: Timestamp,
        change: impl FnOnce(&mut Session),
    ) -> rusqlite::Result<()> {
        let known = agent(self.db, seat)?.and_then(|agent| agent.session).map(|session| session.value);
        let mut session = known.clone().unwrap_or_default();
        change(&mut session);
        if known.as_ref() == Some(&session) {
            return Ok(());
        }
        let superseded =
            "DELETE FROM records INDEXED BY sessions WHERE room = ?1 AND author = ?2 AND kind = 'session'";
        self.db.prepare_cached(superseded)?.execute(params![seat.room.0, seat.agent])?;
        let record = SessionRecord {
            seq: self.stamp(seat.room, false, now)?.seq,
            agent: seat.agent.clone(),
            created_at: now,
            session,
        };
        self.append(seat.room, &Record::Session(Box::new(record)), None)
    }

    /// The chunks of the agent's open message, latest first.
    fn chunks(&self, seat: &AgentRef, limit: i64) -> rusqlite::Result<Vec<Chunk>> {
        let sql = "SELECT frame FROM records INDEXED BY chunks WHERE room = ?1 AND author = ?2 AND kind = 'chunk' ORDER BY seq DESC LIMIT ?3";
        self.db
            .prepare_cached(sql)?
            .query_map(params![seat.room.0, seat.agent, limit], |row| Ok(row.get::<_, Json<_>>(0)?.0))?
            .collect()
    }

    fn add_text(
        &mut self,
        seat: &AgentRef,
        id: String,
        kind: MessageKind,
        text: String,
        now: Timestamp,
    ) -> rusqlite::Result<()> {
        let mut last = self.chunks(seat, 1)?.pop();
        if last.take_if(|last| last.id != id || last.kind != kind).is_some() {
            self.end_text(seat, now)?;
        }
        if last.is_none() && text.trim().is_empty() {
            return Ok(());
        }
        let seq = self.stamp(seat.room, false, now)?.seq;
        let (first_seq, offset) =
            last.map_or((seq, 0), |last| (last.first_seq, last.offset + last.text.len()));
        self.append(
            seat.room,
            &Record::Chunk(Chunk {
                seq,
                first_seq,
                id,
                agent: seat.agent.clone(),
                kind,
                offset,
                text,
                created_at: now,
            }),
            None,
        )
    }

    /// Replaces the chunks with one message.
    fn end_text(&mut self, seat: &AgentRef, now: Timestamp) -> rusqlite::Result<()> {
        let chunks = self.chunks(seat, -1)?;
        let Some(first) = chunks.last() else { return Ok(()) };
        let sql = "DELETE FROM records INDEXED BY chunks WHERE room = ?1 AND author = ?2 AND kind = 'chunk'";
        self.db.prepare_cached(sql)?.execute(params![seat.room.0, seat.agent])?;
        let text: String = chunks.iter().rev().map(|chunk| chunk.text.as_str()).collect();
        self.say(seat, first.kind, redact(&text).into_owned(), Some(first.first_seq), now)
    }

    fn say(
        &mut self,
        seat: &AgentRef,
        kind: MessageKind,
        content: String,
        first_seq: Option<u64>,
        now: Timestamp,
    ) -> rusqlite::Result<()> {
        let message = NewMessage {
            sender: seat.agent.clone(),
            sender_type: SenderType::Agent,
            content,
            ..NewMessage::default()
        };
        let is_worth_reading = matches!(kind, MessageKind::Reply | MessageKind::Error);
        let message =
            Message { kind, first_seq, ..message.stamp(self.stamp(seat.room, is_worth_reading, now)?, None) };
        self.append(seat.room, &Record::Message(message), None)
    }
}
