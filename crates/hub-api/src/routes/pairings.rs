//! What a runner itself asks. It has no key of the API, and shows a code or a signature instead.

use autopilot_hub_core::{Error, publishers, runners, signing};
use autopilot_protocol::Timestamp;
use autopilot_protocol::publish::Publisher;
use autopilot_protocol::runner::{
    Admission, Challenge, Pairing, PairingRequest, RoomProof, RoomRunner, Statement,
};
use axum::Json;
use axum::extract::{Path, State};

use crate::error::{Created, Reply, created};
use crate::extract::{SmallBody, require_room_id};
use crate::hosts::{Api, RunnerHost, Store};
use crate::rate;

/// For one runner. That is enough for each of its rooms to try a few times.
const OPEN_CHALLENGES: usize = 200;
const NOT_PROVED: &str = "The signature is wrong, or its challenge was used before or has expired.";

pub(super) async fn pair(
    State(hub): State<Api<impl RunnerHost>>,
    SmallBody(request): SmallBody<PairingRequest>,
) -> Created<Pairing> {
    let redeemed =
        hub.store().write(move |tx| Ok((runners::redeem_code(tx, &request, Timestamp::now())?, request)));
    let (maker, request) = redeemed.await?;
    let key = hub.create_runner_key(maker).await?;
    created(hub.store().write(move |tx| runners::add(tx, request, key, Timestamp::now())).await?)
}

pub(super) async fn challenge(
    State(hub): State<Api<impl RunnerHost>>,
    Path(id): Path<String>,
) -> Created<Challenge> {
    let id = hub.store().read(move |db| runners::get(db, &id)).await?.runner.identity.id;
    let now = Timestamp::now();
    if hub.challenges().count(|holder| *holder == id, now) >= OPEN_CHALLENGES {
        return Err(Error::RateLimited(rate::WINDOW).into());
    }
    created(Challenge { challenge: hub.challenges().issue(id, now) })
}

pub(super) async fn offer_room(
    State(hub): State<Api<impl RunnerHost>>,
    Path((id, room_id)): Path<(String, String)>,
    SmallBody(proof): SmallBody<RoomProof>,
) -> Reply<Admission> {
    let RoomProof { challenge, signature, nonce, offer } = proof;
    let row = hub.store().read(move |db| runners::get(db, &id)).await?;
    let identity = row.runner.identity;
    let is_fresh =
        hub.challenges().redeem(&challenge, Timestamp::now()).is_ok_and(|holder| holder == identity.id);
    let statement = Statement::Offering { runner_id: &identity.id, room_id: &room_id, challenge: &challenge };
    if !is_fresh || !signing::proves(&signature, statement, &identity.public_key) {
        return Err(Error::Forbidden(NOT_PROVED.to_owned()).into());
    }
    require_room_id(&room_id)?;
    let (runner_id, added) = (identity.id.clone(), room_id.clone());
    hub.store().write(move |tx| runners::add_room(tx, &runner_id, &added)).await?;

    let repository = offer.repository.name.clone();
    let runner = Some(Box::new(RoomRunner { identity, offer, is_revoked: false }));
    let publisher = Publisher { member: row.runner.member, runner, ..Publisher::default() };
    hub.claim_room(room_id, publishers::room_name(&repository, &publisher), publisher).await?;
    let ticket = hub.tickets().issue(row.caller, Timestamp::now());
    Ok(Json(Admission {
        signature: row.hub_key.sign(Statement::Admitting { nonce: &nonce, ticket: &ticket }),
        ticket,
    }))
}
