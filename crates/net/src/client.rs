//! One backend's address and key.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use autopilot_protocol::access::{Claim, User};
use autopilot_protocol::backend::Kind;
use futures::TryStreamExt;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, COOKIE, RETRY_AFTER};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde::de::DeserializeOwned;
use url::Url;

use crate::runtime::timeout;
use crate::{Error, root_cause};

/// How long a server may take to begin its answer, or to go on with it.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(45);
const REPLY_LIMIT: usize = 256 * 1024 * 1024;
pub(crate) const EVENT_STREAM: &str = "text/event-stream";

/// A builder for an HTTP client that talks to `base`.
pub fn http_client(base: &Url) -> reqwest::ClientBuilder {
    let builder = reqwest::Client::builder();
    #[cfg(not(target_arch = "wasm32"))]
    {
        let builder = builder
            .user_agent(concat!("autopilot/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(Duration::from_secs(10));
        match (is_this_machine(base), base.scheme()) {
            // Reading the system's certificates takes time.
            (true, "http") => builder.no_proxy().tls_certs_only([]),
            (true, _) => builder.no_proxy(),
            // Some proxies close the connection after each answer without saying so, and the next request would be lost.
            (false, "http") if has_proxy(base) => builder.pool_max_idle_per_host(0),
            (false, _) => builder,
        }
    }
    #[cfg(target_arch = "wasm32")]
    {
        let _ = base;
        builder
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn has_proxy(url: &Url) -> bool {
    let proxies = hyper_util::client::proxy::matcher::Matcher::from_system();
    url.as_str().parse().is_ok_and(|target| proxies.intercept(&target).is_some())
}

/// No proxy is to see what goes there.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn is_this_machine(url: &Url) -> bool {
    // Only an address of this machine can be bound.
    match url.host() {
        Some(url::Host::Ipv4(address)) => std::net::UdpSocket::bind((address, 0)).is_ok(),
        Some(url::Host::Ipv6(address)) => std::net::UdpSocket::bind((address, 0)).is_ok(),
        host => host == Some(url::Host::Domain("localhost")),
    }
}

/// A hub or a worker. Clones share their connections.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: Url,
    key: Option<Arc<str>>,
    kind: Arc<OnceLock<Kind>>,
    /// The hub whose proxy this goes through. The key is then that hub's.
    pub(crate) proxy: Option<Arc<Self>>,
}

impl Client {
    /// A client for a backend whose kind is found out on first use.
    pub fn new(address: &str, key: Option<&str>) -> Result<Self, Error> {
        let base = Url::parse(address.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let base = base.ok_or_else(|| Error::BadAddress(address.to_owned()))?;
        let key = key.map(|key| key.trim().trim_start_matches("oa_session=")).filter(|key| !key.is_empty());
        if key.is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic() && byte != b';')) {
            return Err(Error::BadKey);
        }
        let builder = http_client(&base);
        // Requests go to the address that the user gave, and nowhere else.
        #[cfg(not(target_arch = "wasm32"))]
        let builder = builder.redirect(reqwest::redirect::Policy::none());
        let http = builder.build().map_err(|error| unreachable(&base, root_cause(&error)))?;
        Ok(Self { http, base, key: key.map(Arc::from), kind: Arc::default(), proxy: None })
    }

    /// A client for a backend that is known to be a hub.
    pub fn for_hub(address: &str, key: Option<&str>) -> Result<Self, Error> {
        Ok(Self::new(address, key)?.of_kind(Kind::Hub))
    }

    /// For a backend whose kind is known already.
    pub fn of_kind(self, kind: Kind) -> Self {
        Self { kind: Arc::new(kind.into()), ..self }
    }

    /// A client for one of this hub's connections.
    pub(crate) fn through(&self, id: &str, kind: Kind) -> Self {
        Self { base: self.url(&["connections", id]), proxy: Some(Arc::new(self.clone())), ..self.clone() }
            .of_kind(kind)
    }

    pub(crate) fn known_kind(&self) -> Option<Kind> {
        self.kind.get().copied()
    }

    /// Its host and port.
    pub fn host(&self) -> String {
        host(&self.base)
    }

    /// What kind of backend it is. The question is asked without the key.
    pub async fn kind(&self) -> Result<Kind, Error> {
        if let Some(kind) = self.kind.get() {
            return Ok(*kind);
        }
        let kind = self.detect().await?;
        Ok(*self.kind.get_or_init(|| kind))
    }

    /// Who the key belongs to. With `offline`, a hub asks nobody else.
    pub async fn user(&self, offline: bool) -> Result<User, Error> {
        let request = self.request(Method::GET, &["auth", "me"]);
        let user: User = self
            .json(if offline {
                request.query(&[("offline", "true"), ("remembered", "true")])
            } else {
                request
            })
            .await?;
        if self.kind().await? == Kind::AutopilotWorker && user.github_username.is_none() {
            return Err(Error::SignedOut);
        }
        Ok(user)
    }

    /// Swaps a one-time link's token for a key. That uses the link up, so it is never retried.
    pub async fn claim(&self, token: &str) -> Result<Claim, Error> {
        self.json(self.request(Method::GET, &["auth", "claim", token])).await
    }

    /// What opens a socket, as a pair for its query. A ticket keeps the key out of the address; a worker has none.
    pub(crate) async fn socket_credential(&self) -> Result<(&'static str, String), Error> {
        let Some(hub) = self.proxy.as_deref().or((self.kind().await? == Kind::Hub).then_some(self)) else {
            return Ok(("token", self.key().unwrap_or_default().to_owned()));
        };
        let reply: serde_json::Value = hub.json(hub.request(Method::POST, &["auth", "ticket"])).await?;
        Ok(("ticket", reply["ticket"].as_str().unwrap_or_default().to_owned()))
    }

    pub(crate) fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// The address of a route under `/api`. Each segment is escaped, so an id cannot change the route.
    pub(crate) fn url(&self, segments: &[&str]) -> Url {
        let mut url = self.base.clone();
        url.set_query(None);
        url.set_fragment(None);
        url.path_segments_mut()
            .expect("an http address has a path")
            .pop_if_empty()
            .push("api")
            .extend(segments);
        url
    }

    pub(crate) fn request(&self, method: Method, segments: &[&str]) -> RequestBuilder {
        self.http.request(method, self.url(segments))
    }

    pub(crate) async fn authorize(&self, request: RequestBuilder) -> Result<RequestBuilder, Error> {
        let wants_cookie = self.kind().await? == Kind::AutopilotWorker && self.proxy.is_none();
        Ok(match self.key() {
            Some(key) if wants_cookie => request.header(COOKIE, format!("oa_session={key}")),
            Some(key) => request.header(AUTHORIZATION, format!("Bearer {key}")),
            None => request,
        })
    }

    /// Sends `request` with the key, and gives the response if it is a success.
    pub(crate) async fn send(&self, request: RequestBuilder) -> Result<Response, Error> {
        self.dispatch(self.authorize(request).await?).await.map_err(|error| {
            match (error, self.known_kind()) {
                (Error::Unauthorized, Some(Kind::AutopilotWorker)) => Error::SignedOut,
                (Error::Unauthorized, Some(Kind::Supervisor)) => Error::TokenExpired,
                (error, _) => error,
            }
        })
    }

    pub(crate) async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Error> {
        self.parse(self.send(request).await?).await
    }

    pub(crate) async fn parse<T: DeserializeOwned>(&self, response: Response) -> Result<T, Error> {
        serde_json::from_slice(&self.body(response).await?).map_err(|_| Error::Malformed(self.host()))
    }

    pub(crate) async fn body(&self, response: Response) -> Result<Vec<u8>, Error> {
        let mut chunks = std::pin::pin!(response.bytes_stream());
        let mut body = Vec::new();
        while let Some(chunk) = self.in_time(chunks.try_next()).await? {
            body.extend_from_slice(&chunk);
            if body.len() > REPLY_LIMIT {
                let message = format!(
                    "{} sent a reply of over {} MiB, which is the limit.",
                    self.host(),
                    REPLY_LIMIT >> 20
                );
                return Err(Error::Refused { status: 413, message });
            }
        }
        Ok(body)
    }

    pub(crate) async fn in_time<T>(
        &self,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, Error> {
        let outcome = timeout(TIMEOUT, step).await.ok_or_else(|| self.unreachable("timed out"))?;
        outcome.map_err(|error| self.unreachable(root_cause(&error.without_url())))
    }

    pub(crate) fn unreachable(&self, cause: impl Into<String>) -> Error {
        unreachable(&self.base, cause.into())
    }

    /// As [`Client::send`], for an answer that may take any time.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) async fn send_patiently(&self, request: RequestBuilder) -> Result<Response, Error> {
        let sent = self.authorize(request).await?.send().await;
        self.accept(sent.map_err(|error| self.unreachable(root_cause(&error.without_url())))?).await
    }

    async fn dispatch(&self, request: RequestBuilder) -> Result<Response, Error> {
        self.accept(self.in_time(request.send()).await?).await
    }

    async fn accept(&self, response: Response) -> Result<Response, Error> {
        match response.status() {
            StatusCode::ACCEPTED if self.known_kind() == Some(Kind::Hub) => {
                let reply: serde_json::Value = self.parse(response).await?;
                Err(Error::Held(reply["held"].as_str().unwrap_or_default().to_owned()))
            }
            status if status.is_success() => Ok(response),
            StatusCode::UNAUTHORIZED => Err(Error::Unauthorized),
            StatusCode::TOO_MANY_REQUESTS => {
                let seconds = response
                    .headers()
                    .get(RETRY_AFTER)
                    .and_then(|value| value.to_str().ok()?.parse::<u16>().ok());
                Err(Error::RateLimited {
                    retry_after: seconds.map(|seconds| Duration::from_secs(seconds.into())),
                })
            }
            status => Err(Error::refusal(
                status.as_u16(),
                &String::from_utf8_lossy(&self.body(response).await.unwrap_or_default()),
            )),
        }
    }
}

fn host(url: &Url) -> String {
    url[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
}

fn unreachable(url: &Url, cause: String) -> Error {
    Error::Unreachable { host: host(url), cause }
}

pub(crate) fn is_event_stream(response: &Response) -> bool {
    response
        .headers()
        .get(CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(EVENT_STREAM.as_bytes()))
}
