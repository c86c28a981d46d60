//! Ends keys: when someone asks, when the settings no longer let them in, and when a member has left their organisation.

use std::time::Duration;

use autopilot_hub_core::{Caller, Error, Result, SecretHash, keys};
use autopilot_protocol::Timestamp;
use serde::{Deserialize, Serialize};

use super::listeners;
use super::state::Team;
use crate::calls::{self, RoomCall};
use crate::directory::Directory;
use crate::github::App;
use crate::object::log_failure;
use crate::settings::{Admission, Settings};
use crate::storage::Remembered;

const RETRY_AFTER: Duration = Duration::from_secs(10);

/// The keys of whose end some room may not have heard.
#[derive(Default, Serialize, Deserialize)]
struct Untold(Vec<String>);

impl Remembered for Untold {
    const NAME: &'static str = "untold";
}

/// The hash of the settings that the directory agrees with.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Applied(String);

impl Remembered for Applied {
    const NAME: &'static str = "settings";
}

pub(super) async fn revoke(team: &Team, caller: &Caller, id: &str) -> Result<()> {
    let directory = Directory::open(&team.base.env)?;
    if end(team, directory.revoke(caller, id)).await? == 0 {
        return Err(Error::NotFound("link"));
    }
    log_failure("a room has yet to hear of a revocation", tell_rooms(team).await);
    Ok(())
}

/// A change of the settings restarts every object, so this runs before any request is let in under them.
pub(super) async fn apply_settings(team: &Team) -> Result<()> {
    if team.is_ready.get() {
        return Ok(());
    }
    let storage = &team.base.storage;
    storage.migrate()?;
    let settings = Settings(&team.base.env);
    let owner_key = settings.secret("OWNER_KEY")?.as_deref().map(SecretHash::of);
    let admission = settings.admission();
    let Admission { logins, organization } = &admission;
    let applied = Applied(SecretHash::of(&calls::to_json(&(owner_key, logins, organization))?).to_hex());
    if storage.recall::<Applied>()? != applied {
        let directory = Directory::open(&team.base.env)?;
        end(team, directory.set_owner_key(owner_key, Timestamp::now())).await?;
        for member in directory.members().await? {
            let is_in_organization = organization.is_some() && member.organization == *organization;
            if !admission.names(&member.login) && !is_in_organization {
                end(team, directory.remove_member(member.id)).await?;
            }
        }
        storage.remember(&applied)?;
    }
    team.is_ready.set(true);
    Ok(())
}

/// Each night. A member of whom GitHub says nothing stays until it does.
pub(super) async fn check_members(team: &Team) -> Result<()> {
    let directory = Directory::open(&team.base.env)?;
    directory.delete_expired_links(Timestamp::now()).await?;
    let admission = Settings(&team.base.env).admission();
    for member in directory.members().await?.iter().filter(|member| !admission.names(&member.login)) {
        let Some(organization) = &member.organization else { continue };
        let is_in = App::of(&team.base.env)?.is_still_in(organization, member).await;
        if log_failure("a member was not checked", is_in) == Some(false) {
            end(team, directory.remove_member(member.id)).await?;
        }
    }
    tell_rooms(team).await
}

/// `deletion` gives the ids of the keys that it ends, and this their number. The alarm sees to it that rooms hear.
async fn end(team: &Team, deletion: impl Future<Output = Result<Vec<String>>>) -> Result<usize> {
    let _changing = team.key_changes.write().await;
    team.admitted.borrow_mut().clear();
    let ids = deletion.await?;
    if ids.is_empty() {
        return Ok(0);
    }
    let storage = &team.base.storage;
    storage.remember(&Untold([&storage.recall::<Untold>()?.0[..], &ids].concat()))?;
    team.transact(|tx| keys::disown(tx, &ids))?;
    listeners::dismiss(team, &ids);
    listeners::count_devices(team)?;
    team.base.wake_by(Timestamp::now() + RETRY_AFTER).await?;
    Ok(ids.len())
}

/// Any room may have a socket or a tunnel of a key.
pub(super) async fn tell_rooms(team: &Team) -> Result<()> {
    let storage = &team.base.storage;
    let Untold(ids) = storage.recall()?;
    if ids.is_empty() {
        return Ok(());
    }
    team.base.wake_by(Timestamp::now() + RETRY_AFTER).await?;
    let rooms = Directory::open(&team.base.env)?.all_rooms().await?;
    calls::tell_rooms(&team.base.env, &rooms, &RoomCall::Disown(ids.clone())).await?;
    let Untold(mut rest) = storage.recall()?;
    rest.retain(|id| !ids.contains(id));
    storage.remember(&Untold(rest))
}
