//! A process that runs the sessions of all of a program's terminals, which then only show them.

use std::path::{Path, PathBuf};

use serde_json::Value;

/// It takes JSON-RPC over a WebSocket, at a Unix socket.
pub trait Daemon: Sync {
    /// What it is called, to follow the words "It runs in".
    fn name(&self) -> &'static str;

    /// Where it listens, if it runs the session with this transcript.
    fn socket(&self, transcript: &Path) -> Option<PathBuf>;

    /// The first call on a connection.
    fn greeting(&self) -> Call;

    /// The method of the notification that follows the greeting's answer.
    fn acknowledgement(&self) -> &'static str;

    /// The call whose result [`Self::turn_under_way`] reads.
    fn latest_turn(&self, session: &str) -> Call;

    /// The id of the turn in `result`, unless that has ended.
    fn turn_under_way<'a>(&self, result: &'a Value) -> Option<&'a str>;

    fn start_turn(&self, session: &str, text: &str) -> Call;

    fn stop_turn(&self, session: &str, turn: &str) -> Call;
}

#[derive(Debug)]
pub struct Call {
    pub method: &'static str,
    pub params: Value,
}
