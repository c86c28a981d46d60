//! What a room has in memory and on its sockets. All of the first can be lost between two events.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashSet};
use std::ops::Deref;

use autopilot_hub_api::askers::Askers;
use autopilot_hub_core::fleet::collisions;
use autopilot_hub_core::sql::Database;
use autopilot_hub_core::{Caller, Change, Error, Owner, Result, RoomNumber, TaskNumber, Transaction, rooms};
use autopilot_protocol::Timestamp;
use autopilot_protocol::publish::Publisher;
use autopilot_protocol::task::TaskId;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use worker::send::SendWrapper;

use crate::calls::RoomNews;
use crate::host::TeamHost;
use crate::object::{Base, log_failure};
use crate::sockets::Seat;

/// It has one thread, though axum cannot know that.
pub(super) struct RoomState(SendWrapper<Inner>);

pub(super) struct Inner {
    pub base: Base,
    /// Whether the storage has been looked at since the object woke.
    pub is_awake: Cell<bool>,
    /// `None` if there is no such room.
    pub identity: RefCell<Option<Identity>>,
    /// What has been stored, and sockets have yet to hear of.
    pub unannounced: RefCell<Vec<Change>>,
    /// What the lobby has yet to hear of.
    pub unnoticed: RefCell<Unnoticed>,
    pub is_noticing: Cell<bool>,
    /// As the lobby last had it.
    pub sent_news: RefCell<Option<RoomNews>>,
    pub changed_at: Cell<Option<Timestamp>>,
    /// The tasks that the directory is known to list.
    pub listed_tasks: RefCell<HashSet<TaskNumber>>,
    pub is_task_list_due: Cell<bool>,
    /// Held while the room's rows in the directory are changed, so that two changes do not cross.
    pub directory_turn: Mutex<()>,
    /// A request that was let in just before its key was revoked may arrive just after.
    pub revoked_keys: RefCell<HashSet<String>>,
    pub askers: Askers,
}

#[derive(Clone)]
pub(super) struct Identity {
    pub number: RoomNumber,
    pub id: String,
    pub owner: Owner,
    pub is_published: bool,
}

#[derive(Default)]
pub(super) struct Unnoticed {
    pub is_new: bool,
    pub has_changed: bool,
    pub tasks: BTreeSet<TaskNumber>,
    pub deleted_tasks: Vec<TaskId>,
}

/// A client that follows the room.
#[derive(Serialize, Deserialize)]
pub(super) struct Listener {
    pub reader: Caller,
    /// It has every record that was stored before it opened.
    pub opened_at_seq: u64,
}

impl Seat for Listener {
    const TAG: &'static str = "listener";
}

/// A connector.
#[derive(Serialize, Deserialize)]
pub(super) struct TunnelEnd {
    pub tunnel_id: String,
    pub token: String,
    /// Tells this socket from one that takes its place.
    pub id: String,
    pub has_greeted: bool,
    /// The number of the last command that was sent on this socket.
    pub last_command: u64,
    pub heard_at: Timestamp,
}

impl Seat for TunnelEnd {
    const TAG: &'static str = "tunnel";
}

/// The hub that this room is a copy of.
#[derive(Serialize, Deserialize)]
pub(super) struct PublisherEnd {
    pub key_id: String,
    pub has_greeted: bool,
    pub heard_at: Timestamp,
}

impl Seat for PublisherEnd {
    const TAG: &'static str = "publisher";
}

impl Deref for RoomState {
    type Target = Inner;

    fn deref(&self) -> &Inner {
        &self.0
    }
}

impl RoomState {
    pub(super) fn new(base: Base) -> Self {
        Self(SendWrapper::new(Inner {
            base,
            is_awake: Cell::new(false),
            identity: RefCell::default(),
            unannounced: RefCell::default(),
            unnoticed: RefCell::default(),
            is_noticing: Cell::new(false),
            sent_news: RefCell::default(),
            changed_at: Cell::new(None),
            listed_tasks: RefCell::default(),
            is_task_list_due: Cell::new(false),
            directory_turn: Mutex::new(()),
            revoked_keys: RefCell::default(),
            askers: Askers::default(),
        }))
    }

    pub(super) fn identity(&self) -> Result<Identity> {
        self.identity.borrow().clone().ok_or(Error::NotFound("room"))
    }

    /// Reads from the storage which room this is.
    pub(super) fn load_identity(&self) -> Result<()> {
        let db = self.base.storage.db();
        let Some(number) = rooms::all(db)?.pop() else { return Ok(()) };
        let room = rooms::bare(db, number)?;
        let owner = rooms::owner(db, number)?.ok_or(Error::Bug)?;
        self.identity.replace(Some(Identity {
            number,
            id: room.id,
            owner,
            is_published: room.publisher.is_some(),
        }));
        Ok(())
    }

    pub(super) fn db(&self) -> Result<&dyn Database> {
        self.identity.borrow().as_ref().map(|_| self.base.storage.db()).ok_or(Error::NotFound("room"))
    }

    pub(super) fn publisher(&self) -> Result<Option<Publisher>> {
        match self.identity.borrow().as_ref().filter(|identity| identity.is_published) {
            Some(identity) => Ok(rooms::bare(self.base.storage.db(), identity.number)?.publisher),
            None => Ok(None),
        }
    }

    pub(super) fn require_unrevoked(&self, caller: &Caller) -> Result<()> {
        if self.revoked_keys.borrow().contains(&caller.key_id) { Err(Error::InvalidKey) } else { Ok(()) }
    }

    /// The platform holds back whatever leaves the object until this is durable.
    pub(super) fn transact<T>(&self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        let db = self.db()?;
        let (value, mut effects) = Transaction::run(db, &TeamHost, work)?;
        for edit in &effects.edits {
            log_failure(
                "an edit was not checked for collisions",
                collisions::project(db, &TeamHost, edit, &mut effects.changes),
            );
        }
        self.unannounced.borrow_mut().extend(effects.changes);
        Ok(value)
    }
}
