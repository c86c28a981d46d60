use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Deref;
use std::sync::Arc;

use autopilot_hub_api::challenges::Challenges;
use autopilot_hub_api::hosts::{Credential, Gate, Store};
use autopilot_hub_api::rate::RateLimit;
use autopilot_hub_api::tickets::Tickets;
use autopilot_hub_core::sql::Database;
use autopilot_hub_core::{Caller, Change, Error, Result, SecretHash, Transaction};
use autopilot_protocol::Timestamp;
use tokio::sync::{RwLock, Semaphore};
use worker::send::SendWrapper;

use crate::directory::keys::Admitted;
use crate::host::TeamHost;
use crate::object::Base;

/// The lobby's state. It has one thread, though axum cannot know that.
pub(super) struct LobbyState(SendWrapper<Inner>);

pub(super) struct Inner {
    pub base: Base,
    /// Whether the settings have been applied since the object woke.
    pub is_ready: Cell<bool>,
    /// Written while keys are being ended, and read while one is looked up, so that no revoked one gets into `admitted`.
    pub key_changes: RwLock<()>,
    /// Each with the time at which the directory said so.
    pub admitted: RefCell<HashMap<SecretHash, (Admitted, Timestamp)>>,
    pub event_rate: OnceCell<RateLimit>,
    pub tickets: Tickets,
    /// A runner whose challenge is lost as the object sleeps asks for another.
    pub challenges: Challenges,
    /// Until then the object stays in memory, since its tickets and its counts of events are nowhere else.
    pub awake_until: Cell<Timestamp>,
    pub have_devices_changed: Cell<bool>,
    /// By device: the time before which its push service wants nothing more.
    pub pauses: RefCell<HashMap<u64, Timestamp>>,
}

impl Deref for LobbyState {
    type Target = Inner;

    fn deref(&self) -> &Inner {
        &self.0
    }
}

impl LobbyState {
    pub(super) fn new(base: Base) -> Self {
        Self(SendWrapper::new(Inner {
            base,
            is_ready: Cell::new(false),
            key_changes: RwLock::new(()),
            admitted: RefCell::default(),
            event_rate: OnceCell::new(),
            tickets: Tickets::default(),
            challenges: Challenges::default(),
            awake_until: Cell::default(),
            have_devices_changed: Cell::new(false),
            pauses: RefCell::default(),
        }))
    }

    pub(super) fn transact<T>(&self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        let (value, effects) = Transaction::run(self.base.storage.db(), &TeamHost, work)?;
        if effects
            .changes
            .iter()
            .any(|change| matches!(change, Change::PushDevicesChanged | Change::KeysRevoked))
        {
            self.have_devices_changed.set(true);
        }
        Ok(value)
    }
}

impl Gate for LobbyState {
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

impl Store for LobbyState {
    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Database) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        work(self.base.storage.db())
    }

    async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Transaction) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.transact(work)
    }
}
