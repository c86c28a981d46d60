//! The routes for all of a hub's history: importing, searching, pricing and storing it.

use autopilot_protocol::import::{ImportOffer, ImportRun};
use autopilot_protocol::search::{SearchQuery, SearchResults};
use autopilot_protocol::storage::{Retention, Storage};
use autopilot_protocol::usage::{UsageQuery, UsageReport};
use autopilot_text::plain::first_characters;
use reqwest::Method;

use crate::{Client, Error};

impl Client {
    pub async fn import_offer(&self) -> Result<ImportOffer, Error> {
        self.json(self.request(Method::GET, &["import"])).await
    }

    /// Starts a run, unless one is under way.
    pub async fn start_import(&self) -> Result<ImportRun, Error> {
        self.json(self.request(Method::POST, &["import"])).await
    }

    /// While a run is under way, the answer takes a moment, so this can be called in a loop.
    pub async fn import_run(&self) -> Result<Option<ImportRun>, Error> {
        self.json(self.request(Method::GET, &["import", "run"])).await
    }

    /// Stops any run, and the following of sessions.
    pub async fn stop_import(&self) -> Result<ImportOffer, Error> {
        self.json(self.request(Method::DELETE, &["import"])).await
    }

    pub async fn search(&self, query: &SearchQuery) -> Result<SearchResults, Error> {
        let SearchQuery { text, room_id, agent, since, until, limit } = query;
        let request = self
            .request(Method::GET, &["search"])
            .query(&[("q", first_characters(text, SearchQuery::TEXT_LENGTH))])
            .query(&[("room_id", room_id), ("agent", agent)])
            .query(&[("since", since), ("until", until)])
            .query(&[("limit", limit)]);
        self.json(request).await
    }

    pub async fn usage(&self, query: &UsageQuery) -> Result<UsageReport, Error> {
        let UsageQuery { since, until, time_zone, utc_offset_min } = query;
        let request = self
            .request(Method::GET, &["usage"])
            .query(&[("since", since), ("until", until)])
            .query(&[("time_zone", time_zone)])
            .query(&[("utc_offset_min", utc_offset_min)]);
        self.json(request).await
    }

    pub async fn storage(&self) -> Result<Storage, Error> {
        self.json(self.request(Method::GET, &["storage"])).await
    }

    /// The pieces of a backup. The hub makes all of it before it answers, so there is no time limit.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn backup(
        &self,
    ) -> Result<impl futures::Stream<Item = Result<impl AsRef<[u8]>, Error>>, Error> {
        use futures::TryStreamExt;

        let response = self.send_patiently(self.request(Method::GET, &["backup"])).await?;
        Ok(response.bytes_stream().map_err(|_| self.unreachable("the connection closed")))
    }

    /// The tasks that it ends are deleted in the background.
    pub async fn set_retention(&self, retention: Retention) -> Result<Storage, Error> {
        self.json(self.request(Method::PUT, &["storage", "retention"]).json(&retention)).await
    }
}
