//! The parts of a request, each refused with a message that names what is wrong.

use std::collections::HashMap;
use std::convert::Infallible;
use std::str::FromStr;
use std::time::Duration;

use autopilot_hub_core::rooms::Listed;
use autopilot_hub_core::{Caller, Error};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::room::Invalid;
use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::error::HttpError;
use crate::state::AppState;

const IDEMPOTENCY_KEY_LIMIT: usize = 200;
/// Larger bodies are read and stored a few at a time, so that many at once cannot fill the memory.
const SMALL_BODY: u64 = 64 * 1024;
static LARGE_BODIES: Semaphore = Semaphore::const_new(4);
const BODY_TIMEOUT: Duration = Duration::from_secs(60);

/// The query string. An empty value counts as absent.
pub(super) struct Parameters(HashMap<String, String>);

impl Parameters {
    fn of(parts: &Parts) -> Self {
        let pairs = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        Self(pairs.into_owned().filter(|(_, value)| !value.is_empty()).collect())
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub(super) fn required(&self, name: &'static str) -> Result<&str, Invalid> {
        self.text(name).ok_or_else(|| Invalid::new(name, "is required"))
    }

    pub(super) fn parsed<T: FromStr>(
        &self,
        name: &'static str,
        expected: &str,
    ) -> Result<Option<T>, Invalid> {
        // An unescaped plus, as in a time's offset, arrives as a space.
        let parse = |text: &str| text.parse().or_else(|_| text.replace(' ', "+").parse());
        self.text(name).map(parse).transpose().map_err(|_| Invalid::new(name, format!("must be {expected}")))
    }

    pub(super) fn seq(&self, name: &'static str) -> Result<Option<u64>, Invalid> {
        self.parsed(name, "a whole number")
    }

    pub(super) fn time(&self, name: &'static str) -> Result<Option<Timestamp>, Invalid> {
        self.parsed(name, "an ISO time, such as 2026-02-09T10:30:00Z")
    }

    pub(super) fn flag(&self, name: &'static str) -> Result<bool, Invalid> {
        Ok(self.parsed(name, "true or false")?.unwrap_or(false))
    }

    /// With `tasks=true`, the client lists tasks itself.
    pub(super) fn listed_agents(&self) -> Result<Listed, Invalid> {
        Ok(if self.flag("tasks")? { Listed::Recent } else { Listed::All })
    }

    /// Whom to read records for. With `masked=true`, an operator gets them as a viewer would.
    pub(super) fn reader(&self, caller: Caller) -> Result<Caller, Invalid> {
        Ok(if self.flag("masked")? { Caller { role: Role::Viewer, ..caller } } else { caller })
    }

    /// A larger limit than `max` gives `max`.
    pub(super) fn limit(&self, default: u64, max: u64) -> Result<u64, Invalid> {
        let limit = self.parsed::<std::num::NonZeroU64>("limit", "a whole number above zero")?;
        Ok(limit.map_or(default, |limit| limit.get().min(max)))
    }
}

impl<State: Sync> FromRequestParts<State> for Parameters {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> Result<Self, Infallible> {
        Ok(Self::of(parts))
    }
}

impl FromRequestParts<AppState> for Caller {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, hub: &AppState) -> Result<Self, HttpError> {
        let header = parts.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        if let Some((scheme, key)) = header
            && scheme.eq_ignore_ascii_case("bearer")
        {
            return Ok(hub.store.authenticate(key.trim()).await?);
        }
        let parameters = Parameters::of(parts);
        if let Some(key) = parameters.text("token") {
            return Ok(hub.store.authenticate(key).await?);
        }
        let is_socket = parts.uri.path().ends_with("/ws");
        let ticket = parameters.text("ticket").filter(|_| is_socket).ok_or(Error::MissingKey)?;
        Ok(hub.store.reauthenticate(&hub.tickets.redeem(ticket, Timestamp::now())?).await?)
    }
}

/// A request's body, with the key under which it counts only once.
pub(super) struct Body {
    pub bytes: Bytes,
    pub idempotency_key: Option<String>,
    _permit: Option<SemaphorePermit<'static>>,
}

impl Body {
    /// The body as `T`. An empty one is an empty object.
    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, Invalid> {
        let json = if self.bytes.is_empty() { b"{}" } else { &*self.bytes };
        serde_json::from_slice(json)
            .map_err(|error| Invalid::new("body", format!("is not as expected: {error}")))
    }
}

impl<State: Send + Sync> FromRequest<State> for Body {
    type Rejection = HttpError;

    async fn from_request(request: Request, state: &State) -> Result<Self, HttpError> {
        let key = request.headers().get("idempotency-key").filter(|key| !key.is_empty());
        if key.is_some_and(|key| key.len() > IDEMPOTENCY_KEY_LIMIT) {
            let problem = format!("must be at most {IDEMPOTENCY_KEY_LIMIT} bytes");
            return Err(Invalid::new("Idempotency-Key", problem).into());
        }
        let idempotency_key = key.map(|key| key.as_bytes().escape_ascii().to_string());
        let is_small = request.body().size_hint().upper().is_some_and(|bytes| bytes <= SMALL_BODY);
        let permit = if is_small { None } else { LARGE_BODIES.acquire().await.ok() };
        let bytes = tokio::time::timeout(BODY_TIMEOUT, Bytes::from_request(request, state)).await;
        match bytes.map_err(|_| Invalid::new("body", "did not arrive in time"))? {
            Ok(bytes) => Ok(Self { bytes, idempotency_key, _permit: permit }),
            Err(rejection) if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE => {
                Err(Error::TooLarge.into())
            }
            Err(_) => Err(Invalid::new("body", "was cut short").into()),
        }
    }
}
