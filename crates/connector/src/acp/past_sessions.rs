//! Asks an agent, in a process of its own, which sessions it has kept.

use std::path::Path;

use autopilot_agents::schema::{self, RpcError, SessionInfo, SessionList, method};
use autopilot_protocol::arguments::shorten;
use autopilot_protocol::menus::PastSession;
use autopilot_text::redact::redact;
use serde_json::json;

use super::handshake;
use super::rpc::{Connection, Event};
use crate::process::{CommandLine, Process, Surroundings};

const LISTED: usize = 100;
/// An agent may filter each page by folder, and so give many that are empty.
const PAGE_LIMIT: usize = 50;

/// The latest sessions of `folder`. An error is a sentence.
pub async fn past_sessions(command: &CommandLine, folder: &Path) -> Result<Vec<PastSession>, String> {
    let (process, input, output) = Process::start(command, folder, &Surroundings::default()).await?;
    let (agent, mut events, transport) = Connection::new(input, output);
    let closed = async { while !matches!(events.recv().await, Some(Event::Closed(_)) | None) {} };
    tokio::select! {
        biased;
        sessions = list(agent, folder) => {
            sessions.map_err(|error| format!("Its sessions cannot be listed: {}.", error.cause()))
        }
        () = closed => Err(process.describe_exit().await),
        never = transport => match never {},
    }
}

async fn list(agent: Connection, folder: &Path) -> Result<Vec<PastSession>, RpcError> {
    if handshake::initialize(agent.clone()).await?.agent_capabilities.session_capabilities.list.is_none() {
        return Err(RpcError::new("this agent does not offer a list"));
    }
    let mut sessions = Vec::new();
    let mut params = json!({"cwd": handshake::text(folder)});
    for _ in 0..PAGE_LIMIT {
        let page: SessionList =
            schema::read(&handshake::in_time(agent.request(method::LIST_SESSIONS, &params)).await?);
        sessions.extend(page.sessions.0.into_iter().filter_map(past_session));
        let Some(cursor) = page.next_cursor.filter(|_| sessions.len() < LISTED) else { break };
        params["cursor"] = cursor.into();
    }
    sessions.sort_by_key(|session| std::cmp::Reverse(session.changed_at));
    sessions.truncate(LISTED);
    Ok(sessions)
}

fn past_session(info: SessionInfo) -> Option<PastSession> {
    Some(PastSession {
        id: info.session_id?,
        title: info.title.map(|title| shorten(&redact(&title))).filter(|title| !title.is_empty()),
        changed_at: info.updated_at.and_then(|at| at.parse().ok()),
    })
}
