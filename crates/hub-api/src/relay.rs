//! In a published room, whatever would change it or read its files goes to its publisher.
//!
//! The publisher decides. Its permissions are checked here as well, so that a refusal needs no publisher.

use std::time::Duration;

use autopilot_hub_core::{Caller, Error, Result, RoomNumber, held_asks, publishers, rooms, steering, tasks};
use autopilot_net::runtime::timeout;
use autopilot_protocol::Timestamp;
use autopilot_protocol::bodies::Held;
use autopilot_protocol::fleet::StopResult;
use autopilot_protocol::publish::{Answer, Ask, Down, Need, Publisher, can_wait};
use autopilot_protocol::room::Invalid;
use autopilot_protocol::task::{Task, TaskOrder};
use axum::Json;
use axum::extract::{FromRequest, Request};
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde_json::json;
use url::form_urlencoded;
use uuid::Uuid;

use crate::askers::{body_of, cause_in, unreadable};
use crate::error::HttpResult;
use crate::extract::Body;
use crate::hosts::{Api, RoomHost, Store};

/// A client gives up a little later.
const ANSWER_LIMIT: Duration = Duration::from_secs(40);
/// For what is kept anyway, and for a stop, whose outcome the user is waiting for.
const SHORT_ANSWER_LIMIT: Duration = Duration::from_secs(10);
/// Of an ask that is neither kept nor an order, since nothing counts how many of those are on their way.
const UNHELD_BYTES: usize = 256 * 1024;

/// Whether a request about a published room needs [`intercept`]. Any other only reads the copy.
pub fn is_intercepted(request: &Request) -> bool {
    !matches!(*request.method(), Method::GET | Method::HEAD) || is_relayed(request)
}

fn is_relayed(request: &Request) -> bool {
    Need::of(method_of(request).as_str(), request.uri().path(), &[]).is_some()
}

/// A route answers HEAD by running what it runs for GET.
fn method_of(request: &Request) -> Method {
    if request.method() == Method::HEAD { Method::GET } else { request.method().clone() }
}

/// Serves a request about the published room with this id, or about one of its tasks.
pub async fn intercept(
    hub: &Api<impl RoomHost>,
    caller: Caller,
    room_id: String,
    request: Request,
    next: Next,
) -> HttpResult<Response> {
    let relay = Relay::open(&**hub, caller, room_id).await?;
    if is_relayed(&request) {
        let (method, uri) = (method_of(&request), request.uri().clone());
        let body = Body::from_request(request, hub).await?;
        let ask = relay.ask_for(&method, uri.path(), uri.query().unwrap_or_default(), body)?;
        return Ok(relay.pass_on(ask).await?);
    }
    match (request.method(), &request.uri().path().split('/').skip(2).collect::<Vec<_>>()[..]) {
        (&Method::DELETE, ["rooms", _]) => {}
        // A mark holds back the publisher's notifications.
        (&Method::POST, ["rooms", _, "inbox"]) => relay.caller.require_of(&relay.publisher, Need::Steer)?,
        _ => return Err(Error::READ_ONLY.into()),
    }
    Ok(next.run(request).await)
}

/// Has the runner of a room start the order's tasks.
pub async fn order(
    hub: &impl RoomHost,
    caller: Caller,
    room_id: String,
    order: &TaskOrder,
    key: String,
) -> Result<Vec<Task>> {
    let relay = Relay::open(hub, caller.clone(), room_id.clone()).await?;
    let ask = Ask { idempotency_key: Some(key), body: json!(order).to_string(), ..relay.post("/api/tasks") };
    relay.check(&ask)?;
    // Only an order whose fate is unknown fails as unavailable, since a repeat of that must come here again.
    let answer = relay.ask_now(ask, ANSWER_LIMIT).await?.map_err(|silence| match silence {
        Silence::Away => Error::Obstructed(relay.explain(silence)),
        Silence::Left | Silence::Slow => Error::Unavailable(relay.explain(silence)),
    })?;
    if answer.status == StatusCode::FAILED_DEPENDENCY {
        return Err(Error::Obstructed(cause_in(&answer)));
    }
    let started: Vec<Task> = read(&answer)?;
    // It has sent them before its answer. They are read from the copy, which says whose they are.
    let caller = Caller { only_room: Some(room_id), ..caller };
    let copies = hub.store().read(move |db| {
        let copied =
            started.iter().map(|task| tasks::get(db, tasks::find(db, &caller, &task.id)?, Timestamp::now()));
        copied.collect::<Result<_>>().map_err(|_| unreadable())
    });
    copies.await
}

pub(crate) async fn stop_all(
    hub: &impl RoomHost,
    caller: Caller,
    room_id: String,
) -> Result<Vec<StopResult>> {
    let relay = Relay::open(hub, caller, room_id.clone()).await?;
    match relay.call::<Vec<StopResult>>(relay.post("/api/fleet/stop"), SHORT_ANSWER_LIMIT).await {
        Ok(results) => Ok(results.into_iter().filter(|result| result.room_id == room_id).collect()),
        Err(error) => {
            let room = relay.room;
            hub.store()
                .read(move |db| steering::cannot_stop_any(db, room, &error.to_string(), Timestamp::now()))
                .await
        }
    }
}

/// The way from one caller to one room's publisher.
struct Relay<'a, Hub> {
    hub: &'a Hub,
    caller: Caller,
    room: RoomNumber,
    publisher: Publisher,
}

/// Why there is no answer.
#[derive(Clone, Copy)]
enum Silence {
    Away,
    Left,
    Slow,
}

