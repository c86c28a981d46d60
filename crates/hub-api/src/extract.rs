//! The parts of a request, each refused with a message that names what is wrong.

use std::collections::HashMap;
use std::convert::Infallible;
use std::num::NonZeroU32;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use autopilot_domain::raw_json::has_more_values;
use autopilot_hub_core::rooms::Listed;
use autopilot_hub_core::{Caller, Error};
use autopilot_net::runtime::timeout;
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::repo::Target;
use autopilot_protocol::review::{DiffQuery, Span};
use autopilot_protocol::room::Invalid;
use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::header::{AUTHORIZATION, CONTENT_LENGTH};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, Uri};
use serde::de::DeserializeOwned;
use tokio::sync::OwnedSemaphorePermit;

use crate::error::HttpError;
use crate::hosts::{Api, Credential, Gate};

const IDEMPOTENCY_KEY_LIMIT: usize = 200;
/// A larger one waits for its turn.
const SMALL_BODY: u64 = 64 * 1024;
/// Each takes about a hundred bytes once it is parsed.
const VALUE_LIMIT: usize = 200_000;
const OPEN_BODY_LIMIT: usize = 8 * 1024;
const BODY_TIMEOUT: Duration = Duration::from_secs(60);

/// The query string. An empty value counts as absent.
pub struct Parameters(HashMap<String, String>);

impl Parameters {
    pub fn of(uri: &Uri) -> Self {
        let pairs = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
        Self(pairs.into_owned().filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn required(&self, name: &'static str) -> Result<&str, Invalid> {
        self.text(name).ok_or_else(|| Invalid::new(name, "is required"))
    }

    pub fn diff_query(&self, span: Span) -> Result<DiffQuery, Invalid> {
        const DEFAULT_CONTEXT: u32 = 3;
        Ok(DiffQuery {
            span,
            path: self.required("path")?.to_owned(),
            old_path: self.text("old_path").map(str::to_owned),
            context: self.parsed("context", "a whole number")?.unwrap_or(DEFAULT_CONTEXT),
        })
    }

    pub fn parsed<T: FromStr>(&self, name: &'static str, expected: &str) -> Result<Option<T>, Invalid> {
        // An unescaped plus, as in a time's offset, arrives as a space.
        let parse = |text: &str| text.parse().or_else(|_| text.replace(' ', "+").parse());
        self.text(name).map(parse).transpose().map_err(|_| Invalid::new(name, format!("must be {expected}")))
    }

    pub fn seq(&self, name: &'static str) -> Result<Option<u64>, Invalid> {
        self.parsed(name, "a whole number")
    }

    pub fn positive(&self, name: &'static str) -> Result<Option<u32>, Invalid> {
        Ok(self.parsed(name, "a whole number above zero")?.map(NonZeroU32::get))
    }

    pub fn repository(&self) -> Result<Target, Invalid> {
        self.required("repo")?
            .parse()
            .map_err(|_| Invalid::new("repo", "must be owner/name, or the path of a folder"))
    }

    pub fn repository_on_github(&self) -> Result<Target, Invalid> {
        self.required("repo")?
            .parse()
            .map(Target::GitHub)
            .map_err(|_| Invalid::new("repo", "must be owner/name"))
    }

    /// Where a relative path of a [`repository`](Self::repository) starts.
    pub fn folder(&self) -> &Path {
        self.text("folder").unwrap_or(".").as_ref()
    }

    pub fn time(&self, name: &'static str) -> Result<Option<Timestamp>, Invalid> {
        self.parsed(name, "an ISO time, such as 2026-02-09T10:30:00Z")
    }

    pub fn flag(&self, name: &'static str) -> Result<bool, Invalid> {
        Ok(self.parsed(name, "true or false")?.unwrap_or(false))
    }

    /// With `tasks=true`, the client lists tasks itself.
    pub fn listed_agents(&self) -> Result<Listed, Invalid> {
        Ok(if self.flag("tasks")? { Listed::Recent } else { Listed::All })
    }

    /// Whom to read records for. With `masked=true`, an operator gets them as a viewer would.
    pub fn reader(&self, caller: Caller) -> Result<Caller, Invalid> {
        Ok(if self.flag("masked")? { Caller { role: Role::Viewer, ..caller } } else { caller })
    }

    /// A larger limit than `max` gives `max`.
    pub fn limit(&self, default: u64, max: u64) -> Result<u64, Invalid> {
        let limit = self.parsed::<std::num::NonZeroU64>("limit", "a whole number above zero")?;
        Ok(limit.map_or(default, |limit| limit.get().min(max)))
    }
}

impl<State: Sync> FromRequestParts<State> for Parameters {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> Result<Self, Infallible> {
        Ok(Self::of(&parts.uri))
    }
}

pub fn credential(headers: &HeaderMap, uri: &Uri) -> Result<Credential, Error> {
    let header = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    if let Some((scheme, key)) = header
        && scheme.eq_ignore_ascii_case("bearer")
    {
        return Ok(Credential::Key(key.trim().to_owned()));
    }
    let parameters = Parameters::of(uri);
    if let Some(key) = parameters.text("token") {
        return Ok(Credential::Key(key.to_owned()));
    }
    let ticket = parameters.text("ticket").filter(|_| uri.path().ends_with("/ws"));
    Ok(Credential::Ticket(ticket.ok_or(Error::MissingKey)?.to_owned()))
}

impl<Hub: Gate> FromRequestParts<Api<Hub>> for Caller {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, hub: &Api<Hub>) -> Result<Self, HttpError> {
        // Only the hub's own code can add an extension. It does so for a request that was let in elsewhere.
        if let Some(caller) = parts.extensions.get::<Self>() {
            return Ok(caller.clone());
        }
        Ok(hub.authenticate(credential(&parts.headers, &parts.uri)?).await?)
    }
}

/// A request's body, with the key under which it counts only once.
pub struct Body {
    pub bytes: Bytes,
    pub idempotency_key: Option<String>,
    _permit: Option<OwnedSemaphorePermit>,
}

impl Body {
    /// For a request that may wait long, and must not keep other large bodies from their turn meanwhile.
    pub fn into_idempotency_key(self) -> Option<String> {
        self.idempotency_key
    }

