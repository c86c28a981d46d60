//! Where a task's agent runs.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// On the wire it is its name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String", into = "String")]
pub enum Place {
    /// On the hub's machine, with all that its user can do.
    #[default]
    Local,
    Sandbox,
    /// On the least busy runner that has the repository and the agents.
    AnyRunner,
    /// Under the wrapper that the settings call so, or on the runner of this name.
    Named(String),
}

impl Place {
    pub fn is_local(&self) -> bool {
        *self == Self::Local
    }
}

impl From<String> for Place {
    fn from(name: String) -> Self {
        match name.as_str() {
            "local" => Self::Local,
            "sandbox" => Self::Sandbox,
            "any" => Self::AnyRunner,
            _ => Self::Named(name),
        }
    }
}

impl From<Place> for String {
    fn from(place: Place) -> Self {
        place.to_string()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Local => "local",
            Self::Sandbox => "sandbox",
            Self::AnyRunner => "any",
            Self::Named(name) => name,
        })
    }
}
