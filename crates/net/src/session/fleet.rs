//! What a hub works out or keeps for all its rooms.

use autopilot_protocol::backend::locate;
use autopilot_protocol::client::{FleetNews, FleetRequest};
use autopilot_protocol::fleet::When;
use reqwest::Method;
use serde_json::json;

use super::{RequestContext, told};
use crate::backoff::persist;

impl RequestContext {
    pub(super) async fn fleet(&self, request: FleetRequest) -> FleetNews {
        let hub = &self.hub;
        match request {
            FleetRequest::Calls(after, since) => {
                let request = || {
                    hub.request(Method::GET, &["fleet", "calls"])
                        .query(&[("after", after)])
                        .query(&[("since", since)])
                };
                FleetNews::Calls(told(persist(|| hub.json(request())).await))
            }
            FleetRequest::Moment(room, when, agent) => {
                let page = async {
                    let client = self.client_of(&room).await?;
                    let request = client
                        .request(Method::GET, &["rooms", locate(&room).1, "moment"])
                        .query(&[("agent", agent)]);
                    client
                        .read_page(match when {
                            When::At(time) => request.query(&[("at", time)]),
                            When::After(call) => request.query(&[("call", call)]),
                        })
                        .await
                };
                let page = told(page.await);
                FleetNews::Moment(room, when, page)
            }
            FleetRequest::Digest(room, since) => {
                let digest =
                    told(async { self.client_of(&room).await?.digest(locate(&room).1, since).await }.await);
                FleetNews::Digest(room, digest)
            }
            FleetRequest::Spending(utc_offset) => {
                let request = || {
                    hub.request(Method::GET, &["fleet", "spending"])
                        .query(&[("utc_offset_min", utc_offset / 60_000)])
                };
                FleetNews::Spending(told(persist(|| hub.json(request())).await))
            }
            FleetRequest::Budget(dollars) => {
                let request =
                    hub.request(Method::PUT, &["fleet", "budget"]).json(&json!({"daily_usd": dollars}));
                FleetNews::Budget(told(hub.send(request).await.map(drop)))
            }
            FleetRequest::StopAll => {
                FleetNews::StopAll(told(hub.json(hub.request(Method::POST, &["fleet", "stop"])).await))
            }
            FleetRequest::Rules { add, remove } if add.is_empty() && remove.is_empty() => {
                FleetNews::Rules(told(hub.json(hub.request(Method::GET, &["rules"])).await))
            }
            FleetRequest::Rules { add, remove } => {
                let request =
                    hub.request(Method::PATCH, &["rules"]).json(&json!({"add": add, "remove": remove}));
                FleetNews::Rules(told(hub.json(request).await))
            }
            FleetRequest::Preview(room, rules) => {
                let preview = async {
                    let client = self.client_of(&room).await?;
                    client
                        .json(
                            client.request(Method::POST, &["rules", "preview"]).json(&json!({"add": rules})),
                        )
                        .await
                };
                let preview = told(preview.await);
                FleetNews::Preview(rules, preview)
            }
        }
    }
}
