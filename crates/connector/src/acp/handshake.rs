//! From a new process to a session that asks before it acts.

use std::time::Duration;

use autopilot_agents::acp::sign_in_remedy;
use autopilot_agents::schema::{
    self, AgentCapabilities, InitializeResponse, RpcError, SessionResponse, method,
};
use serde_json::{Value, json};

use super::config::AgentConfig;
use super::rpc::Connection;
use crate::permission_ceiling::asking_mode;

const PROTOCOL_VERSION: u64 = 1;
/// Enough for `npx` to fetch an agent first.
const TIMEOUT: Duration = Duration::from_secs(120);

/// A session that is ready for prompts.
pub(super) struct Session {
    pub id: String,
    /// The mode that it was put in.
    pub asking_mode: Option<String>,
    /// Whether it takes words in the middle of a turn.
    pub can_steer: bool,
    /// What the user should know about how it was opened.
    pub notices: Vec<&'static str>,
}

/// Resumes the session `earlier` if it can, and else opens a new one. An error is a sentence with the remedy.
pub(super) async fn open(
    agent: Connection,
    config: AgentConfig,
    earlier: Option<String>,
) -> Result<Session, String> {
    match tokio::time::timeout(TIMEOUT, negotiate(&agent, &config.folder.to_string_lossy(), earlier)).await {
        Ok(Ok(session)) => Ok(session),
        Ok(Err(error)) if error.code == Some(RpcError::AUTH_REQUIRED) => Err(sign_in_remedy()),
        Ok(Err(error)) => {
            let cause = error.message.as_deref().unwrap_or("no reason was given");
            let details = error.data.map(|data| format!(" ({data})")).unwrap_or_default();
            Err(format!(
                "The agent did not open a session: {cause}{details}. Run it in a terminal to see why."
            ))
        }
        Err(_) => Err(format!(
            "{} did not answer for two minutes. Check that this command speaks ACP.",
            config.command
        )),
    }
}

async fn negotiate(agent: &Connection, folder: &str, earlier: Option<String>) -> Result<Session, RpcError> {
    let initialized = initialize(agent).await?;
    let mut notices = Vec::new();
    let mut resumed = None;
    if let Some(id) = earlier {
        resumed = resume(agent, &initialized.agent_capabilities, id, folder).await;
        notices.push(match resumed {
            Some(_) => "Resumed.",
            None => "The agent could not resume the conversation, so it starts without it.",
        });
    }
    let SessionResponse { session_id, modes } = match resumed {
        Some(resumed) => resumed,
        None => schema::read(
            &agent.request(method::NEW_SESSION, &json!({"cwd": folder, "mcpServers": []})).await?,
        ),
    };
    let id = session_id.ok_or_else(|| protocol_error("its response has no session id".to_owned()))?;

    let asking_mode = asking_mode(&modes.available_modes.unwrap_or_default()).map(str::to_owned);
    match &asking_mode {
        Some(mode) => _ = agent.request(method::SET_MODE, &json!({"sessionId": id, "modeId": mode})).await?,
        None => notices.push("This agent names no mode that asks, so its own settings decide when it does."),
    }
    Ok(Session { id, asking_mode, can_steer: initialized.meta.steering.supported, notices })
}

async fn initialize(agent: &Connection) -> Result<InitializeResponse, RpcError> {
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
    let response: InitializeResponse = schema::read(&agent.request(method::INITIALIZE, &params).await?);
    match response.protocol_version {
        Some(PROTOCOL_VERSION) => Ok(response),
        Some(other) => {
            Err(protocol_error(format!("it speaks version {other} of ACP, not {PROTOCOL_VERSION}")))
        }
        None => Err(protocol_error("it names no version of ACP".to_owned())),
    }
}

async fn resume(
    agent: &Connection,
    capabilities: &AgentCapabilities,
    id: String,
    folder: &str,
) -> Option<SessionResponse> {
    let (method, params) = if capabilities.session_capabilities.resume.is_some() {
        (method::RESUME_SESSION, json!({"sessionId": id, "cwd": folder}))
    } else if capabilities.load_session {
        (method::LOAD_SESSION, json!({"sessionId": id, "cwd": folder, "mcpServers": []}))
    } else {
        return None;
    };
    let response: Value = agent.request(method, &params).await.ok()?;
    Some(SessionResponse { session_id: Some(id), ..schema::read(&response) })
}

fn protocol_error(message: String) -> RpcError {
    RpcError { message: Some(message), ..RpcError::default() }
}
