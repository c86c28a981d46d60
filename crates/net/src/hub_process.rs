//! Keeping a hub running, and stopping it.

use autopilot_protocol::hub_process::{HubOrder, HubProcess};
use reqwest::Method;

use crate::{Client, Error};

const ROUTE: [&str; 2] = ["local", "hub"];

impl Client {
    pub async fn hub_process(&self) -> Result<HubProcess, Error> {
        self.json(self.request(Method::GET, &ROUTE)).await.map_err(explain_absence)
    }

    pub async fn order_hub(&self, order: HubOrder) -> Result<(), Error> {
        self.send(self.request(Method::POST, &ROUTE).json(&order)).await.map(drop).map_err(explain_absence)
    }
}

fn explain_absence(error: Error) -> Error {
    if !error.is_not_found() {
        return error;
    }
    let message = "An earlier release runs this hub. Close its window, or press Ctrl+C in its terminal.";
    Error::Refused { status: 404, message: message.to_owned() }
}
