//! Why a request is refused, and how that is said over HTTP.

use std::sync::Arc;
use std::time::Duration;

use autopilot_protocol::access::Role;
use autopilot_protocol::room::{BODY_LIMIT, Invalid};
use axum::Json;
use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::response::{IntoResponse, Response};
use serde_json::json;

/// The texts that a Rooms worker also has are its own, since scripts match on them.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("body is larger than {} MiB", BODY_LIMIT >> 20)]
    TooLarge,
    #[error("Missing API key")]
    MissingKey,
    #[error("Invalid API key")]
    InvalidKey,
    #[error("{}", match .0 { Role::Operator => "This needs an operator's key.", _ => "This key can only read." })]
    NeedsRole(Role),
    #[error("Only an operator of this hub's own user may reach its machine and its GitHub account.")]
    NotTheHost,
    #[error("This hub does not answer to that {0}. To reach it by another name, start it with --public-url.")]
    Foreign(&'static str),
    #[error("{0} not found")]
    NotFound(&'static str),
    #[error("{0}")]
    Conflict(&'static str),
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
    #[error("The hub cannot use its database ({0}). Check the disk's free space and the data folder.")]
    Storage(Arc<rusqlite::Error>),
    #[error("The hub {0}.")]
    Home(String),
    #[error("The hub hit a bug, and stored nothing of this. Its terminal has the details.")]
    Bug,
    #[error("The hub is shutting down.")]
    Stopped,
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Storage(Arc::new(error))
    }
}

impl From<crate::data_dir::DataDirError> for Error {
    fn from(error: crate::data_dir::DataDirError) -> Self {
        Self::Home(error.to_string())
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match self {
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::MissingKey | Self::InvalidKey => StatusCode::UNAUTHORIZED,
            Self::NeedsRole(_) | Self::NotTheHost | Self::Foreign(_) => StatusCode::FORBIDDEN,
            Self::NotFound(_) | Self::DeadLink => StatusCode::NOT_FOUND,
            Self::Conflict(_) => StatusCode::CONFLICT,
            Self::Unavailable(_) => StatusCode::FAILED_DEPENDENCY,
            Self::NeedsUpgrade => StatusCode::UPGRADE_REQUIRED,
            Self::RateLimited(_) => StatusCode::TOO_MANY_REQUESTS,
            Self::Upstream(_) => StatusCode::BAD_GATEWAY,
            Self::Storage(_) | Self::Home(_) | Self::Bug => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Stopped => StatusCode::SERVICE_UNAVAILABLE,
        };
        let mut response = (status, Json(json!({"error": self.to_string()}))).into_response();
        if let Self::RateLimited(wait) = self {
            response.headers_mut().insert(RETRY_AFTER, (wait.as_secs() + 1).into());
        }
        response
    }
}
