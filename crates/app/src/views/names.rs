//! What a thread calls its people and agents.

use autopilot_model::people;

#[derive(Clone, Copy, Default, Hash)]
pub(crate) struct Names<'a> {
    /// Whom `you` and `me` stand for in the thread's room.
    pub user: Option<&'a str>,
    /// Whether it is one agent's conversation, in which a message need not say whom it is for.
    pub is_of_one_agent: bool,
    /// That agent's program, if its task is known.
    pub program: Option<&'a str>,
}

impl<'a> Names<'a> {
    pub(crate) fn person(self, name: &'a str) -> &'a str {
        people::shown_name(name, self.user)
    }

    pub(crate) fn agent(self, name: &'a str) -> &'a str {
        self.program.unwrap_or(name)
    }
}
