//! From a new process to a session that asks before it acts.

use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    ClientCapabilities, ElicitationCapabilities, ElicitationFormCapabilities, Implementation,
    InitializeRequest, LoadSessionRequest, NewSessionRequest, ResumeSessionRequest, SessionId,
    SessionModeState, SetSessionModeRequest,
};
use agent_client_protocol::{
    Agent, Error, ErrorCode, is_connection_terminated, is_incoming_transport_closed,
};
use autopilot_agents::acp::SIGN_IN;
use autopilot_protocol::session::Mode;

use super::{Failure, Terms};
use crate::permission_ceiling::asking_mode;

/// Enough for `npx` to fetch an agent first.
const PATIENCE: Duration = Duration::from_secs(120);

/// A session that is ready for prompts.
pub(super) struct Opened {
    pub id: SessionId,
    /// The mode that it was put in.
    pub asking_mode: Option<String>,
    /// Whether it takes words in the middle of a turn.
    pub can_steer: bool,
    /// What the user should know about how it went.
    pub remarks: Vec<&'static str>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if is_incoming_transport_closed(&error) || is_connection_terminated(&error) {
            Self::Gone
        } else if error.code == ErrorCode::AUTH_REQUIRED {
            Self::Refused(SIGN_IN.to_owned())
        } else {
            let details = error.data.map(|data| format!(" ({data})")).unwrap_or_default();
            Self::Refused(format!(
                "The agent did not open a session: {}{details}. Run it in a terminal to see why.",
                error.message
            ))
        }
    }
}

pub(super) async fn open(
    agent: ConnectionTo<Agent>,
    terms: Terms,
    earlier: Option<String>,
) -> Result<Opened, Failure> {
    let mute = |_| {
        Failure::Refused(format!(
            "{} did not answer for two minutes. Check that this command speaks ACP.",
            terms.command
        ))
    };
    tokio::time::timeout(PATIENCE, negotiate(&agent, &terms, earlier)).await.map_err(mute)?
}

async fn negotiate(
    agent: &ConnectionTo<Agent>,
    terms: &Terms,
    earlier: Option<String>,
) -> Result<Opened, Failure> {
    let forms = ElicitationCapabilities::new().form(ElicitationFormCapabilities::new());
    let hello = InitializeRequest::new(ProtocolVersion::V1)
        .client_capabilities(ClientCapabilities::new().elicitation(forms))
        .client_info(Implementation::new("autopilot", env!("CARGO_PKG_VERSION")));
    let answer = agent.send_request(hello).block_task().await?;
    let can_steer = answer
        .meta
        .is_some_and(|meta| meta.get("steering").is_some_and(|steering| steering["supported"] == true));
    let (can, folder, mut remarks) = (answer.agent_capabilities, &terms.folder, Vec::new());

    let mut resumed = None;
    if let Some(id) = earlier.map(SessionId::new) {
        let modes = if can.session_capabilities.resume.is_some() {
            agent
                .send_request(ResumeSessionRequest::new(id.clone(), folder))
                .block_task()
                .await
                .ok()
                .map(|answer| answer.modes)
        } else if can.load_session {
            agent
                .send_request(LoadSessionRequest::new(id.clone(), folder))
                .block_task()
                .await
                .ok()
                .map(|answer| answer.modes)
        } else {
            None
        };
        remarks.push(if modes.is_some() {
            "Resumed."
        } else {
            "The agent could not resume the conversation, so it starts without it."
        });
        resumed = modes.map(|modes| (id, modes));
    }
    let (id, modes) = match resumed {
        Some(resumed) => resumed,
        None => agent
            .send_request(NewSessionRequest::new(folder))
            .block_task()
            .await
            .map(|new| (new.session_id, new.modes))?,
    };

    let offered = offered_modes(modes.as_ref());
    let asking_mode = asking_mode(&offered).map(str::to_owned);
    match &asking_mode {
        Some(mode) => {
            _ = agent.send_request(SetSessionModeRequest::new(id.clone(), mode.clone())).block_task().await?
        }
        None => remarks.push("This agent names no mode that asks, so its own settings decide when it does."),
    }
    Ok(Opened { id, asking_mode, can_steer, remarks })
}

fn offered_modes(state: Option<&SessionModeState>) -> Vec<Mode> {
    state
        .iter()
        .flat_map(|state| &state.available_modes)
        .map(|mode| Mode { id: mode.id.to_string(), ..Mode::default() })
        .collect()
}
