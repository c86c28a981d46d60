//! A thread with the agents and tasks behind it: all that ops describe.

use autopilot_protocol::board::Board;
use autopilot_protocol::op::Op;

use crate::thread::{Delivery, Thread};

/// What a backend's ops add up to.
#[derive(Clone, Debug, Default)]
pub struct Conversation {
    /// Messages and tool calls.
    pub thread: Thread,
    /// Agents and tasks.
    pub board: Board,
}

impl Conversation {
    /// Applies one op.
    pub fn apply(&mut self, op: Op) {
        match op {
            Op::Say(place, utterance) => self.thread.say(place, utterance, Delivery::Stored),
            Op::Stream { place, sender, voice, offset, text } => {
                self.thread.stream(place, sender, voice, offset, &text)
            }
            Op::Call(place, update) => self.thread.report(place, *update),
            Op::Move(from, to) => self.thread.move_entry(from, Some(to)),
            Op::EndRun(run) => self.thread.end_run(run),
            Op::Board(board) => self.board.merge(board),
            Op::Tasks(tasks) => self.board.tasks = tasks,
        }
    }
}

impl Extend<Op> for Conversation {
    fn extend<Ops: IntoIterator<Item = Op>>(&mut self, ops: Ops) {
        ops.into_iter().for_each(|op| self.apply(op));
    }
}
