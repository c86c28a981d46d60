//! What every row of a thread may look up.

use autopilot_model::stores::rooms::Absence;
use autopilot_model::stores::tasks::Tasks;
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::room_state::RoomState;

use crate::view::Look;
use crate::views::names::Names;

#[derive(Clone, Copy)]
pub(super) struct RowContext<'a> {
    pub state: &'a RoomState,
    pub names: Names<'a>,
    /// Where to draw the line at which the user left off.
    pub left_off: Option<Absence>,
    pub channel_tasks: Option<(&'a Tasks, &'a RoomId)>,
    pub look: Look,
}

impl<'a> RowContext<'a> {
    pub(super) fn task_title(&self, agent: &str) -> Option<&'a str> {
        let (tasks, room) = self.channel_tasks?;
        tasks.of_agent(room, agent)?.title.as_deref()
    }
}
