//! In a published room, whatever would change it or read its files goes to its publisher.
//!
//! The publisher decides. Its permissions are checked here as well, so that a refusal needs no publisher.

use std::time::Duration;

use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::extract::Body;
use autopilot_hub_api::hosts::Api;
use autopilot_hub_core::sql::params;
use autopilot_hub_core::{Caller, Error, Result, SecretHash, keys, rooms, steering};
use autopilot_net::runtime::timeout;
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::publish::{Answer, Ask, Down, Need, Publisher, can_wait};
use autopilot_protocol::room::Invalid;
use axum::Json;
use axum::extract::{FromRequest, Request, State};
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::channel::oneshot;
use serde_json::json;
use url::form_urlencoded;

use super::publisher;
use super::state::RoomState;
use crate::calls::to_json;
use crate::host::TeamHost;

/// A client gives up a little later.
const ANSWER_LIMIT: Duration = Duration::from_secs(40);
/// For what is kept anyway.
const HELD_ANSWER_LIMIT: Duration = Duration::from_secs(10);
const HELD_LIMIT: u64 = 100;
/// They are all sent at once when the publisher comes back.
const HELD_BYTES: usize = 16 * 1024 * 1024;
/// Of any other ask, since nothing counts how many of those are on their way.
const UNHELD_BYTES: usize = 256 * 1024;
const READ_ONLY: Error =
    Error::Conflict("This room is a copy that another hub publishes, so only that hub can do this.");
const TOO_MANY: &str = "Too much already waits for this room's publisher to come back. Try again then.";

#[worker::send]
pub(super) async fn intercept(
    State(room): State<Api<RoomState>>,
    request: Request,
    next: Next,
) -> HttpResult<Response> {
    let Some(caller) = request.extensions().get::<Caller>().cloned() else {
        return Ok(next.run(request).await);
    };
    room.require_unrevoked(&caller)?;
    let (method, path) = (request.method().clone(), request.uri().path().to_owned());
    let Some(publisher) = room.publisher()? else {
        adopt_if_steering(&room, &caller, &method, &path)?;
        return Ok(next.run(request).await);
    };
    let is_relayed = Need::of(method.as_str(), &path, &[]).is_some();
    if !is_relayed && matches!(method, Method::GET | Method::HEAD) {
        return Ok(next.run(request).await);
    }
    let identity = room.identity()?;
    rooms::find(room.db()?, &caller, &identity.id)?;
    if !is_relayed {
        match (method, path.strip_prefix(&format!("/api/rooms/{}", identity.id))) {
            (Method::DELETE, Some("")) => {}
            // A mark holds back the publisher's notifications.
            (Method::POST, Some("/inbox")) => caller.require_of(&publisher, Need::Steer)?,
            _ => return Err(READ_ONLY.into()),
        }
        return Ok(next.run(request).await);
    }
    match relay(&room, &publisher, &caller, request).await {
        Err(error) if path == "/api/fleet/stop" => {
            let at_work = steering::cannot_stop_any(
                room.db()?,
                identity.number,
                &error.0.to_string(),
                Timestamp::now(),
            );
            Ok(Json(at_work?).into_response())
        }
        outcome => outcome,
    }
}

/// Steering can renew a tunnel's token, which then belongs to the caller's key.
fn adopt_if_steering(room: &RoomState, caller: &Caller, method: &Method, path: &str) -> Result<()> {
    let is_steering = method == Method::POST && path.contains("/agents/") && caller.role == Role::Operator;
    if is_steering { room.transact(|tx| keys::adopt(tx, caller, None, Timestamp::now())) } else { Ok(()) }
}

