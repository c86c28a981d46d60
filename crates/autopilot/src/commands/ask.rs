//! One run of a Supervisor, from the command line.

use anyhow::{Context, Result, bail, ensure};
use autopilot_model::conversation::Conversation;
use autopilot_model::replay::{Replay, ReplayedThread};
use autopilot_model::thread::Body;
use autopilot_net::{Kind, Session, new_idempotency_key};
use autopilot_protocol::Timestamp;
use autopilot_protocol::backend::{SUPERVISOR_ROOM, qualify, url_backend_id};
use autopilot_protocol::client::{Connection, Reply, Request, RoomNews};
use autopilot_protocol::op::{Op, Voice};
use autopilot_protocol::room::{NewMessage, SenderType};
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
    let room = qualify(&url_backend_id(&client.host()), SUPERVISOR_ROOM);
    let message =
        NewMessage { sender: String::new(), sender_type: SenderType::Human, content: text, color: None };
    // The replies end with the run, as the session is not kept.
    Session::new(client.clone(), Some(client), None, sender).start(Request::Send {
        room,
        key: new_idempotency_key(),
        message,
    });
    let (mut conversation, mut failure) = (Conversation::default(), None);
    while let Some(reply) = replies.next().await {
        match reply {
            Reply::Sent(_, Err(cause)) => bail!(cause),
            Reply::SendDelayed(_) => {
                output::note("autopilot: the Supervisor cannot take the message yet. Trying again.")
            }
            Reply::Room(_, RoomNews::Connection(Connection::Closed(cause))) => failure = Some(cause),
            Reply::Room(_, RoomNews::Decoded(decoded)) => {
                decoded.ops.iter().for_each(note_progress);
                conversation.extend(decoded.ops);
            }
            _ => {}
        }
    }
    let said = |voice| {
        conversation.thread.entries().iter().rev().find_map(|entry| match &entry.body {
            Body::Said(said) if said.utterance.voice == voice => Some(said.utterance.text.clone()),
            _ => None,
        })
    };
    let (answer, error) = (said(Voice::Assistant), said(Voice::Error));
    if json {
        let threads = vec![ReplayedThread {
            id: SUPERVISOR_ROOM.to_owned(),
            title: "Supervisor".to_owned(),
            conversation,
        }];
        output::json(format_args!(
            "{:#}",
            Replay { threads, shown: 0, ended_at: Timestamp::now(), warnings: Vec::new() }.to_json()
        ))?;
    } else if let Some(answer) = &answer {
        output::text(answer)?;
    }
    match (failure, answer) {
        (Some(cause), _) => bail!(cause),
        (None, None) => bail!(error.unwrap_or_else(|| "the run ended with no answer".to_owned())),
        (None, Some(_)) => Ok(()),
    }
}

fn note_progress(op: &Op) {
    if let Op::Call(_, update) = op
        && let (Some(name), Some(state)) = (&update.report.name, update.report.state)
    {
        output::note(format_args!("{name}: {}", state.describe()));
    }
}
