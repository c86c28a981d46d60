//! What a hub works out or keeps for all its rooms.

use autopilot_protocol::Timestamp;
use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::{FleetReply, FleetRequest};
use autopilot_protocol::digest::{Digest, Since};
use autopilot_protocol::fleet::{CallSummaries, Spending, StopResult, When};
use autopilot_protocol::ids::{BackendId, RoomId};
use autopilot_protocol::room::Page;
use autopilot_protocol::rule::{Preview, Rule, RuleBook};
use reqwest::Method;
use serde_json::json;

use super::context::RequestContext;
use crate::backoff::retry_transient;

const MINUTE_MS: i64 = 60_000;

impl RequestContext {
    pub(super) async fn fleet(&self, request: FleetRequest) -> FleetReply {
        match request {
            FleetRequest::Calls(after, since) => FleetReply::Calls(self.calls(after, since).await),
            FleetRequest::Snapshot(room, when, agent) => {
                let page = self.snapshot(&room, when, agent).await;
                FleetReply::Snapshot(room, when, page)
            }
            FleetRequest::Digest(room, since) => {
                let digest = self.digest(&room, since).await;
                FleetReply::Digest(room, since, digest)
            }
            FleetRequest::Spending(utc_offset) => FleetReply::Spending(self.spending(utc_offset).await),
            FleetRequest::Budget(dollars) => FleetReply::Budget(self.set_budget(dollars).await),
            FleetRequest::StopAll => FleetReply::StopAll(self.stop_all().await),
            FleetRequest::Rules => FleetReply::Rules(self.rules().await),
            FleetRequest::ChangeRules { add, remove } => {
                FleetReply::Rules(self.change_rules(&add, &remove).await)
            }
            FleetRequest::Preview(backend, rules) => {
                let preview = self.preview(&backend, &rules).await;
                FleetReply::Preview(rules, preview)
            }
        }
    }

    async fn calls(&self, after: u64, since: Timestamp) -> ApiResult<CallSummaries> {
        let request = || self.hub.request(Method::GET, &["fleet", "calls"]).query(&[("after", after)]);
        Ok(retry_transient(|| self.hub.json(request().query(&[("since", since)]))).await?)
    }

    async fn snapshot(&self, room: &RoomId, when: When, agent: Option<String>) -> ApiResult<Page> {
        let client = self.client(&room.backend).await?;
        let request =
            client.request(Method::GET, &["rooms", &room.name, "moment"]).query(&[("agent", agent)]);
        let request = match when {
            When::At(time) => request.query(&[("at", time)]),
            When::After(call) => request.query(&[("call", call)]),
        };
        Ok(client.read_page(request).await?)
    }

    async fn digest(&self, room: &RoomId, since: Since) -> ApiResult<Digest> {
        Ok(self.client(&room.backend).await?.digest(&room.name, since).await?)
    }

    async fn spending(&self, utc_offset: i64) -> ApiResult<Spending> {
        let query = [("utc_offset_min", utc_offset / MINUTE_MS)];
        Ok(retry_transient(|| {
            self.hub.json(self.hub.request(Method::GET, &["fleet", "spending"]).query(&query))
        })
        .await?)
    }

    async fn set_budget(&self, dollars: Option<f64>) -> ApiResult<()> {
        let request = self.hub.request(Method::PUT, &["fleet", "budget"]);
        self.hub.send(request.json(&json!({"daily_usd": dollars}))).await?;
        Ok(())
    }

    async fn stop_all(&self) -> ApiResult<Vec<StopResult>> {
        Ok(self.hub.json(self.hub.request(Method::POST, &["fleet", "stop"])).await?)
    }

    async fn rules(&self) -> ApiResult<RuleBook> {
        Ok(self.hub.json(self.hub.request(Method::GET, &["rules"])).await?)
    }

    async fn change_rules(&self, add: &[Rule], remove: &[Rule]) -> ApiResult<RuleBook> {
        let request =
            self.hub.request(Method::PATCH, &["rules"]).json(&json!({"add": add, "remove": remove}));
        Ok(self.hub.json(request).await?)
    }

    async fn preview(&self, backend: &BackendId, rules: &[Rule]) -> ApiResult<Preview> {
        let client = self.client(backend).await?;
        let request = client.request(Method::POST, &["rules", "preview"]);
        Ok(client.json(request.json(&json!({"add": rules}))).await?)
    }
}
