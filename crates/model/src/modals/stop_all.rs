//! Stopping every agent at once.

use autopilot_domain::status;
use autopilot_protocol::Timestamp;
use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::FleetRequest;
use autopilot_protocol::fleet::StopResult;
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::room_state::{Agent, Status};

use crate::effect::Effect;
use crate::stores::Stores;

const ON_ANOTHER_BACKEND: &str = "It is on another backend. Stop it in its room, or where it runs.";
const HAS_QUEUE: &str = "It was told to stop, but it goes on to your queued messages. End it in its room.";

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
    /// As in [`StopResult::after_seq`].
    after_seq: u64,
}

/// What is known of one agent's stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StopState {
    Obstructed,
    /// It was told to stop, and may yet be at work.
    Unconfirmed,
    /// It has said since that its turn is over.
    Stopped,
}

impl StopOutcome {
    pub fn state(&self, stores: &Stores) -> StopState {
        let agent = stores.rooms.get(&self.room).and_then(|room| room.agents.get(&self.agent));
        let has_stopped =
            |agent: &Agent| !agent.is_in_turn() && agent.said.is_some_and(|said| said.seq > self.after_seq);
        match self.obstacle {
            Some(_) => StopState::Obstructed,
            None if agent.is_some_and(has_stopped) => StopState::Stopped,
            None => StopState::Unconfirmed,
        }
    }
}

impl StopAll {
    pub(crate) fn confirm(&mut self, effects: &mut Vec<Effect>) {
        *self = Self::Stopping;
        effects.push(FleetRequest::StopAll.into());
    }

    /// The hub's answer, and after it the busy agents of other backends, which the hub cannot reach.
    pub(crate) fn finished(result: ApiResult<Vec<StopResult>>, stores: &Stores, now: Timestamp) -> Self {
        let local = |StopResult { room_id, agent, obstacle, has_queue, after_seq }| StopOutcome {
            room: RoomId::local(&room_id),
            agent,
            // The route's released words for this say that the turn has ended, which the hub cannot know yet.
            obstacle: if has_queue { Some(HAS_QUEUE.to_owned()) } else { obstacle },
            after_seq,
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
                outcomes.push(StopOutcome {
                    room: id.clone(),
                    agent: name.clone(),
                    obstacle,
                    after_seq: room.last_seq,
                });
            }
        }
    }
    outcomes
}
