//! What the routes need from the hub that serves them.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use autopilot_explore::Source;
use autopilot_hub_core::keys::{Issued, KeyScope};
use autopilot_hub_core::push::Outcome;
use autopilot_hub_core::sql::Database;
use autopilot_hub_core::tunnels::TunnelGrant;
use autopilot_hub_core::{Caller, Result, RoomNumber, TaskNumber, Transaction, rooms};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::{Claim, Link, Role};
use autopilot_protocol::digest::{Digest, Since};
use autopilot_protocol::publish::Publisher;
use autopilot_protocol::push::{PushMessage, Subscription};
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::Room;
use autopilot_protocol::session::Started;
use autopilot_protocol::task::{Task, TaskOrder};
use autopilot_protocol::usage::PriceSource;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use crate::askers::Askers;
use crate::challenges::Challenges;
use crate::tickets::Tickets;

/// The state of a router. It is a type of this crate's own, so that extractors can be implemented for `hub-core`'s types.
pub struct Api<Hub>(Arc<Hub>);

impl<Hub> Api<Hub> {
    pub fn new(hub: Hub) -> Self {
        Self(Arc::new(hub))
    }
}

impl<Hub> Clone for Api<Hub> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<Hub> Deref for Api<Hub> {
    type Target = Hub;

    fn deref(&self) -> &Hub {
        &self.0
    }
}

/// What a request shows in order to get in.
#[derive(Serialize, Deserialize)]
pub enum Credential {
    Key(String),
    Ticket(String),
}

/// Lets requests in.
pub trait Gate: Send + Sync + 'static {
    fn authenticate(&self, credential: Credential) -> impl Future<Output = Result<Caller>> + Send;

    /// The origin under which others reach the hub.
    fn origin(&self) -> String;

    /// Large bodies are read and stored a few at a time, so that many at once cannot fill the memory.
    fn large_bodies(&self) -> Arc<Semaphore>;
}

/// A database with `hub-core`'s schema.
pub trait Store: Send + Sync {
    /// Runs `work` on one snapshot.
    fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Database) -> Result<T> + Send + 'static,
    ) -> impl Future<Output = Result<T>> + Send;

    /// Nobody learns of what `work` did until that is durable.
    fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Transaction) -> Result<T> + Send + 'static,
    ) -> impl Future<Output = Result<T>> + Send;

    /// Reads from the room with this id, if the caller may.
    fn read_room<T: Send + 'static>(
        &self,
        caller: Caller,
        id: String,
        work: impl FnOnce(&dyn Database, RoomNumber) -> Result<T> + Send + 'static,
    ) -> impl Future<Output = Result<T>> + Send {
        self.read(move |db| work(db, rooms::find(db, &caller, &id)?))
    }
}

/// Starts agents.
pub trait AgentHost: Send + Sync {
    fn store(&self) -> &impl Store;

    /// Runs the tunnel's connector, or else returns the command with which the user does.
    fn launch(&self, grant: &TunnelGrant) -> Started;

    /// Fails if the task's agent could not work where it did.
    fn require_reachable(&self, task: &Task) -> Result<()>;
}

/// Holds rooms: all of a hub's, or only one.
pub trait RoomHost: Gate {
    fn store(&self) -> &impl Store;

    fn agents(&self) -> &impl AgentHost;

    fn askers(&self) -> &Askers;

    /// Says whether the publisher of the room has a socket open.
    fn send_to_publisher(&self, room: RoomNumber, frame: String) -> bool;

    /// Fails if the caller has posted too many events.
    fn count_event(&self, caller: &Caller) -> Result<()>;

    /// Says whether all that is stored can now be found.
    fn catch_up_search(&self) -> impl Future<Output = bool> + Send;

    /// Brings the ledger up to date, and says where its prices come from.
    fn refresh_costs(&self) -> impl Future<Output = Result<PriceSource>> + Send;

    /// Returns once the changes to files that the hub has noticed are counted.
    fn count_changes(&self) -> impl Future<Output = ()> + Send;

    /// The digest of a room, or of only one of its tasks, with whatever git can add.
    fn digest(
        &self,
        caller: Caller,
        room: RoomNumber,
        since: Since,
        only: Option<TaskNumber>,
    ) -> impl Future<Output = Result<Digest>> + Send;
}

/// A one-time link that is to be made.
pub struct LinkOrder {
    pub role: Role,
    pub room_id: Option<String>,
    pub claim_by: Timestamp,
}

/// Keeps keys and links. The routes have checked the caller's role.
pub trait KeyHost: Gate {
    fn issue_ticket(&self, caller: Caller) -> impl Future<Output = Result<String>> + Send;

    fn create_key(
        &self,
        caller: Caller,
        role: Role,
        scope: KeyScope,
    ) -> impl Future<Output = Result<Issued>> + Send;

    fn create_link(&self, caller: Caller, order: LinkOrder) -> impl Future<Output = Result<Issued>> + Send;

    fn claim(&self, token: String, user_agent: String) -> impl Future<Output = Result<Claim>> + Send;

    fn links(&self, caller: Caller) -> impl Future<Output = Result<Vec<Link>>> + Send;

    /// Ends a key or a link, all that it handed out, and their sockets.
    fn revoke(&self, caller: Caller, id: String) -> impl Future<Output = Result<()>> + Send;
}

/// Keeps the runners, and reaches their rooms.
pub trait RunnerHost: Gate {
    fn store(&self) -> &impl Store;

    fn tickets(&self) -> &Tickets;

    fn challenges(&self) -> &Challenges;

    /// Whether the hub has another place of this name.
    fn has_wrapper(&self, name: &str) -> bool;

    /// Makes a key that reaches no room and whose secret nobody has. It fails if `maker` has been revoked.
    fn create_runner_key(&self, maker: Caller) -> impl Future<Output = Result<Caller>> + Send;

    fn revoke_key(&self, caller: Caller, id: String) -> impl Future<Output = Result<()>> + Send;

    /// Runs [`claim_room`](autopilot_hub_core::publishers::claim_room) where the room is to be kept.
    fn claim_room(
        &self,
        id: String,
        name: String,
        publisher: Publisher,
    ) -> impl Future<Output = Result<()>> + Send;

    /// Those of these rooms that exist, with their live agents.
    fn rooms(&self, caller: &Caller, ids: Vec<String>) -> impl Future<Output = Result<Vec<Room>>> + Send;

    /// Runs [`relay::order`](crate::relay::order) where the room is kept.
    fn order(
        &self,
        caller: Caller,
        room_id: String,
        order: TaskOrder,
        key: String,
    ) -> impl Future<Output = Result<Vec<Task>>> + Send;
}

/// Keeps the devices that get Web Push, and sends to them.
pub trait PushHost: Gate {
    fn store(&self) -> &impl Store;

    fn public_key(&self) -> impl Future<Output = Result<String>> + Send;

    /// Fails if nothing could be sent, such as to a server that is no push service.
    fn send(
        &self,
        subscription: &Subscription,
        message: &PushMessage,
    ) -> impl Future<Output = Result<Outcome>> + Send;
}

/// Reads repositories.
pub trait RepositoryHost: Gate {
    /// A relative path starts from `starting_folder`.
    fn open(
        &self,
        caller: &Caller,
        target: Target,
        starting_folder: &Path,
    ) -> impl Future<Output = Result<Source>> + Send;
}
