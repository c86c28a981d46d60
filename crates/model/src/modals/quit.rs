//! Quitting, where that would end the hub and the agents that it runs.

use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::client::Request;
use autopilot_protocol::hub_process::{HubOrder, dependent_agents};

use crate::context::Context;
use crate::stores::Stores;
use crate::stores::hub_tie::HubTie;
pub use crate::stores::hub_tie::Occasion;

#[derive(Debug)]
pub struct QuitDialog {
    pub occasion: Occasion,
    /// Why the hub did not do as it was told.
    pub error: Option<ApiError>,
}

impl QuitDialog {
    pub(crate) fn new(occasion: Occasion) -> Self {
        Self { occasion, error: None }
    }

    pub(crate) fn choose(&mut self, order: HubOrder, cx: &mut Context<'_>) {
        self.error = None;
        if order == HubOrder::Stop && cx.stores.hub_tie == HubTie::Owner {
            // The hub ends with its window, so this works even if it no longer answers.
            cx.stores.hub_tie = HubTie::Leaving;
        } else {
            cx.emit(Request::OrderHub(order));
        }
    }

    pub(crate) fn on_hub_ordered(&mut self, result: ApiResult<()>, stores: &mut Stores) {
        match result {
            Ok(()) => stores.hub_tie = HubTie::Leaving,
            Err(error) => self.error = Some(error),
        }
    }
}

/// How many agents would be cut off if the user's own hub ended now.
pub fn agents_at_stake(stores: &Stores) -> usize {
    let rooms = stores.rooms.iter().filter(|(id, _)| id.backend.is_local());
    rooms.map(|(_, room)| dependent_agents(room).count()).sum()
}

/// Whether closing the window is to ask first.
pub fn needs_asking(stores: &Stores) -> bool {
    stores.hub_tie == HubTie::Owner && agents_at_stake(stores) > 0
}
