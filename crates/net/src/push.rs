//! A hub's routes for Web Push.

use autopilot_protocol::client::PushRequest;
use autopilot_protocol::push::PushSetup;
use reqwest::Method;

use crate::{Client, Error};

impl Client {
    pub(crate) async fn push_setup(&self, request: PushRequest) -> Result<PushSetup, Error> {
        let request = match request {
            PushRequest::Setup => self.request(Method::GET, &["push"]),
            PushRequest::Subscribe(subscription) => {
                self.request(Method::POST, &["push", "devices"]).json(&subscription)
            }
            PushRequest::RemoveDevice(id) => {
                self.request(Method::DELETE, &["push", "devices", &id.to_string()])
            }
        };
        self.json(request).await
    }

    pub(crate) async fn report_presence(&self) -> Result<(), Error> {
        self.send(self.request(Method::POST, &["push", "presence"])).await.map(drop)
    }
}
