//! Drives an agent over the Agent Client Protocol.
//!
//! Every line in either direction also goes through the decoder that reads recordings, so a live
//! agent and its replay agree.

mod config;
mod conversation;
mod handshake;
mod models;
mod opening;
mod outbox;
mod past_sessions;
mod prompt;
mod requests;
mod rpc;
mod sign_in;

use autopilot_protocol::agent::AgentUpdate;

pub use config::{AgentConfig, WantedModel};
pub use models::{find_model, offered_models};
pub use past_sessions::past_sessions;

use crate::process::{CommandLine, Process};
use crate::tunnel::HubChannel;
use conversation::{Conversation, Failure};
use rpc::{CloseReason, Connection, LINE_LIMIT};

/// Runs the agent until it is told to end. An error is a sentence with the remedy.
pub async fn drive(config: AgentConfig, hub: HubChannel) -> Result<(), String> {
    let (process, input, output) =
        Process::start(&config.command, &config.folder, &config.surroundings).await?;
    if config.is_remote && config.command != CommandLine::default() {
        hub.send([AgentUpdate::Notice(format!("The agent here is {}.", config.command))]);
    }
    let (agent, events, transport) = Connection::new(input, output);
    let outcome = tokio::select! {
        outcome = Conversation::new(agent, config, hub).run(events) => outcome,
        never = transport => match never {},
    };
    match outcome {
        Ok(()) => Ok(()),
        Err(Failure::Refused(cause)) => Err(cause),
        Err(Failure::Closed(CloseReason::LineTooLong)) => {
            Err(format!("The agent was ended, since it sent a line of over {} MiB.", LINE_LIMIT >> 20))
        }
        Err(Failure::Closed(CloseReason::PipeClosed)) => Err(process.describe_exit().await),
    }
}
