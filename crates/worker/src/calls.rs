//! What the parts of the team hub ask of each other. No client reaches these, since the front passes on only `/api`.

use std::future::ready;
use std::time::Duration;

use autopilot_hub_api::hosts::Credential;
use autopilot_hub_core::push::News;
use autopilot_hub_core::{Caller, Error, Owner, Result};
use autopilot_protocol::Timestamp;
use autopilot_protocol::publish::Publisher;
use autopilot_protocol::repo::Target;
use autopilot_protocol::task::TaskOrder;
use futures::{Stream, StreamExt, stream};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use worker::{Env, Headers, Method, Request, RequestInit, Response};

use crate::http::{CALLER, platform_error};
use crate::meter;

pub(crate) const PATH: &str = "/call";
const ROOMS_AT_ONCE: usize = 32;

#[derive(Serialize, Deserialize)]
pub(crate) enum LobbyCall {
    /// Gives the [`Caller`].
    Admit {
        credential: Credential,
        is_event: bool,
    },
    /// Gives the ticket.
    IssueTicket(Caller),
    Revoke {
        caller: Caller,
        id: String,
    },
    /// Gives the daily budget.
    Budget(Caller),
    Notice(Notice),
    /// The room with this id is about to be deleted.
    EndLinksTo(String),
    Maintain,
}

/// What has changed in a room.
#[derive(Serialize, Deserialize)]
pub(crate) struct Notice {
    pub room_id: String,
    pub owner: Owner,
    /// For the sockets that were opened without `tasks=true`, and for those with it.
    pub frames: Vec<String>,
    pub frames_with_tasks: Vec<String>,
    /// If it has changed.
    pub news: Option<RoomNews>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RoomNews {
    pub news: News,
    /// The one person whom it concerns, in a published room. Otherwise it is for all who read the room.
    pub only_for: Option<Owner>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum RoomCall {
    /// Gives the room, which may have been made before.
    Create(NewRoom),
    /// Gives the reply of `POST /api/tunnel/register`.
    Register { caller: Caller, repository: Target },
    /// Gives the tasks that the room's runner has started.
    Order { caller: Caller, order: Box<TaskOrder>, key: String },
    /// Gives a page of the calls that changed from then on, each with that time.
    Calls(Timestamp),
    /// These keys have been revoked.
    Disown(Vec<String>),
    /// The nightly clean-up, as of this time.
    Maintain(Timestamp),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct NewRoom {
    pub id: String,
    pub owner: Owner,
    pub name: String,
    pub repository: Option<String>,
    pub publisher: Option<Publisher>,
}

/// The way to one Durable Object.
pub(crate) struct Object<'a> {
    env: &'a Env,
    binding: &'static str,
    name: &'a str,
    origin: &'a str,
}

impl<'a> Object<'a> {
    pub(crate) fn lobby(env: &'a Env) -> Self {
        Self { env, binding: "LOBBY", name: "lobby", origin: "https://team.invalid" }
    }

    pub(crate) fn room(env: &'a Env, id: &'a str) -> Self {
        Self { binding: "ROOMS", name: id, ..Self::lobby(env) }
    }

    /// For a call whose answer names the hub's address.
    pub(crate) fn under(self, origin: &'a str) -> Self {
        Self { origin, ..self }
    }

    pub(crate) async fn fetch(&self, request: Request) -> Result<Response> {
        meter::count(|counts| counts.object_requests += 1);
        let stub = self.env.durable_object(self.binding).and_then(|objects| objects.get_by_name(self.name));
        stub.map_err(platform_error)?.fetch_with_request(request).await.map_err(platform_error)
    }

    pub(crate) async fn call<T: DeserializeOwned>(&self, call: &impl Serialize) -> Result<T> {
        let mut init = RequestInit::new();
        init.with_method(Method::Post).with_body(Some(to_json(call)?.into()));
        self.ask(PATH, &init).await
    }

    /// A route of the API, with its query, for a caller who has been let in.
    pub(crate) async fn route<T: DeserializeOwned>(
        &self,
        method: Method,
        route: &str,
        caller: &Caller,
    ) -> Result<T> {
        let headers = Headers::new();
        name_caller(&headers, caller)?;
        self.ask(route, RequestInit::new().with_method(method).with_headers(headers)).await
    }

    async fn ask<T: DeserializeOwned>(&self, route: &str, init: &RequestInit) -> Result<T> {
        let request =
            Request::new_with_init(&format!("{}{route}", self.origin), init).map_err(platform_error)?;
        let mut response = self.fetch(request).await?;
        let body = response.text().await.map_err(platform_error)?;
        if response.status_code() >= 400 {
            return Err(refusal(&response, &body));
        }
        serde_json::from_str(&body).map_err(|error| platform_error(error.into()))
    }
}

/// Asks each room, several at a time, and gives the answers in order. A room that is gone gives none.
pub(crate) fn ask_each<Room, T, Asking: Future<Output = Result<T>>>(
    rooms: impl IntoIterator<Item = Room>,
    ask: impl FnMut(Room) -> Asking,
) -> impl Stream<Item = Result<T>> {
    let is_there = |answer: &Result<T>| ready(!matches!(answer, Err(error) if error.http_status() == 404));
    stream::iter(rooms).map(ask).buffered(ROOMS_AT_ONCE).filter(is_there)
}

/// Each room is told even if another fails.
pub(crate) async fn tell_rooms(env: &Env, rooms: &[String], call: &RoomCall) -> Result<()> {
    let outcomes: Vec<_> =
        ask_each(rooms, async |id| Object::room(env, id).call::<()>(call).await).collect().await;
    outcomes.into_iter().collect()
}

pub(crate) fn name_caller(headers: &Headers, caller: &Caller) -> Result<()> {
    headers.set(CALLER, &to_json(caller)?).map_err(platform_error)
}

pub(crate) fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|_| Error::Bug)
}

/// The error that gives the same reply again.
fn refusal(response: &Response, body: &str) -> Error {
    let retry_after = response.headers().get("retry-after").ok().flatten();
    if let Some(seconds) = retry_after.and_then(|seconds| seconds.parse::<u64>().ok()) {
        return Error::RateLimited(Duration::from_secs(seconds.saturating_sub(1)));
    }
    let said: Value = serde_json::from_str(body).unwrap_or_default();
    Error::Relayed {
        status: response.status_code(),
        message: said["error"].as_str().unwrap_or(body).to_owned(),
    }
}
