//! The runners that the user may give tasks to, as their rooms tell of them.

use autopilot_protocol::ids::RoomId;
use autopilot_protocol::room::Room;
use autopilot_protocol::runner::RunnerOffer;

/// One repository on one runner.
#[derive(Clone, Copy, Debug)]
pub struct RunnerRoom<'a> {
    pub room: &'a RoomId,
    pub name: &'a str,
    pub offer: &'a RunnerOffer,
    pub is_connected: bool,
}

impl<'a> RunnerRoom<'a> {
    pub(super) fn of(id: &'a RoomId, room: &'a Room) -> Option<Self> {
        let publisher = room.publisher.as_ref()?;
        let runner = publisher.runner.as_deref()?;
        Some(Self {
            room: id,
            name: &runner.identity.name,
            offer: &runner.offer,
            is_connected: publisher.is_connected,
        })
    }
}
