//! A sample team for `autopilot demo`. Its past is filed as any report is, and its present comes through real tunnels.
//! Nothing that it claims to run is run.

mod script;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use autopilot_connector::HubChannel;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::approval::{Choice, Verdict};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::{NewEvent, Post};
use autopilot_protocol::rule::{Effect, Rule};
use autopilot_protocol::session::{Fact, Link, Session};
use autopilot_protocol::tunnel::AgentCommand;

use crate::error::Error;
use crate::routes::Shared;
use crate::store::Write;
use crate::store::agents::AgentRef;
use crate::store::keys::Caller;
use crate::store::tunnels::{Launch, Tunnel};
use script::{Beat, Cue, MEMBERS, Script, WATCHED};

const COLORS: [&str; MEMBERS.len()] = ["teal", "blue", "purple", "orange"];
const ROOM_NAME: &str = "Sample team (demo)";
const DAILY_BUDGET_USD: f64 = 7.5;
/// It opens once every member has got this far.
const OPENING: Duration = Duration::from_millis(600);

pub(crate) async fn play(hub: &Arc<Shared>, key: &str, folder: &Path) -> Result<String, Error> {
    let (caller, folder) = (hub.store.authenticate(key).await?, folder.to_string_lossy().into_owned());
    let tunnels = hub.store.write(move |write| set_stage(write, &caller, &folder)).await?;
    let started: Vec<_> = tunnels.into_iter().map(|(tunnel, token)| hub.launch(tunnel, &token)).collect();
    tokio::time::sleep(OPENING).await;
    Ok(started.into_iter().map(|started| started.room_id).next().unwrap_or_default())
}

fn set_stage(write: &mut Write, caller: &Caller, folder: &str) -> Result<Vec<(Tunnel, String)>, Error> {
    let (repository, past) = (Target::Folder(folder.to_owned()), script::past(folder, Timestamp::now()));
    let start = past.first().map_or_else(Timestamp::now, |cue| cue.at);
    let (mut tunnels, mut seats) = (Vec::new(), Vec::<AgentRef>::new());
    for (member, name) in MEMBERS.into_iter().enumerate() {
        let seat = if member == WATCHED {
            write.seat(caller.owner, &repository, name, Session::default(), start)?
        } else {
            let launch = Launch::Sample { member, folder: folder.to_owned() };
            tunnels.push(write.create_tunnel(caller, &repository, name, &launch, start)?);
            tunnels[tunnels.len() - 1].0.seat.clone()
        };
        write.file(&seat, AgentUpdate::Session(Fact::Folder(folder.to_owned())), start)?;
        write.change_session(&seat, start, |session| session.link = Link::Live)?;
        let hello = NewEvent {
            agent: name.to_owned(),
            event_type: "heartbeat".to_owned(),
            data: Default::default(),
            color: Some(COLORS[member].to_owned()),
        };
        write.post(seat.room, Post::Event(hello), None, start)?;
        seats.push(seat);
    }
    let room = seats[0].room;
    write.rename_room(room, ROOM_NAME)?;
    write.set_budget(caller.owner, Some(DAILY_BUDGET_USD))?;
    let rule = |effect, pattern: &str| Rule {
        effect,
        tool: "Bash".to_owned(),
        pattern: pattern.to_owned(),
        repository: folder.to_owned(),
    };
    write.change_rules(&[rule(Effect::Allow, "git status *"), rule(Effect::Deny, "git push *")], &[])?;
    for Cue { at, member, beat } in past {
        match beat {
            Beat::Report(report) => write.file(&seats[member], report, at)?,
            Beat::Answer { approval, allows } => {
                let choice = if allows { Choice::allow() } else { Choice::deny() }.id;
                write.decide(
                    room,
                    &approval,
                    Verdict { choice, by: "me".to_owned(), ..Verdict::default() },
                    caller,
                    at,
                )?;
            }
        }
    }
    Ok(tunnels)
}

/// Plays one member through its tunnel. It obeys as an agent would.
pub(crate) async fn act(member: usize, folder: &str, mut hub: HubChannel) -> Result<(), String> {
    hub.send([AgentUpdate::Turn(TurnEvent::Ready)]);
    let (mut cues, mut clock) =
        (script::present(member, folder, &hub.instance).into_iter().peekable(), Timestamp(0));
    let mut asking: Option<CallReport> = None;
    loop {
        let pause = cues.peek().filter(|_| asking.is_none()).map(|cue| cue.at.since(clock));
        let order = tokio::select! {
            () = tokio::time::sleep(pause.unwrap_or_default()), if pause.is_some() => None,
            order = hub.commands.recv() => Some(order.ok_or_else(String::new)?),
        };
        let Some((number, order)) = order else {
            if let Some(Cue { at, beat: Beat::Report(report), .. }) = cues.next() {
                asking = if let AgentUpdate::Call(call) = &report {
                    call.approval.as_ref().map(|_| (**call).clone())
                } else {
                    None
                };
                clock = at;
                hub.send([report]);
            }
            continue;
        };
        hub.send([AgentUpdate::Took(number)]);
        match order {
            AgentCommand::Settle { verdict, .. } => {
                let is_allowed = verdict.is_some_and(|verdict| verdict.choice == Choice::allow().id);
                let done = |call: CallReport| {
                    AgentUpdate::call(&call.run_id, &call.id, CallState::Completed, CallReport::default())
                };
                hub.send(asking.take().filter(|_| is_allowed).map(done));
            }
            AgentCommand::Prompt { .. } => {
                let mut reply = Script::new(member, folder, &format!("reply-{number}"), clock);
                reply.say("I am a sample, so I cannot act on that. Run `autopilot` in a repository of yours and choose Start Claude.");
                hub.send(reply.reports());
            }
            AgentCommand::Stop => {
                (cues, asking) = (Vec::new().into_iter().peekable(), None);
                hub.send([AgentUpdate::Turn(TurnEvent::Interrupted)]);
            }
            AgentCommand::End => return Ok(()),
            AgentCommand::SetMode(_) => {}
        }
    }
}
