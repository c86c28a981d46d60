//! The user's own hub and the connections beside it.

use std::collections::BTreeMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::about::{Capability, Terms};
use autopilot_protocol::access::Role;
use autopilot_protocol::backend::{Backend, Kind};
use autopilot_protocol::client::{Connection, Request};
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::publish::Need;
use autopilot_protocol::room::Room;
use indexmap::IndexMap;

use crate::effect::Effect;
use crate::storage::{Key, Stored};

#[derive(Debug, Default)]
pub(crate) struct Health {
    /// The lobby's socket.
    pub connection: Connection,
    pub clock_offset: i64,
    terms: Terms,
}

/// A backend whose rooms are not known to be up to date.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Unheard<'a> {
    /// `None` is the user's own hub.
    pub name: Option<&'a str>,
    pub connection: &'a Connection,
}

#[derive(Debug, Default)]
pub struct Backends {
    /// `None` until the hub has listed them.
    remotes: Option<IndexMap<BackendId, Backend>>,
    health: BTreeMap<BackendId, Health>,
}

impl Backends {
    pub(super) fn load(stored: &Stored<'_>) -> Self {
        let health = Health { terms: stored.get(Key::Terms).unwrap_or_default(), ..Health::default() };
        Self { remotes: None, health: [(BackendId::Local, health)].into() }
    }

    /// The connections. The user's own hub is not among them.
    pub fn remotes(&self) -> impl Iterator<Item = (&BackendId, &Backend)> {
        self.remotes.iter().flatten()
    }

    /// `None` for the user's own hub.
    pub fn name(&self, id: &BackendId) -> Option<&str> {
        Some(&self.remotes.as_ref()?.get(id)?.name)
    }

    pub(super) fn role(&self, id: &BackendId) -> Option<Role> {
        self.health.get(id)?.terms.role
    }

    /// Whether the user's own hub has this.
    pub fn hub_has(&self, capability: Capability) -> bool {
        self.health
            .get(&BackendId::Local)
            .is_none_or(|health| health.terms.capabilities.contains(&capability))
    }

    pub(super) fn has_published_rooms(&self, id: &BackendId) -> bool {
        self.health
            .get(id)
            .is_some_and(|health| health.terms.capabilities.contains(&Capability::PublishedRooms))
    }

    /// Why the publisher of a room on this backend does not let the user approve or steer, if it does not.
    pub(super) fn steering_refusal(&self, id: &BackendId, room: &Room) -> Option<String> {
        let member = self.health.get(id).and_then(|health| health.terms.member.as_ref());
        let publisher = room.publisher.as_ref()?;
        if publisher.is_revoked() {
            Some(publisher.absence())
        } else {
            Need::Steer.refusal(publisher, member)
        }
    }

    /// Whether it is known to be a hub, and so has tasks and can be searched.
    pub fn is_hub(&self, id: &BackendId) -> bool {
        let kind = self.remotes.as_ref().and_then(|remotes| remotes.get(id)?.kind);
        id.is_local() || kind == Some(Kind::Hub)
    }

    pub fn connection(&self, id: &BackendId) -> &Connection {
        self.health.get(id).map_or(&Connection::Connecting, |health| &health.connection)
    }

    /// Whether the hub has said which connections there are.
    pub fn are_listed(&self) -> bool {
        self.remotes.is_some()
    }

    /// Of the backends on which an agent can wait for the user, those that are not connected.
    pub fn unheard(&self) -> impl Iterator<Item = Unheard<'_>> {
        let remotes = self
            .remotes()
            .filter(|(_, backend)| !matches!(backend.kind, Some(Kind::Supervisor | Kind::AutopilotWorker)))
            .map(|(id, backend)| Unheard { name: Some(&backend.name), connection: self.connection(id) });
        let hub = Unheard { name: None, connection: self.connection(&BackendId::Local) };
        [hub].into_iter().chain(remotes).filter(|backend| *backend.connection != Connection::Live)
    }

    /// How many milliseconds a backend's clock is ahead of the client's.
    pub fn clock_offset(&self, id: &BackendId) -> i64 {
        self.health.get(id).map_or(0, |health| health.clock_offset)
    }

    /// The client's time `now` on a backend's clock, by which its agents are judged.
    pub fn time_on(&self, id: &BackendId, now: Timestamp) -> Timestamp {
        now.shifted(self.clock_offset(id))
    }

    pub fn hub_time(&self, now: Timestamp) -> Timestamp {
        self.time_on(&BackendId::Local, now)
    }

    pub(crate) fn contains(&self, id: &BackendId) -> bool {
        id.is_local() || self.remotes.as_ref().is_some_and(|remotes| remotes.contains_key(id))
    }

    pub(crate) fn health_mut(&mut self, id: &BackendId) -> &mut Health {
        self.health.entry(id.clone()).or_default()
    }

    pub(crate) fn set_terms(&mut self, id: &BackendId, terms: Terms, effects: &mut Vec<Effect>) {
        let health = self.health_mut(id);
        if id.is_local() && health.terms != terms {
            effects.push(Key::Terms.store(&terms));
        }
        health.terms = terms;
    }

    pub(super) fn is_settled(&self) -> bool {
        let mut ids = self.remotes().map(|(id, _)| id).chain([&BackendId::Local]);
        self.remotes.is_some() && ids.all(|id| *self.connection(id) != Connection::Connecting)
    }

    pub(super) fn start(effects: &mut Vec<Effect>) {
        effects.push(Request::FollowLobby(BackendId::Local).into());
        effects.push(Request::Backends.into());
    }

    pub(super) fn replace(&mut self, backends: Vec<Backend>, effects: &mut Vec<Effect>) {
        self.remotes = Some(IndexMap::new());
        for backend in backends {
            self.upsert(backend, effects);
        }
    }

    pub(super) fn upsert(&mut self, backend: Backend, effects: &mut Vec<Effect>) {
        let id = BackendId::remote(&backend.id);
        effects.push(Request::FollowLobby(id.clone()).into());
        self.remotes.get_or_insert_default().insert(id, backend);
    }

    pub(super) fn remove(&mut self, id: &BackendId) {
        self.remotes.get_or_insert_default().shift_remove(id);
    }
}
