//! Fallback fonts, fetched from the hub on first need.

use std::collections::BTreeSet;
use std::sync::Arc;

use autopilot_text::plain::first_characters;
use futures::lock::Mutex;
use reqwest::Method;

use crate::backoff::retry_transient;
use crate::{Client, Error};

/// A font that has one of a script's characters has the rest, so a sample is enough.
const CHARACTERS_PER_QUESTION: usize = 400;

/// Fetches each font once. Clones share what they have fetched.
#[derive(Clone)]
pub struct FontFinder {
    hub: Client,
    fetched: Arc<Mutex<BTreeSet<u32>>>,
}

impl FontFinder {
    /// A finder that asks `hub`.
    pub fn new(hub: Client) -> Self {
        Self { hub, fetched: Arc::default() }
    }

    /// The files of the fonts for `characters` that were not fetched before.
    pub async fn find(&self, characters: &str) -> Result<Vec<Vec<u8>>, Error> {
        let mut fetched = self.fetched.lock().await;
        let mut rest = characters;
        let mut files = Vec::new();
        while !rest.is_empty() {
            let sample = first_characters(rest, CHARACTERS_PER_QUESTION);
            rest = &rest[sample.len()..];
            let ids: Vec<u32> = retry_transient(|| {
                self.hub.json(self.hub.request(Method::GET, &["fonts"]).query(&[("for", sample)]))
            })
            .await?;
            for id in ids {
                if !fetched.contains(&id) {
                    files.push(retry_transient(|| self.file(id)).await?);
                    fetched.insert(id);
                }
            }
        }
        Ok(files)
    }

    async fn file(&self, id: u32) -> Result<Vec<u8>, Error> {
        let response = self.hub.send(self.hub.request(Method::GET, &["fonts", &id.to_string()])).await?;
        Ok(self.hub.in_time(response.bytes()).await?.into())
    }
}
