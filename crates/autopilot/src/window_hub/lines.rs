//! What a window and its hub's process say to each other, as one line of JSON each.

use std::ffi::OsString;
use std::io::BufRead;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The only line that the window sends.
#[derive(Serialize, Deserialize)]
pub(super) struct Orders {
    pub data_dir: OsString,
    /// The window's `--url` and `--key`.
    pub url: Option<String>,
    pub key: Option<String>,
    pub port: Option<u16>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Report {
    Started,
    AnotherRuns,
    Failed(String),
    /// The window has let go, and the hub goes on.
    Staying,
}

/// `None` if the other end has gone.
pub(super) fn read<T: DeserializeOwned>(pipe: &mut impl BufRead) -> Option<T> {
    serde_json::from_str(&pipe.lines().next()?.ok()?).ok()
}
