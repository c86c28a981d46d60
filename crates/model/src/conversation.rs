//! A thread with the agents and todos behind it: all that ops describe.

use autopilot_protocol::op::ThreadOp;
use autopilot_protocol::room_state::RoomState;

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
        ThreadOp::Call(place, update) => thread.report(place, *update),
        ThreadOp::Move(from, to) => thread.move_entry(from, Some(to.into())),
        ThreadOp::Withdraw(place) => thread.withdraw(place),
        ThreadOp::EndRun(run) => thread.end_run(run),
        ThreadOp::RoomState(delta) => state.merge(delta),
        ThreadOp::Todos(todos) => state.todos = todos,
    }
}
