//! One run of a Supervisor, from the command line.

use anyhow::{Context, Result, bail, ensure};
use autopilot_backends::supervisor::is_early_end;
use autopilot_model::conversation::Conversation;
use autopilot_model::replay::{Replay, ReplayedThread};
use autopilot_model::thread::Body;
use autopilot_net::{Client, Kind, Session, new_idempotency_key};
use autopilot_protocol::Timestamp;
use autopilot_protocol::backend::url_backend_id;
use autopilot_protocol::client::{Connection, Reply, Request, RoomEvent};
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::op::{ThreadOp, Voice};
use autopilot_protocol::room::NewMessage;
use futures::StreamExt;
use futures::channel::mpsc;

use crate::cli::Remote;
use crate::output;

pub(crate) async fn run(remote: &Remote, text: String, json: bool) -> Result<()> {
    ensure!(!text.trim().is_empty(), "there is nothing to ask: the text is empty");
    let client = remote.client()?.context("give the Supervisor's address and token with --url and --key")?;
    ensure!(
        client.kind().await? == Kind::Supervisor,
        "{} is not a Supervisor. To post in a room, use send-message",
        client.host()
    );
    client.check_key().await?;

    let (sender, mut replies) = mpsc::channel(0);
    let room = BackendId::remote(&url_backend_id(&client.host())).supervisor_room();
    let message = NewMessage { content: text, ..NewMessage::default() };
    // The replies end with the run, as the session is not kept.
    Session::new(client.clone(), Some(client.clone()), None, sender).start(Request::Send {
        room: room.clone(),
        key: new_idempotency_key(),
        message,
    });
    let mut run = Run::default();
    let mut interrupt = std::pin::pin!(tokio::signal::ctrl_c());
    loop {
        tokio::select! {
            reply = replies.next() => match reply {
                Some(reply) => run.on_reply(reply)?,
                None => break,
            },
            _ = &mut interrupt => return cancel(&client, run.id).await,
        }
    }
    let Run { conversation, failure, .. } = run;
    let answer = conversation.thread.entries().iter().rev().find_map(|entry| match &entry.body {
        Body::Said(said) if said.chat_message.voice == Voice::Assistant => {
            Some(said.chat_message.text.clone())
        }
        _ => None,
    });
    if json {
        let threads =
            vec![ReplayedThread { id: room.name.to_string(), title: "Supervisor".to_owned(), conversation }];
        output::json(format_args!("{:#}", Replay::of_threads(threads, Timestamp::now()).to_json()))?;
    } else if let Some(answer) = &answer {
        output::text(answer)?;
    }
    if let Some(cause) = failure {
        bail!(cause);
    }
    answer.map(drop).context("the run ended with no answer")
}

/// What has been heard of the run that the question started.
#[derive(Default)]
struct Run {
    /// Until the question is taken, all news is of somebody else's run.
    is_started: bool,
    id: Option<u64>,
    conversation: Conversation,
    failure: Option<String>,
}

impl Run {
    fn on_reply(&mut self, reply: Reply) -> Result<()> {
        match reply {
            Reply::Sent(_, Err(cause)) => bail!(cause),
            Reply::Sent(_, Ok(_)) => self.is_started = true,
            Reply::SendDelayed(_) => {
                output::note("autopilot: the Supervisor cannot take the message yet. Trying again.")
            }
            Reply::Room(_, RoomEvent::Run(Some(other))) if !self.is_started => {
                output::note(format_args!("autopilot: waiting for run {other} to end."))
            }
            _ if !self.is_started => {}
            Reply::Room(_, RoomEvent::Run(id)) => self.id = id,
            Reply::Room(_, RoomEvent::Connection(Connection::Closed(cause))) => {
                self.failure = Some(cause.message)
            }
            Reply::Room(_, RoomEvent::Decoded(decoded)) => {
                for line in &decoded.activity {
                    output::note(&line.summary);
                }
                for op in &decoded.ops {
                    match op {
                        ThreadOp::Say(place, remark) if is_early_end(*place) => {
                            self.failure = Some(remark.text.clone())
                        }
                        _ => note_progress(op),
                    }
                }
                self.conversation.extend(decoded.ops);
            }
            _ => {}
        }
        Ok(())
    }
}

/// Merely leaving would cancel nothing, and the next question would wait behind the run.
async fn cancel(client: &Client, run: Option<u64>) -> Result<()> {
    let run = run.context("interrupted")?;
    client.cancel_run(run).await.with_context(|| format!("interrupted, but run {run} goes on"))?;
    bail!("interrupted, and run {run} is cancelled")
}

fn note_progress(op: &ThreadOp) {
    if let ThreadOp::Call(_, update) = op
        && let (Some(name), Some(state)) = (&update.report.name, update.report.state)
    {
        output::note(format_args!("{name}: {}", state.describe()));
    }
}
