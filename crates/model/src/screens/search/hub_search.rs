//! One hub's part in a search. It has at most one request on its way, however fast the user types.

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::HistoryRequest;
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::search::{SearchQuery, SearchResults};

use crate::effect::Effect;

#[derive(Debug)]
pub(super) struct HubSearch {
    hub: BackendId,
    wanted: Option<SearchQuery>,
    is_in_flight: bool,
    /// While a request is on its way, this is the answer to an earlier query.
    outcome: Option<ApiResult<SearchResults>>,
}

impl HubSearch {
    pub(super) fn new(hub: BackendId) -> Self {
        Self { hub, wanted: None, is_in_flight: false, outcome: None }
    }

    pub(super) fn outcome(&self) -> Option<&ApiResult<SearchResults>> {
        self.outcome.as_ref()
    }

    pub(super) fn is_loading(&self) -> bool {
        self.is_in_flight && self.wanted.is_some()
    }

    /// `None` leaves this hub out.
    pub(super) fn want(&mut self, query: Option<SearchQuery>, effects: &mut Vec<Effect>) {
        if query.is_none() {
            self.outcome = None;
        }
        if query != self.wanted {
            self.wanted = query;
            self.ask(effects);
        }
    }

    pub(super) fn ask(&mut self, effects: &mut Vec<Effect>) {
        if let Some(query) = self.wanted.as_ref().filter(|_| !self.is_in_flight) {
            effects.push(HistoryRequest::Search(self.hub.clone(), query.clone()).into());
            self.is_in_flight = true;
        }
    }

    pub(super) fn on_results(
        &mut self,
        query: &SearchQuery,
        results: ApiResult<SearchResults>,
        effects: &mut Vec<Effect>,
    ) {
        self.is_in_flight = false;
        if self.wanted.as_ref() == Some(query) {
            self.outcome = Some(results);
        } else {
            self.ask(effects);
        }
    }
}
