//! Sends Web Push as it becomes due. Rooms say what needs people, and `hub-core` compares that with what was sent.

use std::time::Duration;

use autopilot_hub_api::hosts::{PushHost, Store};
use autopilot_hub_api::push::{self as sending, Identity, PushRequest, Sender};
use autopilot_hub_core::push::{self, Delivery, Outcome};
use autopilot_hub_core::sql::{Json, params};
use autopilot_hub_core::{Channel, Error, Owner, Result};
use autopilot_net::runtime::{sendable, timeout};
use autopilot_protocol::Timestamp;
use autopilot_protocol::push::{PushMessage, Subscription};
use serde::{Deserialize, Serialize};
use worker::{Fetch, Headers, Method, Request, RequestInit, RequestRedirect};

use super::state::LobbyState;
use crate::calls::{Notice, RoomNews};
use crate::settings::Settings;
use crate::storage::Remembered;

/// Time for the screen that the user is at to say so.
const GAP: Duration = Duration::from_secs(1);
const RETRY_AFTER_ERROR: Duration = Duration::from_secs(60);
/// One alarm may make only so many requests.
const DELIVERIES_PER_ALARM: usize = 40;

/// Who this hub is to push services.
#[derive(Default, Serialize, Deserialize)]
struct Signer {
    private_key: String,
    /// An alarm has no request to take this from.
    origin: String,
}

impl Remembered for Signer {
    const NAME: &'static str = "signer";
}

/// Makes the key on first need.
fn signer(lobby: &LobbyState) -> Result<(Identity, String)> {
    let mut signer: Signer = lobby.base.storage.recall()?;
    if signer.private_key.is_empty() {
        signer = Signer {
            private_key: Identity::generate().private_key(),
            origin: lobby.base.origin.borrow().clone(),
        };
        lobby.base.storage.remember(&signer)?;
    }
    Ok((Identity::from_private_key(&signer.private_key).ok_or(Error::Bug)?, signer.origin))
}

impl PushHost for LobbyState {
    fn store(&self) -> &impl Store {
        self
    }

    async fn public_key(&self) -> Result<String> {
        Ok(signer(self)?.0.public_key())
    }

    async fn send(&self, subscription: &Subscription, message: &PushMessage) -> Result<Outcome> {
        let (identity, origin) = signer(self)?;
        let named_services = &Settings(&self.base.env).push_services();
        let request =
            Sender { identity: &identity, origin: &origin, named_services }.request(subscription, message)?;
        Ok(match timeout(sending::TIMEOUT, sendable(post(request))).await {
            Some(Ok(outcome)) => outcome,
            Some(Err(_)) => Outcome::unreachable("no answer"),
            None => Outcome::unreachable("timed out"),
        })
    }
}

async fn post(PushRequest { endpoint, headers, body }: PushRequest) -> worker::Result<Outcome> {
    let mut init = RequestInit::new();
    init.with_method(Method::Post)
        .with_redirect(RequestRedirect::Manual)
        .with_headers(headers.iter().map(|(name, value)| (*name, value.as_str())).collect::<Headers>())
        .with_body(Some(js_sys::Uint8Array::from(&body[..]).into()));
    let response = Fetch::Request(Request::new_with_init(endpoint.as_str(), &init)?).send().await?;
    Ok(sending::outcome(response.status_code(), response.headers().get("retry-after")?.as_deref()))
}

pub(super) async fn take_news(lobby: &LobbyState, notice: Notice) -> Result<()> {
    let Some(news) = notice.news else { return Ok(()) };
    let db = lobby.base.storage.db();
    let is_known = db.exists("SELECT 1 FROM room_news WHERE room_id = ?1", params![notice.room_id])?;
    // A device is told only of what came up after it was added.
    if !is_known && (news.news.is_empty() || !push::has_devices(db)?) {
        return Ok(());
    }
    let due_at = Timestamp::now() + GAP;
    db.execute(
        "INSERT INTO room_news (room_id, news, due_at) VALUES (?1, ?2, ?3)
         ON CONFLICT DO UPDATE SET news = ?2, due_at = min(coalesce(due_at, ?3), ?3)",
        params![notice.room_id, Json((notice.owner, news)), due_at],
    )?;
    lobby.base.wake_by(due_at).await
}

/// It sends one message and then plans anew, since a slow service leaves time for the user to come back or to answer.
pub(super) async fn send_due(lobby: &LobbyState) -> Result<()> {
    let storage = &lobby.base.storage;
    for _ in 0..DELIVERIES_PER_ALARM {
        let now = Timestamp::now();
        let due = "SELECT number, news FROM room_news WHERE due_at <= ?1 ORDER BY due_at LIMIT 1";
        let Some((channel, Json((owner, news)))) = storage.db().optional(due, params![now])? else { break };
        let (ready, due_at) = plan(lobby, channel, owner, &news, now)?;
        storage
            .db()
            .execute("UPDATE room_news SET due_at = ?2 WHERE number = ?1", params![channel, due_at])?;
        if let Some(delivery) = ready {
            deliver(lobby, &delivery).await?;
        }
    }
    let next_at: Option<Timestamp> = storage.db().one("SELECT min(due_at) FROM room_news", &[])?;
    match next_at {
        Some(at) => lobby.base.wake_by(at).await,
        None => Ok(()),
    }
}

/// Gives a message that can go now, and when to look at the room again.
fn plan(
    lobby: &LobbyState,
    channel: Channel,
    owner: Owner,
    room: &RoomNews,
    now: Timestamp,
) -> Result<(Option<Delivery>, Option<Timestamp>)> {
    let concerned = |person: Owner| room.only_for.map_or(person.reads(owner), |only| person == only);
    let plan = push::plan_for(lobby.base.storage.db(), channel, &room.news, concerned, now)?;
    let pause_of = |delivery: &Delivery| {
        lobby.pauses.borrow().get(&delivery.device).copied().filter(|until| *until > now)
    };
    if let Some(ready) = plan.deliveries.iter().find(|delivery| pause_of(delivery).is_none()) {
        return Ok((Some(ready.clone()), Some(now)));
    }
    Ok((None, plan.deliveries.iter().filter_map(pause_of).chain(plan.next_at).min()))
}

async fn deliver(lobby: &LobbyState, delivery: &Delivery) -> Result<()> {
    lobby.transact(|tx| push::note_attempt(tx, delivery))?;
    let sent = lobby.send(&delivery.subscription, &delivery.message).await;
    let outcome = sent
        .unwrap_or_else(|error| Outcome::Postponed { cause: error.to_string(), pause: RETRY_AFTER_ERROR });
    if let Outcome::Postponed { pause, .. } = outcome {
        lobby.pauses.borrow_mut().insert(delivery.device, Timestamp::now() + pause);
    }
    lobby.transact(|tx| push::note_outcome(tx, delivery, &outcome, Timestamp::now()))
}
