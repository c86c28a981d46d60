//! Lets requests in, and counts their events.

use std::time::Duration;

use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::hosts::{Api, Credential};
use autopilot_hub_api::rate::{self, RateLimit};
use autopilot_hub_core::{Caller, Result, SecretHash, keys};
use autopilot_net::runtime::sleep;
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;

use super::state::LobbyState;
use crate::directory::Directory;
use crate::directory::keys::Admitted;
use crate::settings::Settings;

/// A key is looked up again after this, which also notes that it is in use. A revocation counts at once.
const KEPT_FOR: Duration = Duration::from_secs(60);

pub(super) async fn admit(lobby: &Api<LobbyState>, credential: Credential, is_event: bool) -> Result<Caller> {
    let secret_hash = match credential {
        Credential::Key(key) => SecretHash::of(&key),
        Credential::Ticket(ticket) => lobby.tickets.redeem(&ticket, Timestamp::now())?.secret_hash,
    };
    let Admitted { caller, .. } = look_up(lobby, secret_hash).await?;
    if is_event && caller.role >= Role::Agent {
        let per_minute = Settings(&lobby.base.env).event_rate()?;
        stay_awake(lobby);
        lobby
            .event_rate
            .get_or_init(|| RateLimit::new(per_minute))
            .count(&caller.key_id, Timestamp::now())?;
    }
    Ok(caller)
}

pub(super) fn issue_ticket(lobby: &Api<LobbyState>, caller: Caller) -> String {
    stay_awake(lobby);
    lobby.tickets.issue(caller, Timestamp::now())
}

pub(super) async fn look_up(lobby: &LobbyState, secret_hash: SecretHash) -> Result<Admitted> {
    let now = Timestamp::now();
    if let Some((admitted, at)) = lobby.admitted.borrow().get(&secret_hash)
        && now.since(*at) < KEPT_FOR
    {
        return Ok(admitted.clone());
    }
    let _unchanged = lobby.key_changes.read().await;
    let admitted = Directory::open(&lobby.base.env)?.authenticate(secret_hash, now).await?;
    lobby.admitted.borrow_mut().insert(secret_hash, (admitted.clone(), now));
    Ok(admitted)
}

/// For as long as a ticket or a count that is made now matters. A timer keeps an object from hibernating.
fn stay_awake(lobby: &Api<LobbyState>) {
    let now = Timestamp::now();
    if lobby.awake_until.replace(now + rate::WINDOW) > now {
        return;
    }
    let own = lobby.clone();
    lobby.base.state.wait_until(async move {
        while Timestamp::now() < own.awake_until.get() {
            sleep(own.awake_until.get().since(Timestamp::now())).await;
        }
    });
}

/// For the routes of Web Push, to which each member is an owner of their own.
#[worker::send]
pub(super) async fn as_person(
    State(lobby): State<Api<LobbyState>>,
    caller: Caller,
    mut request: Request,
    next: Next,
) -> HttpResult<Response> {
    caller.require(Role::Operator)?;
    let Admitted { device, .. } = look_up(&lobby, caller.secret_hash).await?;
    let person = caller.as_person();
    lobby.transact(|tx| keys::adopt(tx, &person, device.as_deref(), Timestamp::now()))?;
    request.extensions_mut().insert(person);
    Ok(next.run(request).await)
}
