//! From a new process to an open session.

use std::path::Path;
use std::time::Duration;

use autopilot_agents::schema::{
    self, AgentCapabilities, InitializeResponse, RpcError, SessionResponse, method,
};
use serde_json::json;

use super::config::AgentConfig;
use super::rpc::Connection;

const PROTOCOL_VERSION: u64 = 1;
/// Enough for `npx` to fetch an agent first.
const TIMEOUT: Duration = Duration::from_secs(120);

pub(super) struct Opened {
    pub session_id: String,
    pub history: History,
}

/// What a session has of an earlier conversation.
#[derive(PartialEq)]
pub(super) enum History {
    None,
    Resumed,
    /// It could not be resumed, so this is a copy.
    Forked,
    /// It could not be resumed, for this cause.
    Lost(String),
}

pub(super) async fn initialize(agent: Connection) -> Result<InitializeResponse, RpcError> {
    let params = json!({
        "protocolVersion": PROTOCOL_VERSION,
        "clientCapabilities": {
            "fs": {"readTextFile": false, "writeTextFile": false},
            "terminal": false,
            "auth": {"terminal": false},
            "elicitation": {"form": {}},
        },
        "clientInfo": {"name": "autopilot", "version": env!("CARGO_PKG_VERSION")},
    });
    let response: InitializeResponse =
        schema::read(&in_time(agent.request(method::INITIALIZE, &params)).await?);
    match response.protocol_version {
        Some(PROTOCOL_VERSION) => Ok(response),
        Some(other) => {
            Err(RpcError::new(format!("it speaks version {other} of ACP, not {PROTOCOL_VERSION}")))
        }
        None => Err(RpcError::new("it names no version of ACP")),
    }
}

/// Resumes the session `earlier` if it can, or a copy of it, and else opens a new one.
pub(super) async fn open(
    agent: Connection,
    config: AgentConfig,
    capabilities: AgentCapabilities,
    earlier: Option<String>,
) -> Result<Opened, RpcError> {
    let mut history = History::None;
    if let Some(session_id) = earlier {
        match resume(&agent, &config, &capabilities, &session_id).await {
            Ok(()) => return Ok(Opened { session_id, history: History::Resumed }),
            Err(error) if error.needs_sign_in() => return Err(error),
            Err(error) => history = History::Lost(error.cause()),
        }
        // An agent may refuse a session that is still open in a terminal.
        if let Some(session_id) = fork(&agent, &config, &capabilities, &session_id).await {
            return Ok(Opened { session_id, history: History::Forked });
        }
    }
    let params = json!({"cwd": text(&config.folder), "mcpServers": []});
    let response: SessionResponse =
        schema::read(&in_time(agent.request(method::NEW_SESSION, &params)).await?);
    let session_id = response.session_id.ok_or_else(|| RpcError::new("its response has no session id"))?;
    Ok(Opened { session_id, history })
}

async fn resume(
    agent: &Connection,
    config: &AgentConfig,
    capabilities: &AgentCapabilities,
    id: &str,
) -> Result<(), RpcError> {
    // Loading repeats the whole conversation, and resuming does not.
    let method = match (capabilities.load_session, capabilities.session_capabilities.resume.is_some()) {
        (true, can_resume) if config.reports_history || !can_resume => method::LOAD_SESSION,
        (_, true) => method::RESUME_SESSION,
        (_, false) => return Err(RpcError::new("it does not resume sessions")),
    };
    let params = json!({"sessionId": id, "cwd": text(&config.folder), "mcpServers": []});
    in_time(agent.request(method, &params)).await.map(drop)
}

async fn fork(
    agent: &Connection,
    config: &AgentConfig,
    capabilities: &AgentCapabilities,
    id: &str,
) -> Option<String> {
    capabilities.session_capabilities.fork.as_ref()?;
    let params = json!({"sessionId": id, "cwd": text(&config.folder), "mcpServers": []});
    let response: SessionResponse =
        schema::read(&in_time(agent.request(method::FORK_SESSION, &params)).await.ok()?);
    response.session_id
}

pub(super) async fn in_time<T>(response: impl Future<Output = Result<T, RpcError>>) -> Result<T, RpcError> {
    let late = || RpcError::new("it did not answer for two minutes, so it may not speak ACP");
    tokio::time::timeout(TIMEOUT, response).await.unwrap_or_else(|_| Err(late()))
}

pub(super) fn text(folder: &Path) -> String {
    folder.to_string_lossy().into_owned()
}
