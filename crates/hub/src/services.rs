//! What the shared routes get from this hub.

use std::path::Path;
use std::sync::Arc;

use autopilot_explore::Source;
use autopilot_hub_api::askers::Askers;
use autopilot_hub_api::challenges::Challenges;
use autopilot_hub_api::hosts::{
    AgentHost, Credential, Gate, KeyHost, LinkOrder, PushHost, RepositoryHost, RoomHost, RunnerHost, Store,
};
use autopilot_hub_api::relay;
use autopilot_hub_api::tickets::Tickets;
use autopilot_hub_core::keys::{self, Issued, KeyScope};
use autopilot_hub_core::push::Outcome;
use autopilot_hub_core::rooms::{self, Listed};
use autopilot_hub_core::{Caller, Owner, Result, RoomNumber, TaskNumber, publishers, runners};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::{Claim, Link, Role};
use autopilot_protocol::digest::{Digest, Since};
use autopilot_protocol::publish::Publisher;
use autopilot_protocol::push::{PushMessage, Subscription};
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::Room;
use autopilot_protocol::task::{Task, TaskOrder};
use autopilot_protocol::usage::PriceSource;
use tokio::sync::Semaphore;

use crate::review::{lifecycle, report};
use crate::state::Services;
use crate::{indexer, maintenance};

impl Gate for Services {
    async fn authenticate(&self, credential: Credential) -> Result<Caller> {
        match credential {
            Credential::Key(key) => self.store.authenticate(&key).await,
            Credential::Ticket(ticket) => {
                self.store.reauthenticate(&self.tickets.redeem(&ticket, Timestamp::now())?).await
            }
        }
    }

    fn origin(&self) -> String {
        self.address.origin()
    }

    fn large_bodies(&self) -> Arc<Semaphore> {
        Arc::clone(&self.large_bodies)
    }
}

impl RoomHost for Services {
    fn store(&self) -> &impl Store {
        &self.store
    }

    fn agents(&self) -> &impl AgentHost {
        &self.launcher
    }

    fn askers(&self) -> &Askers {
        &self.copies.askers
    }

    fn send_to_publisher(&self, room: RoomNumber, frame: String) -> bool {
        self.copies.send(room, frame)
    }

    fn count_event(&self, caller: &Caller) -> Result<()> {
        self.event_rate.count(&caller.key_id, Timestamp::now())
    }

    async fn catch_up_search(&self) -> bool {
        indexer::catch_up_for_search(&self.store).await
    }

    async fn refresh_costs(&self) -> Result<PriceSource> {
        let prices = maintenance::refresh_prices(self).await?;
        self.live_costs.refresh_if_quick().await;
        Ok(prices)
    }

    async fn count_changes(&self) {
        lifecycle::settle_noticed(&self.reviews).await;
    }

    async fn digest(
        &self,
        caller: Caller,
        room: RoomNumber,
        since: Since,
        only: Option<TaskNumber>,
    ) -> Result<Digest> {
        report::digest(self.reviews.clone(), caller, room, since, only).await
    }
}

impl KeyHost for Services {
    async fn issue_ticket(&self, caller: Caller) -> Result<String> {
        Ok(self.tickets.issue(caller, Timestamp::now()))
    }

    async fn create_key(&self, caller: Caller, role: Role, scope: KeyScope) -> Result<Issued> {
        self.store.write(move |tx| keys::create(tx, &caller, role, scope, Timestamp::now())).await
    }

    async fn create_link(&self, caller: Caller, order: LinkOrder) -> Result<Issued> {
        let LinkOrder { role, room_id, claim_by } = order;
        self.store
            .write(move |tx| keys::create_link(tx, &caller, role, room_id, claim_by, Timestamp::now()))
            .await
    }

    async fn claim(&self, token: String, user_agent: String) -> Result<Claim> {
        self.store.write(move |tx| keys::claim(tx, &token, &user_agent, Timestamp::now())).await
    }

    async fn links(&self, caller: Caller) -> Result<Vec<Link>> {
        self.store.read(move |db| keys::links(db, &caller, Timestamp::now())).await
    }

    async fn revoke(&self, caller: Caller, id: String) -> Result<()> {
        self.store.revoke(caller, id).await
    }
}

impl RunnerHost for Services {
    fn store(&self) -> &impl Store {
        &self.store
    }

    fn tickets(&self) -> &Tickets {
        &self.tickets
    }

    fn challenges(&self) -> &Challenges {
        &self.challenges
    }

    fn has_wrapper(&self, name: &str) -> bool {
        let wrappers = self.data_dir.settings().map(|settings| settings.wrappers).unwrap_or_default();
        wrappers.iter().any(|wrapper| wrapper.name.eq_ignore_ascii_case(name))
    }

    async fn create_runner_key(&self, maker: Caller) -> Result<Caller> {
        self.store.write(move |tx| runners::create_key(tx, &maker, Timestamp::now())).await
    }

    async fn revoke_key(&self, caller: Caller, id: String) -> Result<()> {
        self.store.revoke(caller, id).await
    }

    async fn claim_room(&self, id: String, name: String, publisher: Publisher) -> Result<()> {
        let claimed = self.store.write(move |tx| {
            // It may have been revoked since it proved itself.
            publisher
                .runner
                .iter()
                .try_for_each(|runner| runners::get(tx.db, &runner.identity.id).map(drop))?;
            publishers::claim_room(tx, &id, Owner::HOST, &name, &publisher, Timestamp::now()).map(|_| id)
        });
        self.copies.add(claimed.await?);
        Ok(())
    }

    async fn rooms(&self, caller: &Caller, ids: Vec<String>) -> Result<Vec<Room>> {
        let caller = caller.clone();
        let read = self.store.read(move |db| {
            let found = ids.iter().filter_map(|id| rooms::find(db, &caller, id).ok());
            found.map(|room| rooms::summary(db, room, Listed::Live, Timestamp::now())).collect()
        });
        read.await
    }

    async fn order(
        &self,
        caller: Caller,
        room_id: String,
        order: TaskOrder,
        key: String,
    ) -> Result<Vec<Task>> {
        relay::order(self, caller, room_id, &order, key).await
    }
}

impl PushHost for Services {
    fn store(&self) -> &impl Store {
        &self.store
    }

    async fn public_key(&self) -> Result<String> {
        Ok(self.push.identity().await?.public_key())
    }

    async fn send(&self, subscription: &Subscription, message: &PushMessage) -> Result<Outcome> {
        self.push.send(subscription, message).await
    }
}

impl RepositoryHost for Services {
    async fn open(&self, _: &Caller, target: Target, starting_folder: &Path) -> Result<Source> {
        self.explorer.open(target, starting_folder).await
    }
}
