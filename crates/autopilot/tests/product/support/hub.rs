//! `autopilot serve` or the team hub in workerd, and their API.

use std::net::TcpStream;

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};
use tungstenite::WebSocket;
use tungstenite::stream::MaybeTlsStream;

use super::agents::installation;
use super::{PATIENCE, Running, User};

const WORKER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/worker");

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Native,
    /// `scripts/worker build` must have run.
    Team,
}

/// Makes two tests of each function that takes a [`Kind`]. Together they are the hubs' conformance suite.
macro_rules! on_both_hubs {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use crate::support::hub::Kind;

            #[test]
            fn on_the_native_hub() {
                super::$test(Kind::Native);
            }

            #[test]
            fn on_the_team_hub() {
                super::$test(Kind::Team);
            }
        }
    )+};
}
pub(crate) use on_both_hubs;

impl Kind {
    /// The team hub counts no events unless `user` has a variable for that.
    pub(crate) fn start(self, user: &User) -> Hub {
        self.start_on(user, "0")
    }

    fn start_on(self, user: &User, port: &str) -> Hub {
        if self == Self::Native {
            return Hub::start_with(user, &["--port", port]);
        }
        let mut serve = user.program(WORKER);
        serve.args(["serve", "--json", "--port", port, "--store"]).arg(user.path("data"));
        serve
            .env("AUTOPILOT_TOOLS", installation().parent().unwrap())
            .env("AUTOPILOT_WORKER_EVENT_RATE", "0");
        let github = user.variables.iter().rfind(|(name, _)| *name == "GITHUB_API_URL").unwrap();
        serve.env("AUTOPILOT_WORKER_GITHUB_API_URL", &github.1).envs(user.variables.clone());
        Hub { kind: self, ..Hub::run(&mut serve) }
    }
}

pub(crate) struct Hub {
    kind: Kind,
    pub process: Running,
    pub api: Api,
    /// The link that signs a browser in.
    pub open: String,
}

impl Hub {
    pub(crate) fn start(user: &User) -> Self {
        Self::start_with(user, &["--port", "0"])
    }

    pub(crate) fn start_with(user: &User, flags: &[&str]) -> Self {
        Self::run(user.autopilot(&["serve", "--json"]).args(flags))
    }

    /// `command` must come to `autopilot serve --json`.
    pub(crate) fn run(command: &mut std::process::Command) -> Self {
        let process = Running::start(command);
        let line: Value = serde_json::from_str(&process.line()).unwrap();
        let text = |field: &str| line[field].as_str().unwrap().to_owned();
        Self { kind: Kind::Native, process, api: Api::new(&text("url"), &text("key")), open: text("open") }
    }

    /// Starts again on the same port, after it was killed.
    pub(crate) fn restart(&mut self, user: &User) {
        *self = self.kind.start_on(user, self.api.url.rsplit(':').next().unwrap());
    }
}

pub(crate) fn http() -> Client {
    Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE).build().unwrap()
}

/// A hub's routes, under one key.
#[derive(Clone)]
pub(crate) struct Api {
    pub url: String,
    pub key: String,
    http: Client,
}

impl Api {
    pub(crate) fn new(url: &str, key: &str) -> Self {
        Self { url: url.to_owned(), key: key.to_owned(), http: http() }
    }

    pub(crate) fn with_key(&self, key: &Value) -> Self {
        Self { key: key.as_str().unwrap().to_owned(), ..self.clone() }
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        if self.key.is_empty() { request } else { request.bearer_auth(&self.key) }
    }

    #[track_caller]
    pub(crate) fn get(&self, path: &str) -> Value {
        let (status, body) = answer(self.request(Method::GET, path));
        assert_eq!(status, 200, "{body}");
        body
    }

    #[track_caller]
    pub(crate) fn post(&self, path: &str, body: &Value) -> Value {
        let (status, body) = answer(self.request(Method::POST, path).json(body));
        assert_eq!(status, 201, "{body}");
        body
    }

    /// A new room's path.
    pub(crate) fn room(&self) -> String {
        format!("/api/rooms/{}", self.post("/api/rooms", &json!({"name": "release"}))["id"].as_str().unwrap())
    }

    pub(crate) fn socket(&self, path: &str, query: &str) -> Socket {
        self.socket_at(&format!("{path}/ws?token={}{query}", self.key))
    }

    pub(crate) fn socket_at(&self, path: &str) -> Socket {
        let (socket, _) = tungstenite::connect(self.url.replacen("http", "ws", 1) + path).unwrap();
        if let MaybeTlsStream::Plain(stream) = socket.get_ref() {
            stream.set_read_timeout(Some(PATIENCE)).unwrap();
        }
        Socket(socket)
    }
}

/// The status, and the body as JSON or else as a string.
pub(crate) fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().unwrap();
    let status = response.status().as_u16();
    let text = response.text().unwrap();
    (status, serde_json::from_str(&text).unwrap_or(Value::String(text)))
}

pub(crate) struct Socket(pub WebSocket<MaybeTlsStream<TcpStream>>);

impl Socket {
    pub(crate) fn send(&mut self, frame: &Value) {
        self.0.send(tungstenite::Message::text(frame.to_string())).unwrap();
    }

    /// The next frame, or the code that the socket closed with.
    pub(crate) fn next(&mut self) -> Value {
        self.try_next().expect("the connection broke")
    }

    pub(crate) fn try_next(&mut self) -> Option<Value> {
        Some(match self.0.read().ok()? {
            tungstenite::Message::Close(frame) => json!(u16::from(frame.unwrap().code)),
            message => serde_json::from_str(message.to_text().unwrap()).unwrap(),
        })
    }
}

/// Posts a call whose `result` is this JSON, which holds the word "needle", and reads it back in each way.
pub(crate) fn post_and_find_large_result(api: &Api, result: &str) {
    let room = api.room();
    let mut socket = api.socket(&room, "");
    let body = format!(r#"{{"agent":"a","id":"c","name":"Query","state":"completed","result":{result}}}"#);
    let text = |request: RequestBuilder| request.send().unwrap().error_for_status().unwrap().text().unwrap();

    let reply = text(api.request(Method::POST, &format!("{room}/tool-calls")).body(body));
    assert!(reply.contains(result), "the reply");
    assert!(socket.0.read().unwrap().to_text().unwrap().contains(result), "the frame");
    assert!(text(api.request(Method::GET, &format!("{room}/timeline"))).contains(result), "the page");
    let search = format!("/api/search?q=needle&room_id={}", room.rsplit('/').next().unwrap());
    super::eventually("it is found", || (api.get(&search)["hits"][0]["kind"] == "output").then_some(()));
}
