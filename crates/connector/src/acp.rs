//! Drives an agent over the Agent Client Protocol.
//!
//! Every line in either direction also goes through the decoder that reads recordings, so a live
//! agent and its replay agree.

mod conversation;
mod opening;

use std::io;
use std::path::PathBuf;

use agent_client_protocol::v1::Responder;
use agent_client_protocol::{Client, Lines, UntypedMessage};
use autopilot_protocol::agent::AgentUpdate;
use futures::{SinkExt, TryStreamExt};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec, LinesCodecError};

use crate::process::Process;
use crate::{CommandLine, Line, PermissionCeiling};

/// The most bytes in one message from the agent.
const LINE_LIMIT: usize = 64 * 1024 * 1024;

/// What the side that runs the agent decides. Nothing from the far end changes it.
#[derive(Clone, Debug)]
pub struct Terms {
    /// What to run.
    pub command: CommandLine,
    /// Where, as a whole path.
    pub folder: PathBuf,
    /// Its loosest mode.
    pub latitude: PermissionCeiling,
}

/// Everything from the agent's side, in the order in which it happened.
enum Event {
    Sent(Value),
    Received(Value),
    Asked(UntypedMessage, Box<Responder>),
}

/// Runs the agent until it is told to end. An error is a sentence with the remedy.
pub async fn drive(terms: Terms, line: Line) -> Result<(), String> {
    let (process, input, output) = Process::start(&terms.command, &terms.folder)?;
    if terms.command != CommandLine::new([]) {
        line.report([AgentUpdate::Notice(format!("The agent here is {}.", terms.command))]);
    }
    let (sender, events) = mpsc::unbounded_channel();
    let tap = |event: fn(Value) -> Event| {
        let sender = sender.clone();
        move |line: &String| {
            serde_json::from_str(line)
                .is_ok_and(|message: Value| message.is_object() && sender.send(event(message)).is_ok())
        }
    };
    let (sent, received) = (tap(Event::Sent), tap(Event::Received));
    let outgoing =
        SinkExt::<String>::sink_map_err(FramedWrite::new(input, LinesCodec::new()), io::Error::other).with(
            move |line: String| {
                sent(&line);
                std::future::ready(Ok(line))
            },
        );
    let (overflow, mut overflows) = mpsc::unbounded_channel();
    let incoming = FramedRead::new(output, LinesCodec::new_with_max_length(LINE_LIMIT))
        .inspect_err(move |error| {
            if matches!(error, LinesCodecError::MaxLineLengthExceeded) {
                let _ = overflow.send(());
            }
        })
        .map_err(io::Error::other)
        // Some agents print a banner before they speak JSON.
        .try_filter(move |line| std::future::ready(received(line)));
    let client = Client.v1().on_receive_request(
        async move |request: UntypedMessage, responder: Responder, _| {
            sender
                .send(Event::Asked(request, Box::new(responder)))
                .map_err(agent_client_protocol::Error::into_internal_error)
        },
        agent_client_protocol::on_receive_request!(),
    );
    // The decoder has read notifications already. Unhandled, the library would keep them for a session's own handler.
    let client = client.on_receive_notification(
        async |_: UntypedMessage, _| Ok(()),
        agent_client_protocol::on_receive_notification!(),
    );
    let talk = async |agent| Ok(conversation::Conversation::new(agent, terms, line).run(events).await);
    match client.connect_with(Lines::new(outgoing, incoming), talk).await {
        Ok(Ok(())) => Ok(()),
        Ok(Err(Failure::Refused(cause))) => Err(cause),
        _ if overflows.try_recv().is_ok() => {
            Err(format!("The agent was ended, since it sent a line of over {} MiB.", LINE_LIMIT >> 20))
        }
        Ok(Err(Failure::Gone)) | Err(_) => Err(process.obituary().await),
    }
}

/// Why a conversation ended early.
enum Failure {
    /// The agent's process went away.
    Gone,
    /// It cannot be used, for this cause.
    Refused(String),
}
