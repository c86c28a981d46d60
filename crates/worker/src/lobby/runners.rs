//! What the shared routes for runners get from the lobby.

use autopilot_hub_api::challenges::Challenges;
use autopilot_hub_api::error::{Created, created};
use autopilot_hub_api::extract::Body;
use autopilot_hub_api::hosts::{Api, RunnerHost, Store};
use autopilot_hub_api::runner_orders;
use autopilot_hub_api::tickets::Tickets;
use autopilot_hub_core::{Caller, Error, Owner, Result, keys};
use autopilot_net::runtime::sendable;
use autopilot_protocol::Timestamp;
use autopilot_protocol::publish::Publisher;
use autopilot_protocol::room::Room;
use autopilot_protocol::task::{Place, Task, TaskOrder};
use axum::extract::State;
use futures::TryStreamExt;
use worker::Method;

use super::revocation;
use super::state::LobbyState;
use crate::calls::{NewRoom, Object, RoomCall, ask_each};
use crate::directory::Directory;
use crate::new_room;

const NO_MACHINE: &str =
    "A team hub has no computer of its own. Give the name of a runner as the place, or any.";

pub(super) async fn start_tasks(
    State(lobby): State<Api<LobbyState>>,
    caller: Caller,
    body: Body,
) -> Created<Vec<Task>> {
    caller.require_host()?;
    let order: TaskOrder = body.parse()?;
    if matches!(order.place, Place::Local | Place::Sandbox) {
        return Err(Error::Unusable(NO_MACHINE.to_owned()).into());
    }
    created(runner_orders::start(&*lobby, caller, order, body.into_idempotency_key()).await?)
}

impl RunnerHost for LobbyState {
    fn store(&self) -> &impl Store {
        self
    }

    fn tickets(&self) -> &Tickets {
        &self.tickets
    }

    fn has_wrapper(&self, _: &str) -> bool {
        false
    }

    fn challenges(&self) -> &Challenges {
        &self.challenges
    }

    async fn create_runner_key(&self, maker: Caller) -> Result<Caller> {
        let _unchanged = self.key_changes.read().await;
        let now = Timestamp::now();
        let key = sendable(Directory::open(&self.base.env)?.create_runner_key(&maker, now)).await?;
        self.transact(|tx| keys::adopt(tx, &key, None, now))?;
        Ok(key)
    }

    async fn revoke_key(&self, caller: Caller, id: String) -> Result<()> {
        sendable(revocation::revoke(self, &caller, &id)).await
    }

    async fn claim_room(&self, id: String, name: String, publisher: Publisher) -> Result<()> {
        // A revocation waits, so that it finds the room.
        let _unchanged = self.key_changes.read().await;
        let room = NewRoom { id, owner: Owner::HOST, name, repository: None, publisher: Some(publisher) };
        sendable(new_room::make(&self.base.env, room, None)).await.map(drop)
    }

    async fn rooms(&self, caller: &Caller, ids: Vec<String>) -> Result<Vec<Room>> {
        let env = &self.base.env;
        sendable(async {
            let ask = async |id: String| {
                Object::room(env, &id).route(Method::Get, "/api/rooms?tasks=true", caller).await
            };
            ask_each(ids, ask).try_concat().await
        })
        .await
    }

    async fn order(
        &self,
        caller: Caller,
        room_id: String,
        order: TaskOrder,
        key: String,
    ) -> Result<Vec<Task>> {
        let call = RoomCall::Order { caller, order: Box::new(order), key };
        sendable(Object::room(&self.base.env, &room_id).call(&call)).await
    }
}
