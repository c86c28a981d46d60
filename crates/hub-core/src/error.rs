//! Why a request is refused.

use std::time::Duration;

use autopilot_protocol::access::Role;
use autopilot_protocol::room::{BODY_LIMIT, Invalid};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The texts that a Rooms worker also has are its own, since scripts match on them.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("body is larger than {} MiB", BODY_LIMIT >> 20)]
    TooLarge,
    #[error("Missing API key")]
    MissingKey,
    #[error("Invalid API key")]
    InvalidKey,
    #[error("{}", role_needed(*.0))]
    NeedsRole(Role),
    #[error("Only an operator of this hub's own user may reach its machine and its GitHub account.")]
    NotTheHost,
    #[error(
        "The hub runs or watches the agent {0:?}, so an agent's key cannot report for it. Use another name."
    )]
    ReservedName(String),
    #[error("This hub does not answer to that {0}. To reach it by another name, start it with --public-url.")]
    Foreign(&'static str),
    /// A room's publisher does not allow it. The text says whom they do.
    #[error("{0}")]
    Forbidden(String),
    #[error("{0} not found")]
    NotFound(&'static str),
    #[error("{0}")]
    Conflict(&'static str),
    /// Something that the request names cannot be used. The text has the cause and the remedy.
    #[error("{0}")]
    Unusable(String),
    /// A conflict with files or with a repository. The text has the cause and the remedy.
    #[error("{0}")]
    Obstructed(String),
    #[error("{0}")]
    Unavailable(String),
    #[error("Invalid or expired link")]
    DeadLink,
    #[error("expected a WebSocket upgrade")]
    NeedsUpgrade,
    #[error("rate limit exceeded")]
    RateLimited(Duration),
    #[error("{0}")]
    Upstream(String),
    /// Another part of a team hub, or a room's publisher, has refused, in these words.
    #[error("{message}")]
    Relayed { status: u16, message: String },
    #[error("The hub cannot use its database ({0}). Check the disk's free space and the data folder.")]
    Storage(String),
    /// The text completes a sentence that starts with "The hub".
    #[error("The hub {0}.")]
    DataDir(String),
    #[error("The hub hit a bug, and stored nothing of this. Its terminal, or else hub.log, has the details.")]
    Bug,
    #[error("The hub is shutting down.")]
    Stopped,
}

impl Error {
    pub const NOT_STEERABLE: Self = Self::NotFound("steerable agent");

    pub const READ_ONLY: Self =
        Self::Conflict("This room is a copy that another hub publishes, so only that hub can do this.");

    /// Kept beside the texts, so that every kind of hub refuses alike.
    pub fn http_status(&self) -> u16 {
        match self {
            Self::Invalid(_) | Self::Unusable(_) => 400,
            Self::MissingKey | Self::InvalidKey => 401,
            Self::NeedsRole(_)
            | Self::NotTheHost
            | Self::ReservedName(_)
            | Self::Foreign(_)
            | Self::Forbidden(_) => 403,
            Self::NotFound(_) | Self::DeadLink => 404,
            Self::Conflict(_) | Self::Obstructed(_) => 409,
            Self::TooLarge => 413,
            Self::Unavailable(_) => 424,
            Self::NeedsUpgrade => 426,
            Self::RateLimited(_) => 429,
            Self::Storage(_) | Self::DataDir(_) | Self::Bug => 500,
            Self::Upstream(_) => 502,
            Self::Stopped => 503,
            Self::Relayed { status, .. } => *status,
        }
    }
}

fn role_needed(role: Role) -> &'static str {
    match role {
        Role::Operator => "This needs an operator's key.",
        Role::Agent | Role::Viewer => "This key can only read.",
    }
}
