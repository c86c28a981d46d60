//! Plays one member of the sample team through its tunnel. It obeys commands as an agent would.

use std::collections::VecDeque;

use autopilot_connector::HubChannel;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::approval::Choice;
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::tunnel::AgentCommand;

use super::script::{self, Action, Script, Step};

const REPLY: &str = "I am a sample, so I cannot act on that. \
    Run `autopilot` in a repository of yours and choose New task.";

pub(crate) async fn drive(member: usize, folder: &str, mut hub: HubChannel) -> Result<(), String> {
    let mut steps = VecDeque::from(script::present(member, folder, &hub.instance));
    // A member with nothing left to do stays as its past left it, with its finished work unread.
    if !steps.is_empty() {
        hub.send([AgentUpdate::Turn(TurnEvent::Ready)]);
    }
    let mut clock = Timestamp(0);
    // The script pauses while this call waits for an answer.
    let mut asking: Option<CallReport> = None;
    loop {
        let pause = steps.front().filter(|_| asking.is_none()).map(|step| step.at.since(clock));
        let (number, command) = tokio::select! {
            () = tokio::time::sleep(pause.unwrap_or_default()), if pause.is_some() => {
                if let Some(Step { at, action: Action::Update(update), .. }) = steps.pop_front() {
                    asking = request_in(&update);
                    clock = at;
                    hub.send([update]);
                }
                continue;
            }
            command = hub.commands.recv() => command.ok_or_else(String::new)?,
        };
        hub.send([AgentUpdate::Took(number)]);
        match command {
            AgentCommand::Settle { verdict, .. } => {
                if let Some(CallReport { run_id, id, diffs, .. }) = asking.take()
                    && verdict.is_some_and(|verdict| verdict.choice == Choice::allow().id)
                {
                    // A request of the sample's that edits nothing runs a command.
                    let exit_code = diffs.is_none_or(|diffs| diffs.is_empty()).then_some(0);
                    let report = CallReport { exit_code, ..CallReport::default() };
                    hub.send([AgentUpdate::call(&run_id, &id, CallState::Completed, report)]);
                }
            }
            AgentCommand::Prompt(_) => {
                let mut reply = Script::new(member, folder, &format!("reply-{number}"), clock);
                reply.say(REPLY);
                hub.send(reply.updates());
            }
            AgentCommand::Stop => {
                steps.clear();
                asking = None;
                hub.send([AgentUpdate::Turn(TurnEvent::Interrupted)]);
            }
            AgentCommand::End => return Ok(()),
            AgentCommand::SetMode(_) | AgentCommand::Set { .. } => {}
        }
    }
}

fn request_in(update: &AgentUpdate) -> Option<CallReport> {
    match update {
        AgentUpdate::Call(call) if call.approval.is_some() => Some((**call).clone()),
        _ => None,
    }
}
