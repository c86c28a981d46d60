//! Ends keys: when someone asks, when the settings no longer let them in, and when a member has left their organisation.

use std::time::Duration;

use autopilot_hub_core::{Caller, Error, Result, SecretHash, keys};
use autopilot_protocol::Timestamp;
use serde::{Deserialize, Serialize};

use super::listeners;
use super::state::LobbyState;
use crate::calls::{self, RoomCall};
use crate::directory::Directory;
use crate::directory::keys::Keys;
use crate::github::App;
use crate::object::log_failure;
use crate::settings::{Admission, Settings};
use crate::storage::Remembered;

/// The pause doubles with each failure, since each try wakes every room.
const FIRST_PAUSE: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

/// The keys whose end has begun. They may still be in the directory, and some room may not have heard.
#[derive(Default, Serialize, Deserialize)]
struct Untold {
    ids: Vec<String>,
    tries: u32,
    due_at: Timestamp,
}

impl Remembered for Untold {
    const NAME: &'static str = "untold";
}

/// The hash of the settings that the directory agrees with.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Applied(String);

impl Remembered for Applied {
    const NAME: &'static str = "settings";
}

pub(super) async fn revoke(lobby: &LobbyState, caller: &Caller, id: &str) -> Result<()> {
    if end(lobby, Keys::One { caller, id }).await? == 0 {
        return Err(Error::NotFound("link"));
    }
    log_failure("a room has yet to hear of a revocation", tell_rooms(lobby).await);
    Ok(())
}

/// A change of the settings restarts every object, so this runs before any request is let in under them.
pub(super) async fn apply_settings(lobby: &LobbyState) -> Result<()> {
    if lobby.is_ready.get() {
        return Ok(());
    }
    let storage = &lobby.base.storage;
    storage.migrate()?;
    let settings = Settings(&lobby.base.env);
    let owner_key = settings.secret("OWNER_KEY")?.as_deref().map(SecretHash::of);
    let admission = settings.admission();
    let Admission { logins, organization } = &admission;
    let applied = Applied(SecretHash::of(&calls::to_json(&(owner_key, logins, organization))?).to_hex());
    if storage.recall::<Applied>()? != applied {
        let directory = Directory::open(&lobby.base.env)?;
        if let Some(owner_key) = owner_key {
            directory.add_owner_key(owner_key, Timestamp::now()).await?;
        }
        end(lobby, Keys::OwnerKeysBut(owner_key)).await?;
        for member in directory.members().await? {
            let is_in_organization = organization.is_some() && member.organization == *organization;
            if !admission.names(&member.login) && !is_in_organization {
                remove_member(lobby, member.id).await?;
            }
        }
        storage.remember(&applied)?;
    }
    lobby.is_ready.set(true);
    Ok(())
}

/// Each night. A member of whom GitHub says nothing stays until it does.
pub(super) async fn check_members(lobby: &LobbyState) -> Result<()> {
    let directory = Directory::open(&lobby.base.env)?;
    directory.delete_expired_links(Timestamp::now()).await?;
    let admission = Settings(&lobby.base.env).admission();
    for member in directory.members().await?.iter().filter(|member| !admission.names(&member.login)) {
        let Some(organization) = &member.organization else { continue };
        let is_in = App::of(&lobby.base.env)?.is_still_in(organization, member).await;
        if log_failure("a member was not checked", is_in) == Some(false) {
            remove_member(lobby, member.id).await?;
        }
    }
    tell_rooms(lobby).await
}

/// For a room that is deleted. It may be published again under the same id, and that is a new decision.
pub(super) async fn end_links_to(lobby: &LobbyState, room_id: &str) -> Result<()> {
    end(lobby, Keys::ViewersOf(room_id)).await.map(drop)
}

async fn remove_member(lobby: &LobbyState, id: u64) -> Result<()> {
    end(lobby, Keys::OfMember(id)).await?;
    Directory::open(&lobby.base.env)?.remove_member(id).await
}

/// Gives how many it ended. They are noted first, so that the alarm finishes whatever is cut short.
async fn end(lobby: &LobbyState, keys: Keys<'_>) -> Result<usize> {
    let _changing = lobby.key_changes.write().await;
    let ids = Directory::open(&lobby.base.env)?.select_keys(keys).await?;
    if ids.is_empty() {
        return Ok(0);
    }
    let storage = &lobby.base.storage;
    storage.remember(&Untold {
        ids: [&storage.recall::<Untold>()?.ids[..], &ids].concat(),
        ..Untold::default()
    })?;
    lobby.base.wake_by(Timestamp::now() + FIRST_PAUSE).await?;
    shut_out(lobby, &ids).await?;
    Ok(ids.len())
}

/// Whoever calls this holds `key_changes`.
async fn shut_out(lobby: &LobbyState, ids: &[String]) -> Result<()> {
    lobby.admitted.borrow_mut().clear();
    Directory::open(&lobby.base.env)?.delete_keys(ids).await?;
    lobby.transact(|tx| keys::disown(tx, ids, Timestamp::now()))?;
    listeners::dismiss(lobby, ids);
    listeners::count_devices(lobby)
}

/// Any room may have a socket or a tunnel of a key.
pub(super) async fn tell_rooms(lobby: &LobbyState) -> Result<()> {
    let storage = &lobby.base.storage;
    let Untold { ids, tries, due_at } = storage.recall()?;
    let now = Timestamp::now();
    if ids.is_empty() {
        return Ok(());
    }
    if now < due_at {
        return lobby.base.wake_by(due_at).await;
    }
    let due_at = now + FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(tries)).min(LONGEST_PAUSE);
    storage.remember(&Untold { ids: ids.clone(), tries: tries + 1, due_at })?;
    lobby.base.wake_by(due_at).await?;
    let changing = lobby.key_changes.write().await;
    shut_out(lobby, &ids).await?;
    drop(changing);
    let rooms = Directory::open(&lobby.base.env)?.all_rooms().await?;
    calls::tell_rooms(&lobby.base.env, &rooms, &RoomCall::Disown(ids.clone())).await?;
    let mut rest: Untold = storage.recall()?;
    rest.ids.retain(|id| !ids.contains(id));
    storage.remember(&rest)
}
