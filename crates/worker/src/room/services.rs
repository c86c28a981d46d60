//! What the shared routes get from a room.

use std::sync::Arc;

use autopilot_hub_api::askers::Askers;
use autopilot_hub_api::hosts::{AgentHost, Credential, Gate, RoomHost, Store};
use autopilot_hub_api::tunnels::left_to_user;
use autopilot_hub_core::sql::Database;
use autopilot_hub_core::tunnels::TunnelGrant;
use autopilot_hub_core::{
    Caller, Error, Host, Result, RoomNumber, TaskNumber, Transaction, ledger, reports, search,
};
use autopilot_protocol::Timestamp;
use autopilot_protocol::digest::{Digest, Since};
use autopilot_protocol::session::Started;
use autopilot_protocol::task::Task;
use autopilot_protocol::usage::PriceSource;
use tokio::sync::Semaphore;

use super::publisher;
use super::state::RoomState;
use crate::host::{self, TeamHost};

/// Of indexing, in one event. The clock stands still while an object computes, so it cannot be the limit.
const INDEXING_STEPS: usize = 20;

impl RoomState {
    /// Says whether all that is stored can now be found.
    pub(super) fn index(&self) -> Result<bool> {
        for _ in 0..INDEXING_STEPS {
            if !search::is_behind(self.db()?)? || !self.transact(search::index_some)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Gate for RoomState {
    /// The front names the caller of each request that it passes on.
    async fn authenticate(&self, _: Credential) -> Result<Caller> {
        Err(Error::InvalidKey)
    }

    fn origin(&self) -> String {
        self.base.origin.borrow().clone()
    }

    fn large_bodies(&self) -> Arc<Semaphore> {
        Arc::clone(&self.base.large_bodies)
    }
}

impl Store for RoomState {
    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Database) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        work(self.db()?)
    }

    async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Transaction) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.transact(work)
    }
}

impl AgentHost for RoomState {
    fn store(&self) -> &impl Store {
        self
    }

    fn launch(&self, grant: &TunnelGrant) -> Started {
        left_to_user(&self.origin(), grant)
    }

    /// A tunnel's folder is its connector's to find.
    fn require_reachable(&self, _: &Task) -> Result<()> {
        Ok(())
    }
}

impl RoomHost for RoomState {
    fn store(&self) -> &impl Store {
        self
    }

    fn agents(&self) -> &impl AgentHost {
        self
    }

    fn askers(&self) -> &Askers {
        &self.askers
    }

    fn send_to_publisher(&self, _: RoomNumber, frame: String) -> bool {
        publisher::connected(self).inspect(|socket| socket.send(&frame)).is_some()
    }

    /// The lobby has counted it, since a key's limit is for all rooms together.
    fn count_event(&self, _: &Caller) -> Result<()> {
        Ok(())
    }

    async fn catch_up_search(&self) -> bool {
        self.index() == Ok(true)
    }

    async fn refresh_costs(&self) -> Result<PriceSource> {
        if !ledger::has_prices(self.db()?, &TeamHost.prices())? {
            self.transact(|tx| ledger::reprice(tx))?;
        }
        Ok(host::price_source())
    }

    /// Only a publisher counts changes.
    async fn count_changes(&self) {}

    async fn digest(
        &self,
        _: Caller,
        room: RoomNumber,
        since: Since,
        _: Option<TaskNumber>,
    ) -> Result<Digest> {
        reports::digest(self.db()?, room, since, Timestamp::now())
    }
}
