//! Which models an agent offers.

use std::path::Path;

use autopilot_agents::acp::Decoder;
use autopilot_agents::schema::{RpcError, method};
use autopilot_protocol::Timestamp;
use autopilot_protocol::menus::SettingChoice;
use serde_json::json;

use super::handshake;
use super::rpc::{Connection, Event};
use crate::process::{CommandLine, Process, Surroundings};

/// The one of `offered` that has `wanted` as its id, or else as its id or name in any case.
/// An error says what there is to choose from.
pub fn find_model<'a>(offered: &'a [SettingChoice], wanted: &str) -> Result<&'a SettingChoice, String> {
    let is_similar = |choice: &&SettingChoice| {
        choice.value.eq_ignore_ascii_case(wanted) || choice.name.eq_ignore_ascii_case(wanted)
    };
    let found =
        offered.iter().find(|choice| choice.value == wanted).or_else(|| offered.iter().find(is_similar));
    found.ok_or_else(|| not_offered(offered, wanted))
}

pub(super) fn not_offered(offered: &[SettingChoice], wanted: &str) -> String {
    match offered {
        [] => {
            format!("The agent offers no choice of model, so it cannot use {wanted:?}. Name no model for it.")
        }
        _ => {
            let ids: Vec<_> = offered.iter().map(|choice| choice.value.as_str()).collect();
            format!("The agent does not offer the model {wanted:?}. Choose one of {}.", ids.join(", "))
        }
    }
}

/// Opens a session in a process of its own, since only a session names its models. An error is a sentence.
pub async fn offered_models(command: &CommandLine, folder: &Path) -> Result<Vec<SettingChoice>, String> {
    let (process, input, output) = Process::start(command, folder, &Surroundings::default()).await?;
    let (agent, mut events, transport) = Connection::new(input, output);
    let mut decoder = Decoder::default();
    let mut opening = std::pin::pin!(open(agent, folder));
    let mut transport = std::pin::pin!(transport);
    loop {
        tokio::select! {
            // The decoder must have seen the response before the opening ends.
            biased;
            event = events.recv() => match event {
                Some(Event::Sent(message)) => drop(decoder.sent(&message, Timestamp::now())),
                Some(Event::Received(message)) => drop(decoder.received(&message)),
                Some(Event::Closed(_)) | None => return Err(process.describe_exit().await),
            },
            opened = &mut opening => {
                opened.map_err(|error| format!("Its models cannot be listed: {}.", error.cause()))?;
                return Ok(decoder.settings().model().map(|model| model.choices.clone()).unwrap_or_default());
            }
            never = &mut transport => match never {},
        }
    }
}

async fn open(agent: Connection, folder: &Path) -> Result<(), RpcError> {
    handshake::initialize(agent.clone()).await?;
    let params = json!({"cwd": handshake::text(folder), "mcpServers": []});
    handshake::in_time(agent.request(method::NEW_SESSION, &params)).await.map(drop)
}
