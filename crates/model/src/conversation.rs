//! A thread with the agents and tasks behind it: all that ops describe.

use autopilot_protocol::op::ThreadOp;
use autopilot_protocol::room_state::RoomState;

use crate::thread::{Delivery, Thread};

/// What a backend's ops add up to.
#[derive(Clone, Debug, Default)]
pub struct Conversation {
    /// Messages and tool calls.
    pub thread: Thread,
    /// Agents and tasks.
    pub board: RoomState,
}

impl Conversation {
    /// Applies one op.
    pub fn apply(&mut self, op: ThreadOp) {
        match op {
            ThreadOp::Say(place, utterance) => self.thread.say(place, utterance, Delivery::Stored),
            ThreadOp::Stream { place, sender, voice, offset, text } => {
                self.thread.stream(place, sender, voice, offset, &text)
            }
            ThreadOp::Call(place, update) => self.thread.report(place, *update),
            ThreadOp::Move(from, to) => self.thread.move_entry(from, Some(to)),
            ThreadOp::EndRun(run) => self.thread.end_run(run),
            ThreadOp::RoomState(board) => self.board.merge(board),
            ThreadOp::Tasks(tasks) => self.board.tasks = tasks,
        }
    }
}

impl Extend<ThreadOp> for Conversation {
    fn extend<Ops: IntoIterator<Item = ThreadOp>>(&mut self, ops: Ops) {
        ops.into_iter().for_each(|op| self.apply(op));
    }
}
