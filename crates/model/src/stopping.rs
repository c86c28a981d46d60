//! Stopping every agent at once.

use autopilot_domain::status::assess;
use autopilot_protocol::Timestamp;
use autopilot_protocol::backend::locate;
use autopilot_protocol::client::Sentence;
use autopilot_protocol::fleet::Stoppage;
use autopilot_protocol::room_state::Status;

use crate::room::Rooms;

/// How far "stop all" has got.
#[derive(Clone, Debug, PartialEq)]
pub enum Stopping {
    /// The user has yet to confirm.
    Proposed,
    /// They did.
    Asked,
    /// What came of it.
    Done(Result<Vec<Stoppage>, Sentence>),
}

/// The agents at work on other backends, which the user's own hub cannot reach.
pub(crate) fn elsewhere(rooms: &Rooms, now: Timestamp) -> impl Iterator<Item = Stoppage> {
    rooms.list.iter().filter(|room| !locate(&room.id).0.is_empty()).flat_map(move |room| {
        let now = now.shifted(rooms.clock_offset(&room.id));
        let busy = room
            .agents
            .iter()
            .filter(move |(_, agent)| !matches!(assess(agent, now).status, Status::Idle | Status::Offline));
        busy.map(|(agent, _)| Stoppage {
            room_id: room.id.clone(),
            agent: agent.clone(),
            obstacle: Some("It is on another backend. Stop it in its room, or where it runs.".to_owned()),
        })
    })
}
