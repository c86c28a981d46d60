//! Makes a room: first its row in the directory, and then its object. Either step may be repeated.

use autopilot_hub_core::Result;
use serde_json::Value;
use worker::Env;

use crate::calls::{NewRoom, Object, RoomCall};
use crate::directory::Directory;
use crate::directory::rooms::Entry;

/// Gives the room's id and its summary.
pub(crate) async fn make(env: &Env, room: NewRoom, idempotency_key: Option<&str>) -> Result<(String, Value)> {
    let entry = Entry {
        id: &room.id,
        owner: room.owner,
        idempotency_key,
        repository: room.repository.as_deref(),
        is_published: room.publisher.is_some(),
    };
    let id = Directory::open(env)?.add_room(&entry).await?;
    let summary = Object::room(env, &id).call(&RoomCall::Create(NewRoom { id: id.clone(), ..room })).await?;
    Ok((id, summary))
}
