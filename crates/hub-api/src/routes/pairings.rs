//! What a runner itself asks. It has no key of the API, and shows a code or a signature instead.

use autopilot_hub_core::{Error, publishers, runners, signing};
use autopilot_protocol::Timestamp;
use autopilot_protocol::publish::Publisher;
use autopilot_protocol::room::Invalid;
use autopilot_protocol::runner::{
    Admission, Challenge, Pairing, PairingRequest, RoomProof, RoomRunner, Statement,
};
use axum::Json;
use axum::extract::{Path, State};

use crate::error::{Created, Reply, created};
use crate::extract::{SmallBody, require_room_id};
use crate::hosts::{Api, RunnerHost, Store};

/// The room's name has this and the runner's.
const NAME_LENGTH: usize = 150;
const WRAPPERS_NAME: Error = Error::Conflict("The hub has a wrapper of that name. Give another with --name.");
const NOT_PROVED: &str = "The signature is wrong, or its challenge was used before or has expired.";

pub(super) async fn pair(
    State(hub): State<Api<impl RunnerHost>>,
    SmallBody(request): SmallBody<PairingRequest>,
) -> Created<Pairing> {
    let is_wrapper = hub.has_wrapper(&request.name);
    let redeemed = hub.store().write(move |tx| {
        // The code comes first, so that a stranger learns no wrapper's name.
        let maker = runners::redeem_code(tx, &request, Timestamp::now())?;
        if is_wrapper { Err(WRAPPERS_NAME) } else { Ok((maker, request)) }
    });
    let (maker, request) = redeemed.await?;
    let key = hub.create_runner_key(maker).await?;
    created(hub.store().write(move |tx| runners::add(tx, request, key, Timestamp::now())).await?)
}

pub(super) async fn challenge(
    State(hub): State<Api<impl RunnerHost>>,
    Path(id): Path<String>,
) -> Created<Challenge> {
    let row = hub.store().read(move |db| runners::get(db, &id)).await?;
    created(Challenge { challenge: hub.challenges().issue(&row.hub_key, Timestamp::now()) })
}

pub(super) async fn offer_room(
    State(hub): State<Api<impl RunnerHost>>,
    Path((id, room_id)): Path<(String, String)>,
    SmallBody(proof): SmallBody<RoomProof>,
) -> Reply<Admission> {
    let RoomProof { challenge, signature, nonce, offer } = proof;
    let row = hub.store().read(move |db| runners::get(db, &id)).await?;
    let identity = row.runner.identity;
    let statement = Statement::Offering { runner_id: &identity.id, room_id: &room_id, challenge: &challenge };
    if !signing::proves(&signature, statement, &identity.public_key)
        || !hub.challenges().spend(&challenge, &row.hub_key, Timestamp::now())
    {
        return Err(Error::Forbidden(NOT_PROVED.to_owned()).into());
    }
    require_room_id(&room_id)?;
    if !(1..=NAME_LENGTH).contains(&offer.repository.name.chars().count()) {
        return Err(Invalid::new("offer", "must name its repository in 1 to 150 characters").into());
    }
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
