//! A failed request, as the client's state sees it.

use std::fmt;

/// What went wrong, for code to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    /// There was no answer.
    Unreachable,
    /// The key is missing, wrong, expired or revoked.
    Unauthorized,
    /// A team hub keeps the request until the room's publisher is back.
    Held,
    RateLimited,
    NotFound,
    /// The backend understood the request and would not or could not do it.
    Refused,
    /// The answer, or a file, is not in the expected form.
    Malformed,
    /// What the user gave could not be sent at all.
    InvalidInput,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ApiError {
    pub kind: ErrorKind,
    /// For the user: the cause and the remedy.
    pub message: String,
}

impl ApiError {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for ApiError {}

pub type ApiResult<T> = Result<T, ApiError>;
