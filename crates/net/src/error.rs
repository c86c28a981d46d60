//! What can go wrong, each as a sentence with a remedy.

use std::time::Duration;

use autopilot_protocol::api_error::{ApiError, ErrorKind};
use autopilot_protocol::client::Connection;
use autopilot_text::plain::{first_characters, plain};
use serde_json::Value;

/// A failed request.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The address is no HTTP address.
    #[error("{0:?} is not an http or https address. Give one such as https://worker.example.com.")]
    BadAddress(String),
    /// The key could not travel in a header.
    #[error("The key has characters that no key has. Copy it again.")]
    BadKey,
    /// There was no answer.
    #[error("Cannot reach {host} ({cause}). Check that it is running, and the network.")]
    Unreachable {
        host: String,
        /// What happened instead.
        cause: String,
    },
    /// The key is missing, wrong or revoked.
    #[error(
        "The key was refused. Check it under Connections, in --key or in AUTOPILOT_KEY, or open a new \
         sign-in link."
    )]
    Unauthorized,
    /// An Autopilot worker's cookie is missing or expired.
    #[error(
        "You are not signed in to the worker. Sign in to it in a browser, and give the value of its \
         oa_session cookie under Connections or as --key."
    )]
    SignedOut,
    /// A Supervisor's token is wrong, or past its 30 minutes.
    #[error("The Supervisor's token is wrong or has expired. Give a new one under Connections, or as --key.")]
    TokenExpired,
    #[error("The backend's rate limit was reached. Try again in a minute.")]
    RateLimited {
        /// How long the server asked to wait.
        retry_after: Option<Duration>,
    },
    /// Any other refusal, in the server's words.
    #[error("{message}")]
    Refused { status: u16, message: String },
    /// A hub has kept the request for later, and says why. Sending it again does no harm, and tells its outcome.
    #[error("{0}")]
    Held(String),
    /// The answer was not what the route gives.
    #[error("{0} answered with something unexpected. Check that the address is a hub's or a worker's.")]
    Malformed(String),
}

impl Error {
    /// Whether trying again unchanged may work.
    pub fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::Unreachable { .. }
                | Self::Held(_)
                | Self::RateLimited { .. }
                | Self::Refused { status: 408 | 500.., .. }
        )
    }

    /// Whether the route or the thing does not exist.
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Refused { status: 404, .. })
    }

    /// What a failure means for a connection.
    pub(crate) fn to_connection(&self) -> Connection {
        if self.is_transient() {
            Connection::Reconnecting(self.into())
        } else {
            Connection::Closed(self.into())
        }
    }

    /// An error body may be JSON of several shapes, plain text, or a proxy's HTML.
    pub(crate) fn refusal(status: u16, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let invalid = invalid_field(&json);
        let said = [&json["error"], &json["error"]["message"], &json["detail"], &json["message"]]
            .into_iter()
            .find_map(Value::as_str);
        let message = match invalid
            .as_deref()
            .or(said)
            .or((!body.trim_start().starts_with('<')).then_some(body))
            .map(str::trim)
        {
            Some(said) if !said.is_empty() => plain(first_characters(said, 400)).into_owned(),
            _ if (300..400).contains(&status) => {
                "The server redirects elsewhere. Give the address that it leads to.".to_owned()
            }
            _ => format!(
                "The server, or a proxy before it, answered with an error page (status {status}). Check \
                 that it is running."
            ),
        };
        Self::Refused { status, message }
    }
}

impl From<&Error> for ApiError {
    fn from(error: &Error) -> Self {
        let kind = match error {
            Error::BadAddress(_) | Error::BadKey => ErrorKind::InvalidInput,
            Error::Unreachable { .. } => ErrorKind::Unreachable,
            Error::Unauthorized | Error::SignedOut | Error::TokenExpired => ErrorKind::Unauthorized,
            Error::RateLimited { .. } => ErrorKind::RateLimited,
            Error::Refused { status: 404, .. } => ErrorKind::NotFound,
            Error::Refused { .. } => ErrorKind::Refused,
            Error::Held(_) => ErrorKind::Held,
            Error::Malformed(_) => ErrorKind::Malformed,
        };
        Self::new(kind, error.to_string())
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        Self::from(&error)
    }
}

/// The first complaint of a validator: a Supervisor's list, or a Rooms worker's list inside a string.
fn invalid_field(body: &Value) -> Option<String> {
    let inner = body["error"]["message"].as_str().and_then(|list| serde_json::from_str::<Value>(list).ok());
    let (complaint, path) = match &inner {
        Some(list) => (&list[0]["message"], &list[0]["path"]),
        None => (&body["detail"][0]["msg"], &body["detail"][0]["loc"]),
    };
    let field =
        path.as_array().and_then(|path| path.iter().rev().find_map(Value::as_str)).unwrap_or("request");
    Some(format!("The server did not take the {field}: {}", complaint.as_str()?))
}

/// The innermost cause of `error`, which unlike the outer ones names no URL, and so no token.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    if cfg!(target_arch = "wasm32") {
        // A browser tells scripts nothing about why a request failed.
        return "no answer".to_owned();
    }
    let innermost =
        std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string();
    innermost.split(" (os error").next().unwrap_or_default().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::Error;

    #[test]
    fn a_validators_complaint_is_given_in_words() {
        for body in [
            r#"{"detail": [{"loc": ["body", "sender"], "msg": "Too small"}]}"#,
            r#"{"error": {"name": "ZodError", "message": "[{\"path\": [\"sender\"], \"message\": \"Too small\"}]"}}"#,
        ] {
            assert_eq!(
                Error::refusal(400, body).to_string(),
                "The server did not take the sender: Too small"
            );
        }
    }
}
