//! What opening a socket has in common on every platform.

use url::Url;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// A browser does not tell this from any other failure.
    #[error("it answered {0}")]
    Refused(reqwest::StatusCode),
    #[error("{0}")]
    Unreachable(String),
}

pub(super) fn socket_address(url: &Url) -> String {
    let scheme = if is_encrypted(url) { "wss" } else { "ws" };
    format!("{scheme}{}", &url[url::Position::AfterScheme..])
}

pub(super) fn is_encrypted(url: &Url) -> bool {
    matches!(url.scheme(), "https" | "wss")
}
