//! `tunnels`.

use autopilot_protocol::Timestamp;
use autopilot_protocol::session::Origin;
use serde::{Deserialize, Serialize};

use crate::caller::{Caller, SecretHash};
use crate::error::{Error, Result};
use crate::ids::{AgentRef, TaskNumber};
use crate::sql::{Database, FromRow, Json, Row, Value, params};

/// Who runs a tunnel's connector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "by", rename_all = "snake_case")]
pub enum Launch {
    /// The hub, with the program of this name.
    Hub {
        program: String,
        folder: String,
    },
    User,
    /// The hub, towards a worker's relay.
    Relay {
        url: String,
    },
    /// The hub, playing this member of the sample team.
    Sample {
        member: usize,
        folder: String,
    },
}

impl Launch {
    pub(crate) fn origin(&self) -> Origin {
        match self {
            Self::Hub { .. } | Self::Sample { .. } => Origin::Local,
            Self::User => Origin::Tunnel,
            Self::Relay { .. } => Origin::Worker,
        }
    }

    pub(crate) fn program(&self) -> Option<&str> {
        match self {
            Self::Hub { program, .. } => Some(program),
            Self::Sample { .. } | Self::User | Self::Relay { .. } => None,
        }
    }

    /// Where the agent works, if that is on the hub's machine.
    pub fn folder(&self) -> Option<&str> {
        match self {
            Self::Hub { folder, .. } | Self::Sample { folder, .. } => Some(folder),
            Self::User | Self::Relay { .. } => None,
        }
    }
}

/// The process at a tunnel's far end.
#[derive(Clone, Debug)]
pub struct Connector {
    pub instance: String,
    /// Whether it takes prompts one at a time, each when its agent is idle.
    pub is_paced: bool,
}

#[derive(Clone, Debug)]
pub struct Tunnel {
    pub id: String,
    pub agent: AgentRef,
    pub room_id: String,
    pub repository: String,
    pub launch: Launch,
    pub created_at: Timestamp,
    /// Whether a connector's socket is open.
    pub is_attached: bool,
    /// The connector's process.
    pub(crate) instance: Option<String>,
    /// The agent's own id for the conversation.
    pub(crate) conversation: Option<String>,
    /// As in [`Connector`].
    pub(crate) is_paced: bool,
}

impl FromRow for Tunnel {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            agent: AgentRef::from_row(row)?,
            id: row.get(2)?,
            room_id: row.get(3)?,
            repository: row.get(4)?,
            launch: row.get::<Json<_>>(5)?.0,
            created_at: row.get(6)?,
            is_attached: row.get(7)?,
            instance: row.get(8)?,
            conversation: row.get(9)?,
            is_paced: row.get(10)?,
        })
    }
}

fn select(db: &dyn Database, condition: &str, parameters: &[Value]) -> Result<Vec<Tunnel>> {
    let sql = format!(
        "SELECT room, agent, tunnels.id, rooms.id, repository, launch, tunnels.created_at,
             socket IS NOT NULL, instance, conversation, is_paced
         FROM tunnels JOIN rooms ON rooms.number = room WHERE {condition}"
    );
    db.all(&sql, parameters)
}

pub(crate) fn get(db: &dyn Database, id: &str) -> Result<Tunnel> {
    select(db, "tunnels.id = ?1", params![id])?.pop().ok_or(Error::NotFound("tunnel"))
}

pub(crate) fn of_agent(db: &dyn Database, agent: &AgentRef) -> Result<Option<Tunnel>> {
    Ok(select(db, "room = ?1 AND agent = ?2", params![agent.room, agent.name])?.pop())
}

pub fn find(db: &dyn Database, caller: &Caller, id: &str) -> Result<Tunnel> {
    let condition = "tunnels.id = ?1 AND owner = ?2 AND rooms.id = coalesce(?3, rooms.id)";
    let mut found = select(db, condition, params![id, caller.owner, caller.only_room])?;
    found.pop().ok_or(Error::NotFound("tunnel"))
}

/// A token opens its own tunnel and nothing else, for as long as the key that asked for it is valid.
pub fn authenticate(db: &dyn Database, id: &str, token: &str) -> Result<Tunnel> {
    let condition = "tunnels.id = ?1 AND token_hash = ?2 AND made_by IS NOT NULL";
    select(db, condition, params![id, SecretHash::of(token)])?.pop().ok_or(Error::InvalidKey)
}

