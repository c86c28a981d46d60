//! A push service on loopback, with one browser subscribed to it.

use std::collections::VecDeque;
use std::fs;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode};
use serde_json::{Value, json};

use crate::support::agents::{example_agent, installation};
use crate::support::{User, eventually, finish, serve};

const DEVICE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/autopilot/tests/data/push-device.js");

#[derive(Default)]
pub(crate) struct State {
    pub received: VecDeque<(HeaderMap, Bytes)>,
    /// The next replies. After these, each is a 201.
    pub statuses: VecDeque<u16>,
}

pub(crate) struct PushService {
    pub url: String,
    keys: Value,
    state: Arc<Mutex<State>>,
}

fn device(user: &User, file: Option<&str>) -> Value {
    let [node, _] = example_agent();
    let mut command = user.program(node);
    command.env("NODE_PATH", installation().join("node_modules")).arg(DEVICE);
    finish(command.args(file.map(|name| user.path(name)))).json()
}

impl PushService {
    pub(crate) fn start(user: &User) -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = Arc::clone(&state);
        let respond = move |headers: HeaderMap, body: Bytes| async move {
            let mut state = shared.lock().unwrap();
            state.received.push_back((headers, body));
            let status = StatusCode::from_u16(state.statuses.pop_front().unwrap_or(201)).unwrap();
            (status, [("retry-after", "1"), ("location", "/elsewhere")])
        };
        Self { url: serve(axum::Router::new().fallback(respond)), keys: device(user, None), state }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub(crate) fn subscription(&self) -> Value {
        let keys = json!({"p256dh": self.keys["p256dh"], "auth": self.keys["auth"]});
        json!({"endpoint": format!("{}/send/one", self.url), "expirationTime": null, "keys": keys})
    }

    /// The next request, checked and decrypted: `{message, claims, hub_key, topic}`.
    pub(crate) fn next(&self, user: &User) -> Value {
        let (headers, body) = eventually("a message is pushed", || self.state().received.pop_front());
        let header = |name: &str| headers[name].to_str().unwrap();
        assert_eq!((header("content-encoding"), header("ttl")), ("aes128gcm", "86400"));
        let request =
            json!({"keys": self.keys, "authorization": header("authorization"), "body": body.to_vec()});
        fs::write(user.path("pushed.json"), request.to_string()).unwrap();
        let mut read = device(user, Some("pushed.json"));
        read["topic"] = json!(header("topic"));
        read
    }
}
