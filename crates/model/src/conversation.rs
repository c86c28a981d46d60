//! A thread with the agents and todos behind it: all that ops describe.

use autopilot_protocol::op::ThreadOp;
use autopilot_protocol::room_state::{RoomState, known};

use crate::thread::{Delivery, Thread};

/// What a stream of ops adds up to, where there is one thread: in an overlay, a recording or a snapshot.
#[derive(Clone, Debug, Default)]
pub struct Conversation {
    pub thread: Thread,
    pub state: RoomState,
}

impl Conversation {
    pub fn apply(&mut self, op: ThreadOp) {
        apply_op(op, &mut self.thread, &mut self.state);
    }
}

impl Extend<ThreadOp> for Conversation {
    fn extend<Ops: IntoIterator<Item = ThreadOp>>(&mut self, ops: Ops) {
        for op in ops {
            self.apply(op);
        }
    }
}

/// A live room has several threads over one state. Applying an op twice changes nothing, so each may apply it.
pub(crate) fn apply_op(op: ThreadOp, thread: &mut Thread, state: &mut RoomState) {
    match op {
        ThreadOp::Say(place, chat_message) => thread.say(place.into(), chat_message, Delivery::Stored),
        ThreadOp::Stream { place, sender, voice, offset, text } => {
            thread.stream(place, sender, voice, offset, &text)
        }
        ThreadOp::Call(place, update) => {
            if let Some(author) = &update.author {
                learn_folder(&author.name, thread, state);
            }
            thread.report(place, *update);
        }
        ThreadOp::Move(from, to) => thread.move_entry(from, Some(to.into())),
        ThreadOp::Withdraw(place) => thread.withdraw(place),
        ThreadOp::EndRun(run) => thread.end_run(run),
        ThreadOp::RoomState(delta) => {
            let mut with_sessions = Vec::new();
            for (name, facts) in &delta.agents {
                thread.turns.learn(name, facts);
                with_sessions.extend(facts.session.is_some().then(|| name.clone()));
            }
            state.merge(delta);
            for name in with_sessions {
                learn_folder(&name, thread, state);
            }
        }
        ThreadOp::Todos(todos) => state.todos = todos,
    }
}

fn learn_folder(agent: &str, thread: &mut Thread, state: &RoomState) {
    if let Some(folder) = state.agents.get(agent).and_then(|agent| known(&agent.session)?.folder.as_ref()) {
        thread.set_folder(agent, folder);
    }
}