pub(crate) fn with_token(db: &dyn Database) -> Result<Vec<Tunnel>> {
    select(db, "token_hash IS NOT NULL", &[])
}

pub(crate) fn ids_of_conversation(db: &dyn Database, conversation: &str) -> Result<Vec<String>> {
    db.all("SELECT id FROM tunnels WHERE conversation = ?1", params![conversation])
}

pub(crate) fn insert(
    db: &dyn Database,
    id: &str,
    agent: &AgentRef,
    launch: &Launch,
    now: Timestamp,
) -> Result<()> {
    db.execute(
        "INSERT INTO tunnels (id, room, agent, launch, created_at, is_paced) VALUES (?1, ?2, ?3, ?4, ?5, 1)",
        params![id, agent.room, agent.name, Json(launch), now],
    )
}

pub(crate) fn set_token(db: &dyn Database, id: &str, token: SecretHash, made_by: &str) -> Result<()> {
    db.execute("UPDATE tunnels SET token_hash = ?2, made_by = ?3 WHERE id = ?1", params![id, token, made_by])
}

pub(crate) fn clear_token(db: &dyn Database, id: &str) -> Result<()> {
    db.execute("UPDATE tunnels SET token_hash = NULL WHERE id = ?1", params![id])
}

pub(crate) fn set_conversation(db: &dyn Database, id: &str, conversation: &str) -> Result<()> {
    db.execute("UPDATE tunnels SET conversation = ?2 WHERE id = ?1", params![id, conversation])
}

pub(crate) fn set_socket(db: &dyn Database, id: &str, connector: &Connector, socket: &str) -> Result<()> {
    let sql = "UPDATE tunnels SET instance = ?2, is_paced = ?3, socket = ?4 WHERE id = ?1";
    db.execute(sql, params![id, connector.instance, connector.is_paced, socket])
}

/// Returns whether `socket` was the tunnel's.
pub(crate) fn clear_socket(db: &dyn Database, id: &str, socket: &str) -> Result<bool> {
    db.exists(
        "UPDATE tunnels SET socket = NULL WHERE id = ?1 AND socket = ?2 RETURNING 1",
        params![id, socket],
    )
}

/// Each attached tunnel's id, with its socket.
pub(crate) fn sockets(db: &dyn Database) -> Result<Vec<(String, String)>> {
    db.all("SELECT id, socket FROM tunnels WHERE socket IS NOT NULL", &[])
}

pub(crate) fn clear_all_sockets(db: &dyn Database) -> Result<()> {
    db.execute("UPDATE tunnels SET socket = NULL", &[])
}

pub(crate) fn clear_instance(db: &dyn Database, id: &str) -> Result<()> {
    db.execute(
        "UPDATE tunnels SET instance = NULL, socket = NULL, last_report = 0 WHERE id = ?1",
        params![id],
    )
}

/// The number of the last update that is stored, if `socket` is still the tunnel's.
pub(crate) fn last_update(db: &dyn Database, id: &str, socket: &str) -> Result<Option<u64>> {
    db.optional("SELECT last_report FROM tunnels WHERE id = ?1 AND socket = ?2", params![id, socket])
}

pub(crate) fn set_last_update(db: &dyn Database, id: &str, number: u64) -> Result<()> {
    db.execute("UPDATE tunnels SET last_report = ?2 WHERE id = ?1 AND last_report != ?2", params![id, number])
}

/// The agent, the program and the conversation of a task that the hub runs itself, or did.
pub fn local_conversation(db: &dyn Database, task: TaskNumber) -> Result<Option<(AgentRef, String, String)>> {
    let sql = "SELECT tunnels.id, tunnels.conversation FROM tasks CROSS JOIN tunnels USING (room, agent)
               WHERE number = ?1 AND tunnels.conversation IS NOT NULL";
    let Some((id, conversation)) = db.optional::<(String, String)>(sql, params![task])? else {
        return Ok(None);
    };
    let Tunnel { agent, launch, .. } = get(db, &id)?;
    let Launch::Hub { program, .. } = launch else { return Ok(None) };
    Ok(Some((agent, program, conversation)))
}
