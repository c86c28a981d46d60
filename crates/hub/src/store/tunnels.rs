//! The hub's end of each tunnel: its token, how far its reports are stored, and its queue of orders.

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::{Record, Taken};
use autopilot_protocol::session::{Link, Origin, Session};
use autopilot_protocol::tunnel::AgentCommand;
use rusqlite::{Connection, OptionalExtension, Params, params};
use serde::{Deserialize, Serialize};

use super::agents::{self, AgentRef};
use super::keys::{Caller, hash, new_token};
use super::rooms::RoomNumber;
use super::{Change, Json, Write, new_id};
use crate::error::Error;

/// Who runs a tunnel's connector.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "by", rename_all = "snake_case")]
pub(crate) enum Launch {
    /// The hub, with the program of this name.
    Hub { program: String, folder: String },
    /// The user.
    User,
    /// The hub, towards a worker's relay.
    Relay { url: String },
    /// The hub, playing this member of the sample team.
    Sample { member: usize, folder: String },
}

#[derive(Clone, Debug)]
pub(crate) struct Tunnel {
    pub id: String,
    pub seat: AgentRef,
    pub room_id: String,
    pub repository: String,
    pub launch: Launch,
    pub created_at: Timestamp,
    pub is_attached: bool,
}

fn select(db: &Connection, condition: &str, parameters: impl Params) -> rusqlite::Result<Vec<Tunnel>> {
    let sql = format!(
        "SELECT tunnels.id, room, agent, rooms.id, repository, launch, tunnels.created_at, socket IS NOT NULL
         FROM tunnels JOIN rooms ON rooms.number = room WHERE {condition}"
    );
    let mut query = db.prepare_cached(&sql)?;
    let rows = query.query_map(parameters, |row| {
        let (id, room, agent, room_id, repository, Json(launch), created_at, is_attached) = row.try_into()?;
        Ok(Tunnel {
            id,
            seat: AgentRef { room: RoomNumber(room), agent },
            room_id,
            repository,
            launch,
            created_at: Timestamp(created_at),
            is_attached,
        })
    })?;
    rows.collect()
}

pub(crate) fn of_seat(db: &Connection, seat: &AgentRef) -> Result<Tunnel, Error> {
    select(db, "room = ?1 AND agent = ?2", params![seat.room.0, seat.agent])?
        .pop()
        .ok_or(Error::NotFound("steerable agent"))
}

pub(crate) fn of_caller(db: &Connection, caller: &Caller, id: &str) -> Result<Tunnel, Error> {
    let condition = "tunnels.id = ?1 AND owner = ?2 AND rooms.id = coalesce(?3, rooms.id)";
    select(db, condition, params![id, caller.owner.0, caller.only_room])?
        .pop()
        .ok_or(Error::NotFound("tunnel"))
}

/// A token opens its own tunnel, and nothing else.
pub(crate) fn of_token(db: &Connection, id: &str, token: &str) -> Result<Tunnel, Error> {
    select(db, "tunnels.id = ?1 AND token_hash = ?2 AND made_by IS NOT NULL", params![id, hash(token)])?
        .pop()
        .ok_or(Error::InvalidKey)
}

/// The orders after `number`, oldest first.
pub(crate) fn orders(db: &Connection, tunnel: &str, number: u64) -> Result<Vec<(u64, AgentCommand)>, Error> {
    let mut query = db.prepare_cached(
        "SELECT number, body FROM orders WHERE tunnel = ?1 AND number > ?2 ORDER BY number",
    )?;
    Ok(query
        .query_map(params![tunnel, number], |row| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0)))?
        .collect::<Result<_, _>>()?)
}

