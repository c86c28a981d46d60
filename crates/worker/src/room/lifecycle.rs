//! Making the room, and deleting it.

use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::hosts::Api;
use autopilot_hub_api::sockets::notice;
use autopilot_hub_core::rooms::{self, Listed};
use autopilot_hub_core::{Caller, Error, Result, Transaction, publishers};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::room::{self, Room};
use axum::extract::{Path, State};
use axum::http::StatusCode;

use super::state::RoomState;
use super::{listeners, publisher, tunnel};
use crate::calls::{LobbyCall, NewRoom, Notice, Object, RoomNews};
use crate::directory::Directory;
use crate::host::TeamHost;
use crate::http::platform_error;

pub(super) fn create(room: &RoomState, new: &NewRoom) -> Result<Room> {
    let now = Timestamp::now();
    let is_new = room.identity().is_err();
    if is_new {
        room.base.storage.migrate()?;
    }
    let NewRoom { id, owner, name, repository, publisher } = new;
    let (number, effects) = Transaction::run(room.base.storage.db(), &TeamHost, |tx| match publisher {
        Some(publisher) => publishers::claim_room(tx, id, *owner, name, publisher, now),
        None if is_new => {
            let row = rooms::NewRoom {
                owner: *owner,
                name,
                idempotency_key: None,
                repository: repository.as_deref(),
            };
            rooms::insert_as(tx, id, &row, now)
        }
        None => Ok(room.identity()?.number),
    })?;
    room.load_identity()?;
    room.unannounced.borrow_mut().extend(effects.changes);
    rooms::summary(room.db()?, number, Listed::All, now)
}

/// A published room is its publisher's to delete, and the team hub's owner's. Once its publisher has left the team, it is anyone's.
#[worker::send]
pub(super) async fn delete(
    State(room): State<Api<RoomState>>,
    caller: Caller,
    Path(id): Path<String>,
) -> HttpResult<StatusCode> {
    caller.require(Role::Operator)?;
    let number = rooms::find(room.db()?, &caller, &id)?;
    publishers::require_no_runner(room.db()?, number)?;
    let directory = Directory::open(&room.base.env)?;
    if let Some(publisher) = room.publisher()? {
        let has_left = match &publisher.member {
            Some(member) => directory.member(member.id).await?.is_none(),
            None => false,
        };
        if caller.member.is_some() && !publisher.is(caller.member.as_ref()) && !has_left {
            let refusal = format!("Only {}, who publishes this room, may delete it.", publisher.name());
            return Err(Error::Forbidden(refusal).into());
        }
        Object::lobby(&room.base.env).call::<()>(&LobbyCall::EndLinksTo(id.clone())).await?;
    }
    let _turn = room.directory_turn.lock().await;
    directory.remove_room(&id).await?;
    room.identity.replace(None);
    listeners::dismiss_all(&room, &Error::NotFound("room"));
    tunnel::dismiss_all(&room);
    publisher::close_all(&room);
    room.askers.dismiss(number);
    // The same id may be published again.
    room.listed_tasks.borrow_mut().clear();
    room.sent_news.replace(None);
    room.unnoticed.take();
    let storage = room.base.state.storage();
    storage.delete_alarm().await.map_err(platform_error)?;
    room.base.forget_alarm();
    storage.delete_all().await.map_err(platform_error)?;

    let frames = vec![notice(&room::Notice::RoomDeleted { id: id.clone() })];
    let news = Some(RoomNews::default());
    let notice = Notice { room_id: id, owner: caller.owner, frames_with_tasks: frames.clone(), frames, news };
    Object::lobby(&room.base.env).call::<()>(&LobbyCall::Notice(notice)).await?;
    Ok(StatusCode::NO_CONTENT)
}
