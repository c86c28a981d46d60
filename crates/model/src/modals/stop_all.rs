//! Stopping every agent at once.

use autopilot_domain::status;
use autopilot_protocol::Timestamp;
use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::FleetRequest;
use autopilot_protocol::fleet::StopResult;
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::room_state::Status;

use crate::effect::Effect;
use crate::stores::Stores;

const ON_ANOTHER_BACKEND: &str = "It is on another backend. Stop it in its room, or where it runs.";

#[derive(Debug, PartialEq)]
pub enum StopAll {
    /// The user has yet to confirm.
    Proposed,
    Stopping,
    Finished(ApiResult<Vec<StopOutcome>>),
}

/// What came of it for one agent that was at work.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StopOutcome {
    pub room: RoomId,
    pub agent: String,
    /// Why it could not be stopped.
    pub obstacle: Option<String>,
}

impl StopAll {
    pub(crate) fn confirm(&mut self, effects: &mut Vec<Effect>) {
        *self = Self::Stopping;
        effects.push(FleetRequest::StopAll.into());
    }

    /// The hub's answer, and after it the busy agents of other backends, which the hub cannot reach.
    pub(crate) fn finished(result: ApiResult<Vec<StopResult>>, stores: &Stores, now: Timestamp) -> Self {
        let local = |StopResult { room_id, agent, obstacle }| StopOutcome {
            room: RoomId::local(&room_id),
            agent,
            obstacle,
        };
        Self::Finished(
            result
                .map(|stop_results| stop_results.into_iter().map(local).chain(remote(stores, now)).collect()),
        )
    }
}

fn remote(stores: &Stores, now: Timestamp) -> Vec<StopOutcome> {
    let mut outcomes = Vec::new();
    for (id, room) in stores.rooms.iter().filter(|(id, _)| !id.backend.is_local()) {
        let now = stores.backends.time_on(&id.backend, now);
        for (name, agent) in &room.agents {
            if !matches!(status::assess(agent, now).status, Status::Idle | Status::Offline) {
                let obstacle = Some(ON_ANOTHER_BACKEND.to_owned());
                outcomes.push(StopOutcome { room: id.clone(), agent: name.clone(), obstacle });
            }
        }
    }
    outcomes
}
