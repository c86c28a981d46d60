//! What waits to be said to the agent, in the order in which it goes.

use std::collections::VecDeque;

use autopilot_protocol::queue::Prompt;

/// Something to say to the agent.
pub(super) struct Outgoing {
    /// The number of the hub's command. A reason for denying has none.
    pub command: Option<u64>,
    pub prompt: Prompt,
}

impl Outgoing {
    fn is_urgent(&self) -> bool {
        self.command.is_none() || self.prompt.is_urgent
    }

    /// Reasons for denying go first, then the urgent messages, and then the others, each as they were sent.
    fn rank(&self) -> (bool, Option<u64>) {
        (!self.is_urgent(), self.command)
    }
}

#[derive(Default)]
pub(super) struct Outbox(VecDeque<Outgoing>);

impl Outbox {
    pub(super) fn push(&mut self, outgoing: Outgoing) {
        let place = self.0.partition_point(|earlier| earlier.rank() <= outgoing.rank());
        self.0.insert(place, outgoing);
    }

    pub(super) fn pop(&mut self) -> Option<Outgoing> {
        self.0.pop_front()
    }

    /// Takes out what was meant for the present turn.
    pub(super) fn take_urgent(&mut self) -> Vec<Outgoing> {
        let count = self.0.partition_point(Outgoing::is_urgent);
        self.0.drain(..count).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{Outbox, Outgoing, Prompt};

    #[test]
    fn urgent_messages_go_first_and_keep_their_order() {
        let mut outbox = Outbox::default();
        for (command, is_urgent) in
            [(Some(1), false), (Some(2), true), (Some(4), true), (None, false), (Some(3), true)]
        {
            outbox.push(Outgoing { command, prompt: Prompt { is_urgent, ..Prompt::default() } });
        }
        let urgent = Vec::from_iter(outbox.take_urgent().iter().map(|outgoing| outgoing.command));
        assert_eq!(urgent, [None, Some(2), Some(3), Some(4)]);
        assert_eq!(outbox.pop().unwrap().command, Some(1));
    }
}
