//! The room routes.

use std::time::Duration;

use autopilot_protocol::access::{Link, MadeLink, NewLink, Role};
use autopilot_protocol::digest::{Digest, Since};
use autopilot_protocol::room::{Frame, NewEvent, NewMessage, Page, Record, Room};
use reqwest::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::backoff::Backoff;
use crate::delivery::Delivery;
use crate::runtime::sleep;
use crate::{Client, Error, Kind};

/// A worker's rate limit is a fixed minute, and it does not say when that ends.
const RETRY_RATE_LIMITS_FOR: Duration = Duration::from_secs(70);
/// Enough for a hub to restart.
const RETRY_FAILURES_FOR: Duration = Duration::from_secs(5);

/// A key under which a post counts once, however often it is sent.
pub fn new_idempotency_key() -> String {
    uuid::Uuid::new_v4().to_string()
}

impl Client {
    /// Every room.
    pub async fn rooms(&self) -> Result<Vec<Room>, Error> {
        self.json(self.request(Method::GET, &["rooms"])).await
    }

    /// Makes a room, retrying for a while.
    pub async fn create_room(&self, name: &str) -> Result<Room, Error> {
        let key = new_idempotency_key();
        let body = json!({"name": name});
        // Only a hub knows a repeated room by its key.
        match self.kind().await? {
            Kind::Hub => with_retries(|| self.post(&["rooms"], &key, &body)).await,
            _ => self.post(&["rooms"], &key, &body).await,
        }
    }

    pub async fn rename_room(&self, room: &str, name: &str) -> Result<Room, Error> {
        self.json(self.request(Method::PATCH, &["rooms", room]).json(&json!({"name": name}))).await
    }

    /// With all that is in it.
    pub async fn delete_room(&self, room: &str) -> Result<(), Error> {
        self.send(self.request(Method::DELETE, &["rooms", room])).await.map(drop)
    }

    /// Posts a message, retrying for a while, and gives it as stored.
    pub async fn send_message(&self, room: &str, message: &NewMessage) -> Result<Value, Error> {
        let key = new_idempotency_key();
        let delivery = Delivery::new(room, &key, message);
        with_retries(|| delivery.attempt(self)).await
    }

    /// Posts an event, retrying for a while, and gives it as stored.
    pub async fn push_event(&self, room: &str, event: &NewEvent) -> Result<Value, Error> {
        let key = new_idempotency_key();
        let route = ["rooms", room, "events"];
        with_retries(|| self.post(&route, &key, event)).await
    }

    /// The messages after `since_seq`, as the backend gives them.
    pub async fn messages(&self, room: &str, since_seq: u64) -> Result<Vec<Value>, Error> {
        let query = [("since_seq", (since_seq > 0).then_some(since_seq))];
        self.json(self.request(Method::GET, &["rooms", room, "messages"]).query(&query)).await
    }

    /// The next records after `since_seq`, with their secrets masked. None are left when it is empty.
    pub async fn masked_records(&self, room: &str, since_seq: u64) -> Result<Vec<Value>, Error> {
        let request = self.request(Method::GET, &["rooms", room, "records"]);
        self.json(request.query(&[("since_seq", since_seq)]).query(&[("masked", true)])).await
    }

    /// The latest records before `before_seq`. Kinds that this version does not know are left out, and so are
    /// the long-ended agents that have no record on the page.
    pub async fn page(&self, room: &str, before_seq: Option<u64>) -> Result<Page, Error> {
        let request = self.request(Method::GET, &["rooms", room, "timeline"]).query(&[("tasks", true)]);
        self.read_page(request.query(&[("before_seq", before_seq)])).await
    }

    /// What each agent in a room did.
    pub async fn digest(&self, room: &str, since: Since) -> Result<Digest, Error> {
        let request = self.request(Method::GET, &["rooms", room, "report"]);
        self.json(match since {
            Since::Seq(seq) => request.query(&[("since_seq", seq)]),
            Since::Time(time) => request.query(&[("since", time)]),
        })
        .await
    }

    pub(crate) async fn read_page(&self, request: reqwest::RequestBuilder) -> Result<Page, Error> {
        let Page { records, older, last_seq, board, now } = self.json::<Page<Value>>(request).await?;
        Ok(Page { records: records.iter().filter_map(record).collect(), older, last_seq, board, now })
    }

    /// Makes a one-time link.
    pub async fn share(&self, link: &NewLink) -> Result<MadeLink, Error> {
        if link.role.is_some_and(|role| role < Role::Operator) && self.kind().await? == Kind::RoomsWorker {
            let message =
                "A Rooms worker's link grants its whole key, so there is no read-only one. Choose Operator."
                    .to_owned();
            return Err(Error::Refused { status: 400, message });
        }
        self.json(self.request(Method::POST, &["auth", "share"]).json(link)).await
    }

    pub(crate) async fn links(&self) -> Result<Vec<Link>, Error> {
        match self.kind().await? {
            Kind::Hub => self.json(self.request(Method::GET, &["auth", "links"])).await,
            _ => Ok(Vec::new()),
        }
    }

    pub(crate) async fn revoke(&self, id: &str) -> Result<(), Error> {
        self.send(self.request(Method::DELETE, &["auth", "links", id])).await.map(drop)
    }

    pub(crate) async fn post<T: DeserializeOwned>(
        &self,
        route: &[&str],
        key: &str,
        body: &impl Serialize,
    ) -> Result<T, Error> {
        self.json(self.request(Method::POST, route).header("Idempotency-Key", key).json(body)).await
    }
}

/// The outcome of `attempt`, tried again for as long as someone at a terminal would wait.
async fn with_retries<T, Attempt: Future<Output = Result<T, Error>>>(
    attempt: impl Fn() -> Attempt,
) -> Result<T, Error> {
    let mut backoff = Backoff::default();
    let mut waited = Duration::ZERO;
    loop {
        let error = match attempt().await {
            Err(error) if error.is_transient() && !matches!(error, Error::Held(_)) => error,
            outcome => return outcome,
        };
        let is_limited = matches!(error, Error::RateLimited { .. });
        let delay = backoff.delay(&error);
        waited += delay;
        if waited > if is_limited { RETRY_RATE_LIMITS_FOR } else { RETRY_FAILURES_FOR } {
            return Err(error);
        }
        sleep(delay).await;
    }
}

pub(crate) fn record(value: &Value) -> Option<Record> {
    match Frame::from_json(value)? {
        Frame::Record(record) => Some(record),
        Frame::Notice(_) => None,
    }
}