async fn relay(
    room: &Api<RoomState>,
    publisher: &Publisher,
    caller: &Caller,
    request: Request,
) -> HttpResult<Response> {
    let (method, uri) = (request.method().to_string(), request.uri().clone());
    let body = Body::from_request(request, room).await?;
    let need = Need::of(&method, uri.path(), &body.bytes).ok_or(READ_ONLY)?;
    caller.require_of(publisher, need)?;
    if body.bytes.len() > UNHELD_BYTES && !can_wait(&method, uri.path()) {
        return Err(Invalid::new("body", "must be at most 256 KiB in a published room").into());
    }
    // The team hub's own credentials go no further.
    let query = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes())
        .filter(|(name, _)| name != "token");
    let ask = Ask {
        id: keys::new_token(&TeamHost),
        member: caller.member.clone(),
        role: caller.role,
        path: uri.path().to_owned(),
        query: form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish(),
        idempotency_key: body.idempotency_key.clone(),
        body: str::from_utf8(&body.bytes)
            .map_err(|_| Invalid::new("body", "must be JSON in UTF-8"))?
            .to_owned(),
        method,
    };
    drop(body);
    if can_wait(&ask.method, &ask.path) {
        return hold(room, publisher, caller, ask).await;
    }
    if publisher::connected(room).is_none() {
        return Err(Error::Unavailable(format!("{} Try again once it is back.", publisher.absence())).into());
    }
    let id = ask.id.clone();
    let answer = send(room, id, to_json(&Down::Ask(ask))?, ANSWER_LIMIT).await.ok_or_else(|| {
        Error::Unavailable(format!(
            "The computer that {} publishes from did not answer, so what it did is unknown.",
            publisher.name()
        ))
    })?;
    Ok(reply(answer)?)
}

/// Keeps `ask` until the publisher has answered it. A repeat is the same ask again, and a later answer replaces an earlier one.
async fn hold(
    room: &RoomState,
    publisher: &Publisher,
    caller: &Caller,
    mut ask: Ask,
) -> HttpResult<Response> {
    let is_message = ask.path.ends_with("/messages");
    ask.idempotency_key = is_message.then(|| ask.idempotency_key.take().unwrap_or_else(|| ask.id.clone()));
    let id = SecretHash::of(&to_json(&(&ask.path, &ask.idempotency_key))?).to_hex();
    let frame = to_json(&Down::Ask(Ask { id: id.clone(), ..ask }))?;
    let db = room.db()?;
    let others = "SELECT count(*), total(bytes) FROM held_asks WHERE id != ?1";
    let (count, bytes): (u64, usize) = db.one(others, params![id])?;
    if count >= HELD_LIMIT || (count > 0 && bytes + frame.len() > HELD_BYTES) {
        return Err(Error::Unavailable(TOO_MANY.to_owned()).into());
    }
    db.execute(
        "INSERT INTO held_asks (id, key_id, is_message, bytes, frame) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET key_id = ?2, bytes = ?4, frame = ?5 WHERE NOT is_message",
        params![id, caller.key_id, is_message, frame.len(), frame],
    )?;
    let cause = match send(room, id, frame, HELD_ANSWER_LIMIT).await {
        Some(answer) if answer.status < 500 => return Ok(reply(answer)?),
        _ if publisher::connected(room).is_none() => publisher.absence(),
        _ => format!("The computer that {} publishes from has not taken this yet.", publisher.name()),
    };
    let held = format!("{cause} The team hub keeps it, and passes it on when it can.");
    Ok((StatusCode::ACCEPTED, Json(json!({"held": held}))).into_response())
}

/// `None` if the publisher is away, leaves, or takes too long.
async fn send(room: &RoomState, id: String, frame: String, limit: Duration) -> Option<Answer> {
    let socket = publisher::connected(room)?;
    let (sender, answer) = oneshot::channel();
    room.asking.borrow_mut().retain(|_, waiting| waiting.iter().any(|sender| !sender.is_canceled()));
    room.asking.borrow_mut().entry(id).or_default().push(sender);
    socket.send(&frame);
    drop(frame);
    timeout(limit, answer).await?.ok()
}

/// Whatever a member's computer sends, it must not run as a page of this origin, nor sign anyone out.
fn reply(Answer { status, content_type, body, .. }: Answer) -> Result<Response> {
    let unreadable = || Error::Upstream("The publisher's answer cannot be read.".to_owned());
    let is_usable = |status: &StatusCode| {
        status.is_success() || (status.as_u16() >= 400 && *status != StatusCode::UNAUTHORIZED)
    };
    let status = StatusCode::from_u16(status).ok().filter(is_usable).ok_or_else(unreadable)?;
    let is_inert = matches!(
        &*content_type,
        "application/json" | "image/png" | "image/jpeg" | "image/gif" | "image/webp"
    );
    let headers = [
        (CONTENT_TYPE, if is_inert { &content_type } else { "application/octet-stream" }),
        (CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'"),
    ];
    Ok((status, headers, BASE64_STANDARD.decode(body).map_err(|_| unreadable())?).into_response())
}
