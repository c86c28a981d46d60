//! Decides on what the far hub asks, and has this hub's own routes answer it.
//!
//! The far hub is believed only as to who is asking. Whoever that is reaches this one room, by the routes that
//! [`Need`] lists, and never the rest of the machine.

use autopilot_hub_api::error::HttpError;
use autopilot_hub_core::{Caller, Error, Result};
use autopilot_protocol::publish::{Answer, Ask, Need, Permissions, Publisher};
use autopilot_protocol::room::{BODY_LIMIT, Invalid};
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::header::{CONTENT_TYPE, HOST};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use tower::ServiceExt;

const NOT_OFFERED: &str = "A room's publisher takes no such request from another hub.";
const BUSY: &str = "The room's publisher is busy with other requests. Try again.";
const TOO_LARGE: &str = "The answer is larger than 12 MiB, which is the limit through another hub.";

#[derive(Clone)]
pub(crate) struct Answerer {
    router: Router,
    /// The hub's operator, kept to the room.
    caller: Caller,
    publisher: Publisher,
}

impl Answerer {
    pub(crate) fn new(router: Router, operator: &Caller, room_id: String, publisher: Publisher) -> Self {
        Self { router, caller: Caller { only_room: Some(room_id), ..operator.clone() }, publisher }
    }

    pub(super) fn permissions(&self) -> Permissions {
        self.publisher.permissions
    }

    pub(super) fn caller(&self) -> &Caller {
        &self.caller
    }

    pub(super) async fn answer(self, ask: Ask) -> Answer {
        let id = ask.id.clone();
        let response = match self.admit(ask) {
            Ok(request) => self.router.oneshot(request).await.into_response(),
            Err(error) => HttpError(error).into_response(),
        };
        match encode(id.clone(), response).await {
            Some(answer) => answer,
            None => refuse(id, Error::Conflict(TOO_LARGE)).await,
        }
    }

    fn admit(&self, ask: Ask) -> Result<Request> {
        let caller = Caller { role: ask.role, member: ask.member, ..self.caller.clone() };
        let mut request =
            Request::builder().method(ask.method.as_str()).uri(format!("{}?{}", ask.path, ask.query));
        if let Some(key) = ask.idempotency_key {
            request = request.header("idempotency-key", key);
        }
        let request = request.header(HOST, "localhost").extension(caller.clone()).body(ask.body);
        let request = request.map_err(|error| Invalid::new("request", format!("is malformed: {error}")))?;
        // This goes by the path that the router will see.
        let need = Need::of(request.method().as_str(), request.uri().path(), request.body().as_bytes());
        let need = need.ok_or_else(|| Error::Forbidden(NOT_OFFERED.to_owned()))?;
        caller.require_of(&self.publisher, need)?;
        Ok(request.map(Body::from))
    }
}

pub(super) async fn busy(id: String) -> Answer {
    refuse(id, Error::Unavailable(BUSY.to_owned())).await
}

async fn refuse(id: String, error: Error) -> Answer {
    encode(id, HttpError(error).into_response()).await.expect("one sentence is within the limit")
}

/// `None` if it is too large.
async fn encode(id: String, response: Response) -> Option<Answer> {
    let (head, body) = response.into_parts();
    let content_type =
        head.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let body = BASE64_STANDARD.encode(to_bytes(body, BODY_LIMIT).await.ok()?);
    Some(Answer { id, status: head.status.as_u16(), content_type: content_type.to_owned(), body })
}