    /// The body as `T`. An empty one is an empty object.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Invalid> {
        let json = if self.bytes.is_empty() { b"{}" } else { &*self.bytes };
        if has_more_values(json, VALUE_LIMIT) {
            return Err(Invalid::new("body", format!("must hold at most {VALUE_LIMIT} values")));
        }
        serde_json::from_slice(json)
            .map_err(|error| Invalid::new("body", format!("is not as expected: {error}")))
    }
}

impl<Hub: Gate> FromRequest<Api<Hub>> for Body {
    type Rejection = HttpError;

    async fn from_request(request: Request, hub: &Api<Hub>) -> Result<Self, HttpError> {
        let key = request.headers().get("idempotency-key").filter(|key| !key.is_empty());
        if key.is_some_and(|key| key.len() > IDEMPOTENCY_KEY_LIMIT) {
            let problem = format!("must be at most {IDEMPOTENCY_KEY_LIMIT} bytes");
            return Err(Invalid::new("Idempotency-Key", problem).into());
        }
        let idempotency_key = key.map(|key| key.as_bytes().escape_ascii().to_string());
        let declared = || request.headers().get(CONTENT_LENGTH)?.to_str().ok()?.parse().ok();
        let is_small =
            request.body().size_hint().upper().or_else(declared).is_some_and(|bytes| bytes <= SMALL_BODY);
        let permit = if is_small { None } else { hub.large_bodies().acquire_owned().await.ok() };
        let bytes = timeout(BODY_TIMEOUT, Bytes::from_request(request, hub)).await;
        match bytes.ok_or_else(|| Invalid::new("body", "did not arrive in time"))? {
            Ok(bytes) => Ok(Self { bytes, idempotency_key, _permit: permit }),
            Err(rejection) if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE => {
                Err(Error::TooLarge.into())
            }
            Err(_) => Err(Invalid::new("body", "was cut short").into()),
        }
    }
}

/// The body of a request that anyone may make, and that is therefore read only if it is small.
pub(crate) struct SmallBody<T>(pub T);

impl<T: DeserializeOwned, State: Sync> FromRequest<State> for SmallBody<T> {
    type Rejection = HttpError;

    async fn from_request(request: Request, _: &State) -> Result<Self, HttpError> {
        let bytes = timeout(BODY_TIMEOUT, axum::body::to_bytes(request.into_body(), OPEN_BODY_LIMIT)).await;
        let problem = || {
            Invalid::new("body", format!("must be at most {} KiB, and arrive in time", OPEN_BODY_LIMIT >> 10))
        };
        let bytes = bytes.and_then(Result::ok).ok_or_else(problem)?;
        Ok(Self(Body { bytes, idempotency_key: None, _permit: None }.parse()?))
    }
}

/// For a room whose id its publisher gives.
pub fn require_room_id(id: &str) -> Result<(), Invalid> {
    let is_usual = uuid::Uuid::try_parse(id).is_ok_and(|parsed| parsed.to_string() == id);
    if is_usual { Ok(()) } else { Err(Invalid::new("id", "must be the UUID of a room")) }
}