impl<'a, Hub: RoomHost> Relay<'a, Hub> {
    async fn open(hub: &'a Hub, caller: Caller, room_id: String) -> Result<Self> {
        let reader = caller.clone();
        let read = hub.store().read(move |db| {
            let room = rooms::find(db, &reader, &room_id)?;
            Ok((room, publishers::of(db, room)?))
        });
        let (room, publisher) = read.await?;
        Ok(Self { hub, caller, room, publisher })
    }

    fn post(&self, path: &str) -> Ask {
        Ask {
            id: Uuid::new_v4().simple().to_string(),
            member: self.caller.member.clone(),
            role: self.caller.role,
            method: Method::POST.to_string(),
            path: path.to_owned(),
            query: String::new(),
            idempotency_key: None,
            body: String::new(),
        }
    }

    fn ask_for(&self, method: &Method, path: &str, query: &str, body: Body) -> Result<Ask> {
        // This hub's own credentials go no further.
        let query = form_urlencoded::parse(query.as_bytes()).filter(|(name, _)| name != "token");
        Ok(Ask {
            method: method.to_string(),
            query: form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish(),
            body: str::from_utf8(&body.bytes)
                .map_err(|_| Invalid::new("body", "must be JSON in UTF-8"))?
                .to_owned(),
            idempotency_key: body.into_idempotency_key(),
            ..self.post(path)
        })
    }

    fn check(&self, ask: &Ask) -> Result<()> {
        let need = Need::of(&ask.method, &ask.path, ask.body.as_bytes()).ok_or(Error::READ_ONLY)?;
        self.caller.require_of(&self.publisher, need)?;
        if self.publisher.is_revoked() {
            let remedy = "Pair it again to go on with its tasks, or delete its room.";
            return Err(Error::Obstructed(format!("{} {remedy}", self.publisher.absence())));
        }
        Ok(())
    }

    async fn pass_on(&self, ask: Ask) -> Result<Response> {
        self.check(&ask)?;
        if can_wait(&ask.method, &ask.path) {
            return self.hold(ask).await;
        }
        if ask.body.len() > UNHELD_BYTES {
            return Err(Invalid::new("body", "must be at most 256 KiB in a published room").into());
        }
        reply(&self.answer_to(ask, ANSWER_LIMIT).await?)
    }

    async fn call<T: DeserializeOwned>(&self, ask: Ask, limit: Duration) -> Result<T> {
        self.check(&ask)?;
        read(&self.answer_to(ask, limit).await?)
    }

    async fn answer_to(&self, ask: Ask, limit: Duration) -> Result<Answer> {
        self.ask_now(ask, limit).await?.map_err(|silence| Error::Unavailable(self.explain(silence)))
    }

    async fn ask_now(&self, ask: Ask, limit: Duration) -> Result<Result<Answer, Silence>> {
        let id = ask.id.clone();
        let frame = serde_json::to_string(&Down::Ask(ask)).map_err(|_| Error::Bug)?;
        Ok(self.send(id, frame, limit).await)
    }

    fn explain(&self, silence: Silence) -> String {
        match silence {
            Silence::Away => format!("{} Try again once it is back.", self.publisher.absence()),
            Silence::Left | Silence::Slow => {
                format!("{} did not answer, so what it did is unknown.", self.publisher.computer())
            }
        }
    }

    /// Keeps `ask` until the publisher has answered it.
    async fn hold(&self, ask: Ask) -> Result<Response> {
        let (room, caller) = (self.room, self.caller.clone());
        let (id, frame) = self.hub.store().write(move |tx| held_asks::hold(tx, room, &caller, ask)).await?;
        let cause = match self.send(id, frame, SHORT_ANSWER_LIMIT).await {
            Ok(answer) if answer.status < 500 => return reply(&answer),
            Err(Silence::Away | Silence::Left) => self.publisher.absence(),
            _ => format!("{} has not taken this yet.", self.publisher.computer()),
        };
        let held = format!("{cause} The hub keeps this, and passes it on when it can.");
        Ok((StatusCode::ACCEPTED, Json(Held { held })).into_response())
    }

    async fn send(&self, id: String, frame: String, limit: Duration) -> Result<Answer, Silence> {
        let answer = self.hub.askers().add(self.room, id);
        if !self.hub.send_to_publisher(self.room, frame) {
            return Err(Silence::Away);
        }
        timeout(limit, answer).await.ok_or(Silence::Slow)?.or(Err(Silence::Left))
    }
}

fn read<T: DeserializeOwned>(answer: &Answer) -> Result<T> {
    if !status_of(answer)?.is_success() {
        return Err(Error::Relayed { status: answer.status, message: cause_in(answer) });
    }
    serde_json::from_slice(&body_of(answer)?).map_err(|_| unreadable())
}

/// No publisher may redirect anyone, or sign them out.
fn status_of(answer: &Answer) -> Result<StatusCode> {
    let is_usable = |status: &StatusCode| {
        status.is_success() || (status.as_u16() >= 400 && *status != StatusCode::UNAUTHORIZED)
    };
    StatusCode::from_u16(answer.status).ok().filter(is_usable).ok_or_else(unreadable)
}

/// Whatever a publisher sends, it must not run as a page of this origin.
fn reply(answer: &Answer) -> Result<Response> {
    let kind = answer.content_type.as_str();
    let is_inert =
        matches!(kind, "application/json" | "image/png" | "image/jpeg" | "image/gif" | "image/webp");
    let headers =
        [(CONTENT_TYPE, if is_inert { kind } else { "application/octet-stream" }), crate::headers::INERT];
    Ok((status_of(answer)?, headers, body_of(answer)?).into_response())
}
