//! A list to pick from. Its rows send actions, so it has no messages.

use autopilot_protocol::ids::TaskKey;

use crate::ids::ConversationId;
use crate::screens::search::Facet;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Picker {
    /// The ways to start an agent, and the other conversations of the room that this one is in.
    Agents(Option<ConversationId>),
    /// What each installed agent has kept of the folder on screen.
    PastSessions,
    Mode(ConversationId),
    Model(ConversationId),
    /// The agent's effort, and whatever else it lets the user set.
    Options(ConversationId),
    /// What can be done to a task.
    Task(TaskKey),
    /// Which of a task's changes to show.
    Ranges(TaskKey),
    /// What can be done with them.
    ReviewActions(TaskKey),
    /// The turns of a task that made one hunk.
    Origins(TaskKey, Vec<u64>),
    /// What to narrow the search to.
    Search(Facet),
    CostPeriod,
}
