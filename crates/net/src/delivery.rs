//! Posting a message exactly once, to a backend with idempotency keys or without.

use std::sync::OnceLock;

use autopilot_protocol::room::NewMessage;
use reqwest::Method;
use serde_json::Value;

use crate::{Client, Error, Kind};

/// One message, across all attempts to post it.
pub(crate) struct Delivery<'a> {
    room: &'a str,
    key: &'a str,
    message: &'a NewMessage,
    /// A worker's last sequence number before the first attempt.
    posted_after: OnceLock<u64>,
}

impl<'a> Delivery<'a> {
    pub(crate) fn new(room: &'a str, key: &'a str, message: &'a NewMessage) -> Self {
        Self { room, key, message, posted_after: OnceLock::new() }
    }

    /// The message as stored. A Rooms worker ignores the key, so it is asked first whether an earlier attempt arrived.
    pub(crate) async fn attempt(&self, client: &Client) -> Result<Value, Error> {
        if client.kind().await? == Kind::RoomsWorker {
            match self.posted_after.get().copied() {
                None => _ = self.posted_after.set(client.last_message_seq(self.room).await?),
                Some(seq) => {
                    let is_ours = |stored: &Value| {
                        stored["sender"] == *self.message.sender && stored["content"] == *self.message.content
                    };
                    if let Some(stored) = client.messages(self.room, seq).await?.into_iter().find(is_ours) {
                        return Ok(stored);
                    }
                }
            }
        }
        client.post(&["rooms", self.room, "messages"], self.key, self.message).await
    }
}

impl Client {
    /// The sequence number from which a [`Feed`](crate::Feed) gives only what is new.
    pub async fn last_seq(&self, room: &str) -> Result<u64, Error> {
        match self.kind().await? {
            Kind::Hub => Ok(self.page(room, Some(0)).await?.last_seq),
            _ => self.last_message_seq(room).await,
        }
    }

    async fn last_message_seq(&self, room: &str) -> Result<u64, Error> {
        let latest = self.request(Method::GET, &["rooms", room, "messages", "pages"]).query(&[("limit", 1)]);
        let messages = match self.json::<Value>(latest).await {
            Ok(page) => page["messages"].as_array().cloned().unwrap_or_default(),
            // The older worker has no pages.
            Err(error) if error.is_not_found() => self.messages(room, 0).await?,
            Err(error) => return Err(error),
        };
        Ok(messages.iter().filter_map(|message| message["seq"].as_u64()).max().unwrap_or(0))
    }
}
