//! Asking for one thing, once for each state of what it depends on.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::client::Ticket;

/// At most one request is on its way, so a burst of changes costs two, and no reply overtakes another.
#[derive(Debug, Default)]
pub(super) struct Fetch {
    /// A hash of what the answer depended on when it was last asked for.
    basis: Option<u64>,
    in_flight: Option<Ticket>,
    pub failure: Option<ApiError>,
}

impl Fetch {
    /// Gives a ticket for a request, if one is due.
    pub(super) fn begin(&mut self, basis: impl Hash, tickets: &mut Tickets) -> Option<Ticket> {
        let basis = Some(BuildHasherDefault::<DefaultHasher>::new().hash_one(basis));
        if self.in_flight.is_some() || self.basis == basis {
            return None;
        }
        self.basis = basis;
        self.in_flight = Some(tickets.take());
        self.in_flight
    }

    /// Gives the answer, unless it is a failure or is no longer awaited.
    pub(super) fn finish<T>(&mut self, ticket: Ticket, result: ApiResult<T>) -> Option<T> {
        self.in_flight.take_if(|awaited| *awaited == ticket)?;
        self.failure = result.as_ref().err().cloned();
        result.ok()
    }

    pub(super) fn is_in_flight(&self) -> bool {
        self.in_flight.is_some()
    }

    pub(super) fn retry(&mut self) {
        if self.failure.take().is_some() {
            self.basis = None;
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Tickets(u64);

impl Tickets {
    pub(super) fn take(&mut self) -> Ticket {
        self.0 += 1;
        Ticket(self.0)
    }
}
