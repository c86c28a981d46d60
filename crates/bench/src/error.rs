//! Failures, which are only ever printed.

/// Anything that keeps a figure from being measured.
pub type Error = Box<dyn std::error::Error + Send + Sync>;
pub(crate) type Result<T> = std::result::Result<T, Error>;
