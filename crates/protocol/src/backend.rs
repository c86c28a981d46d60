//! Backends besides the user's own hub.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What kind of server a backend is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// This program's own hub.
    Hub,
    /// Rooms on Cloudflare, in either version.
    RoomsWorker,
    /// One conversation, over server-sent events.
    Supervisor,
    /// Explores GitHub. It takes its key as a cookie.
    AutopilotWorker,
}

impl Kind {
    /// The kind in words.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Hub => "hub",
            Self::RoomsWorker => "Rooms worker",
            Self::Supervisor => "Supervisor",
            Self::AutopilotWorker => "Autopilot worker",
        }
    }
}

/// A connection, as `GET /api/connections` lists it. Its key is never listed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Backend {
    /// Names it in routes and in its rooms' ids. It holds no slash.
    pub id: String,
    /// What the user calls it.
    pub name: String,
    /// Its host and port.
    pub host: String,
    /// Its kind, unless it has never answered.
    pub kind: Option<Kind>,
}

/// The body of `POST /api/connections`.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NewBackend {
    /// What to call it. By default, its host.
    pub name: String,
    /// Its address. One that is known already is given the new name and key.
    pub url: String,
    /// Its key, token or cookie value. For a known address, empty keeps the old one.
    pub key: String,
}

impl std::fmt::Debug for NewBackend {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("NewBackend")
            .field("name", &self.name)
            .field("url", &self.url)
            .finish_non_exhaustive()
    }
}

/// The id of the connection that `--url` names.
pub fn url_backend_id(host: &str) -> String {
    format!("url-{host}")
}
