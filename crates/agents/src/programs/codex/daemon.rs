//! Codex's daemon, which the first terminal starts and all share. It speaks the app-server protocol, where a
//! session is a thread.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::remote::home_of;
use crate::remote::{Call, Daemon};

pub(super) struct CodexDaemon;

impl Daemon for CodexDaemon {
    fn name(&self) -> &'static str {
        "Codex's daemon"
    }

    fn socket(&self, transcript: &Path) -> Option<PathBuf> {
        Some(home_of(transcript)?.join("app-server-control/app-server-control.sock"))
    }

    fn greeting(&self) -> Call {
        let client = json!({"name": "autopilot", "version": env!("CARGO_PKG_VERSION")});
        Call { method: "initialize", params: json!({"clientInfo": client}) }
    }

    fn acknowledgement(&self) -> &'static str {
        "initialized"
    }

    fn latest_turn(&self, session: &str) -> Call {
        let params =
            json!({"threadId": session, "limit": 1, "sortDirection": "desc", "itemsView": "notLoaded"});
        Call { method: "thread/turns/list", params }
    }

    fn turn_under_way<'a>(&self, result: &'a Value) -> Option<&'a str> {
        let turn = &result["data"][0];
        turn["id"].as_str().filter(|_| turn["status"] == "inProgress")
    }

    /// With no setting named, the turn has the model, the mode and the permissions that the terminal chose.
    fn start_turn(&self, session: &str, text: &str) -> Call {
        let input = json!([{"type": "text", "text": text}]);
        Call { method: "turn/start", params: json!({"threadId": session, "input": input}) }
    }

    fn stop_turn(&self, session: &str, turn: &str) -> Call {
        Call { method: "turn/interrupt", params: json!({"threadId": session, "turnId": turn}) }
    }
}
