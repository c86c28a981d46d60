//! Who makes a request.

use autopilot_protocol::access::{Member, Role};
use autopilot_protocol::publish::{Need, Publisher};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::ids::Owner;
use crate::sql::{ToSql, Value};

/// All that is stored of a key or a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SecretHash([u8; 32]);

impl SecretHash {
    pub fn of(secret: &str) -> Self {
        Self(Sha256::digest(secret).into())
    }

    pub fn to_hex(self) -> String {
        hex::encode(self.0)
    }
}

impl ToSql for SecretHash {
    fn to_sql(&self) -> Value<'_> {
        Value::Blob(self.0.as_slice().into())
    }
}

/// What a request's key stands for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Caller {
    pub key_id: String,
    pub owner: Owner,
    pub role: Role,
    /// The one room that the key is good for.
    pub only_room: Option<String>,
    /// Lets a long-lived socket check that the key has not been revoked.
    pub secret_hash: SecretHash,
    /// Who a team hub says this is. Their messages and answers bear that name, whatever they write.
    pub member: Option<Member>,
}

impl Caller {
    /// The `only_room` of a runner's key, which reads nothing.
    pub const NO_ROOM: &str = "";

    pub fn is_runner(&self) -> bool {
        self.only_room.as_deref() == Some(Self::NO_ROOM)
    }

    pub fn require(&self, role: Role) -> Result<()> {
        if self.role >= role { Ok(()) } else { Err(Error::NeedsRole(role)) }
    }

    /// Whether the key reaches the room of `owner` that has this id.
    pub fn reaches(&self, owner: Owner, room_id: &str) -> bool {
        self.owner == owner && self.only_room.as_ref().is_none_or(|only| only == room_id)
    }

    /// The same caller, as the owner of their own devices.
    pub fn as_person(&self) -> Self {
        Self { owner: self.owner.of_devices(self.member.as_ref()), ..self.clone() }
    }

    /// Fails unless the caller's role and a room's publisher both allow what a request needs.
    pub fn require_of(&self, publisher: &Publisher, need: Need) -> Result<()> {
        if need != Need::Watch {
            self.require(Role::Operator)?;
        }
        need.refusal(publisher, self.member.as_ref()).map_or(Ok(()), |refusal| Err(Error::Forbidden(refusal)))
    }

    pub fn require_host(&self) -> Result<()> {
        if self.owner == Owner::HOST && self.role == Role::Operator && self.only_room.is_none() {
            Ok(())
        } else {
            Err(Error::NotTheHost)
        }
    }
}
