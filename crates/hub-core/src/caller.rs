//! Who makes a request.

use autopilot_protocol::access::Role;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::ids::Owner;
use crate::sql::{ToSql, Value};

/// All that is stored of a key or a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SecretHash([u8; 32]);

impl SecretHash {
    pub fn of(secret: &str) -> Self {
        Self(Sha256::digest(secret).into())
    }
}

impl ToSql for SecretHash {
    fn to_sql(&self) -> Value<'_> {
        Value::Blob(self.0.as_slice().into())
    }
}

/// What a request's key stands for.
#[derive(Clone, Debug)]
pub struct Caller {
    pub key_id: String,
    pub owner: Owner,
    pub role: Role,
    /// The one room that the key is good for.
    pub only_room: Option<String>,
    /// Lets a long-lived socket check that the key has not been revoked.
    pub secret_hash: SecretHash,
}

impl Caller {
    pub fn require(&self, role: Role) -> Result<()> {
        if self.role >= role { Ok(()) } else { Err(Error::NeedsRole(role)) }
    }

    pub fn require_host(&self) -> Result<()> {
        if self.owner == Owner::HOST && self.role == Role::Operator { Ok(()) } else { Err(Error::NotTheHost) }
    }
}