impl Write<'_> {
    /// A new agent's tunnel, and its token.
    pub(crate) fn create_tunnel(
        &mut self,
        caller: &Caller,
        repository: &Target,
        name: &str,
        launch: &Launch,
        now: Timestamp,
    ) -> Result<(Tunnel, String), Error> {
        let origin = match launch {
            Launch::Hub { .. } | Launch::Sample { .. } => Origin::Local,
            Launch::User => Origin::Tunnel,
            Launch::Relay { .. } => Origin::Worker,
        };
        let seat =
            self.seat(caller.owner, repository, name, Session { origin, ..Session::default() }, now)?;
        let sql = "INSERT INTO tunnels (id, room, agent, launch, created_at) VALUES (?1, ?2, ?3, ?4, ?5)";
        self.db.execute(sql, params![new_id(), seat.room.0, seat.agent, Json(launch), now.0])?;
        let tunnel = of_seat(self.db, &seat)?;
        let token = self.renew_token(&tunnel, caller, now)?;
        Ok((tunnel, token))
    }

    /// A token that replaces the one before.
    pub(crate) fn renew_token(
        &mut self,
        tunnel: &Tunnel,
        caller: &Caller,
        now: Timestamp,
    ) -> Result<String, Error> {
        let token = format!("apt_{}", new_token());
        self.db.execute(
            "UPDATE tunnels SET token_hash = ?2, made_by = ?3 WHERE id = ?1",
            params![tunnel.id, hash(&token), caller.key_id],
        )?;
        self.close_instance(tunnel, now)?;
        self.change_session(&tunnel.seat, now, |session| session.link = Link::Awaited)?;
        Ok(token)
    }

    /// Queues an order, if the agent has a tunnel.
    pub(crate) fn order(
        &mut self,
        seat: &AgentRef,
        order: &AgentCommand,
        message_seq: Option<u64>,
    ) -> rusqlite::Result<()> {
        let sql = "INSERT INTO orders (tunnel, message_seq, body) SELECT id, ?3, ?4 FROM tunnels WHERE room = ?1 AND agent = ?2";
        self.db.prepare_cached(sql)?.execute(params![seat.room.0, seat.agent, message_seq, Json(order)])?;
        self.changes.push(Change::Ordered(seat.clone()));
        Ok(())
    }

    /// Queues an order. One that stops the agent takes its requests back too.
    pub(crate) fn steer(
        &mut self,
        seat: &AgentRef,
        order: &AgentCommand,
        now: Timestamp,
    ) -> rusqlite::Result<()> {
        self.order(seat, order, None)?;
        if matches!(order, AgentCommand::Stop | AgentCommand::End) {
            self.withdraw(seat, None, "The agent was stopped.", now)?;
        }
        Ok(())
    }

    /// Makes `socket` the tunnel's one socket, and gives the conversation to resume.
    pub(crate) fn attach(
        &mut self,
        tunnel: &Tunnel,
        instance: &str,
        socket: &str,
        now: Timestamp,
    ) -> Result<Option<String>, Error> {
        let sql = "SELECT instance IS ?2, socket IS NOT NULL, conversation FROM tunnels WHERE id = ?1";
        let (is_same, is_attached, conversation): (bool, bool, _) =
            self.db.query_row(sql, params![tunnel.id, instance], |row| row.try_into())?;
        if !is_same && is_attached {
            return Err(Error::Conflict(
                "Another connector is using this tunnel. End that one, or start a new agent for a tunnel of its own.",
            ));
        }
        if !is_same {
            self.close_instance(tunnel, now)?;
        }
        self.db.execute(
            "UPDATE tunnels SET instance = ?2, socket = ?3 WHERE id = ?1",
            params![tunnel.id, instance, socket],
        )?;
        self.change_session(&tunnel.seat, now, |session| match session.link {
            _ if !is_same => session.link = Link::Awaited,
            Link::Lost => session.link = Link::Live,
            _ => {}
        })?;
        Ok(conversation)
    }

    /// Files the reports that are new, and gives the number of the last one that is stored.
    pub(crate) fn store_reports(
        &mut self,
        tunnel: &Tunnel,
        socket: &str,
        first: u64,
        reports: Vec<AgentUpdate>,
        now: Timestamp,
    ) -> Result<u64, Error> {
        let sql = "SELECT last_report FROM tunnels WHERE id = ?1 AND socket = ?2";
        let known = self
            .db
            .prepare_cached(sql)?
            .query_row(params![tunnel.id, socket], |row| row.get(0))
            .optional()?;
        let mut last: u64 =
            known.ok_or(Error::Conflict("The hub closed this tunnel. Choose New command in the overlay."))?;
        for report in
            reports.into_iter().skip(usize::try_from((last + 1).saturating_sub(first)).unwrap_or(usize::MAX))
        {
            last += 1;
            match &report {
                AgentUpdate::Took(number) => self.take_order(tunnel, *number, now)?,
                AgentUpdate::Conversation(id) => {
                    _ = self.db.execute(
                        "UPDATE tunnels SET conversation = ?2 WHERE id = ?1",
                        params![tunnel.id, id],
                    )?
                }
                AgentUpdate::Turn(TurnEvent::Ready) => {
                    self.change_session(&tunnel.seat, now, |session| session.link = Link::Live)?
                }
                _ => {}
            }
            self.file(&tunnel.seat, report, now)?;
        }
        self.db
            .prepare_cached("UPDATE tunnels SET last_report = ?2 WHERE id = ?1")?
            .execute(params![tunnel.id, last])?;
        Ok(last)
    }

    /// Notes that a socket closed, unless another has taken its place.
    pub(crate) fn detach(&mut self, tunnel: &Tunnel, socket: &str, now: Timestamp) -> Result<(), Error> {
        let was_current = self.db.execute(
            "UPDATE tunnels SET socket = NULL WHERE id = ?1 AND socket = ?2",
            params![tunnel.id, socket],
        )? > 0;
        if was_current && agents::session(self.db, &tunnel.seat)?.link == Link::Live {
            self.change_session(&tunnel.seat, now, |session| session.link = Link::Lost)?;
        }
        Ok(())
    }

    /// Gives up on a connector that is not there to be told.
    pub(crate) fn abandon(&mut self, tunnel: &Tunnel, why: AgentUpdate, now: Timestamp) -> Result<(), Error> {
        self.db.execute("UPDATE tunnels SET token_hash = NULL WHERE id = ?1", [&tunnel.id])?;
        self.close_instance(tunnel, now)?;
        self.file(&tunnel.seat, why, now)?;
        self.file(&tunnel.seat, AgentUpdate::Ended, now)
    }

    /// The agents that the last hub ran went with it. The others may come back.
    pub(crate) fn reopen_tunnels(&mut self, now: Timestamp) -> Result<(), Error> {
        for tunnel in select(self.db, "token_hash IS NOT NULL", [])? {
            match (&tunnel.launch, agents::session(self.db, &tunnel.seat)?.link) {
                (Launch::User, Link::Live) => {
                    self.change_session(&tunnel.seat, now, |session| session.link = Link::Lost)?
                }
                (Launch::User, _) | (_, Link::Ended) => {}
                _ => self.abandon(
                    &tunnel,
                    AgentUpdate::Notice(
                        "The agent ended with the hub. Send a message to resume it.".to_owned(),
                    ),
                    now,
                )?,
            }
        }
        self.db.execute("UPDATE tunnels SET socket = NULL", [])?;
        Ok(())
    }

    /// Ends all that was the last process's. Prompts are kept for the next; an answer never is.
    fn close_instance(&mut self, tunnel: &Tunnel, now: Timestamp) -> Result<(), Error> {
        if agents::agent(self.db, &tunnel.seat)?.is_some_and(|agent| agent.is_in_turn()) {
            self.file(&tunnel.seat, AgentUpdate::Turn(TurnEvent::Interrupted), now)?;
        }
        self.db.execute("DELETE FROM orders WHERE tunnel = ?1 AND message_seq IS NULL", [&tunnel.id])?;
        self.db.execute(
            "UPDATE tunnels SET instance = NULL, socket = NULL, last_report = 0 WHERE id = ?1",
            [&tunnel.id],
        )?;
        Ok(())
    }

    fn take_order(&mut self, tunnel: &Tunnel, number: u64, now: Timestamp) -> rusqlite::Result<()> {
        let sql = "DELETE FROM orders WHERE tunnel = ?1 AND number = ?2 RETURNING message_seq";
        let seq: Option<Option<u64>> = self
            .db
            .query_row(sql, params![tunnel.id, number.min(super::records::NO_LIMIT)], |row| row.get(0))
            .optional()?;
        let Some(message_seq) = seq.flatten() else { return Ok(()) };
        let AgentRef { room, agent } = tunnel.seat.clone();
        self.append(
            room,
            &Record::Taken(Taken {
                seq: self.stamp(room, false, now)?.seq,
                message_seq,
                agent,
                created_at: now,
            }),
            None,
        )?;
        self.change_session(&tunnel.seat, now, |session| session.taken_seq = message_seq)
    }
}
