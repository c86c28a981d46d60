//! Plays `data/requests.jsonl`, whose format `data/release-0.1.0/README.md` describes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use reqwest::header::CONTENT_TYPE;
use serde::Deserialize;
use serde_json::{Value, json};

use super::compare::placeholder;
use super::installation::Installation;
use crate::hooks::{printed, start_hook};
use crate::support::Running;
use crate::support::hub::{Api, Socket};

const TABLE: &str = include_str!("../../data/requests.jsonl");
/// A socket that sends this many frames without the awaited one has failed.
const FRAME_LIMIT: usize = 1_000;
/// A shorter name's value could occur in an answer by chance.
const SHORTEST_NAMED_VALUE: usize = 8;

pub(super) fn table() -> Vec<Value> {
    TABLE.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[derive(Deserialize)]
struct Step {
    #[serde(flatten)]
    action: Action,
    /// Names for later steps, each with the JSON pointer to its value in this step's body.
    #[serde(default)]
    save: BTreeMap<String, String>,
    /// JSON pointers to values that depend on the machine or the version.
    #[serde(default)]
    any: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Action {
    Http(HttpRequest),
    Open {
        open: String,
        path: String,
    },
    Send {
        send: String,
        frame: Value,
    },
    Read {
        read: String,
        until: String,
        #[serde(default)]
        last_only: bool,
    },
    Hook {
        hook: Value,
    },
    Run {
        run: Vec<String>,
    },
    Follow {
        follow: Vec<String>,
    },
}

#[derive(Deserialize)]
struct HttpRequest {
    /// The method and the path.
    http: String,
    key: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    body: Option<Value>,
}

pub(super) struct Player {
    installation: Installation,
    sockets: BTreeMap<String, Socket>,
}

impl Player {
    pub(super) fn new(installation: Installation) -> Self {
        Self { installation, sockets: BTreeMap::new() }
    }

    /// The answer to one line of the table, with `{name}` wherever a name's value was.
    pub(super) fn play(&mut self, line: &Value) -> Value {
        let step: Step = serde_json::from_str(&self.fill_in_names(line.to_string())).unwrap();
        let mut answer = self.perform(step.action);
        for (name, pointer) in step.save {
            let value = answer["body"].pointer(&pointer).unwrap_or_else(|| panic!("{line} gave {answer}"));
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            self.installation.names.insert(name, text);
        }
        for pointer in step.any {
            if let Some(value) = answer["body"].pointer_mut(&pointer) {
                *value = placeholder(value);
            }
        }
        serde_json::from_str(&self.restore_names(answer.to_string())).unwrap()
    }

    fn fill_in_names(&self, text: String) -> String {
        let names = self.installation.names.iter();
        names.fold(text, |text, (name, value)| text.replace(&format!("{{{name}}}"), value))
    }

    fn restore_names(&self, text: String) -> String {
        let mut names: Vec<_> = self.installation.names.iter().collect();
        names.retain(|(name, value)| *name != "made_at" && value.len() >= SHORTEST_NAMED_VALUE);
        names.sort_by_key(|(_, value)| Reverse(value.len()));
        names.into_iter().fold(text, |text, (name, value)| text.replace(value, &format!("{{{name}}}")))
    }

    fn perform(&mut self, action: Action) -> Value {
        let Installation { hub, user, .. } = &self.installation;
        match action {
            Action::Http(request) => request.send(&hub.api),
            Action::Open { open, path } => {
                self.sockets.insert(open, hub.api.socket_at(&path));
                json!({})
            }
            Action::Send { send, frame } => {
                self.sockets.get_mut(&send).unwrap().send(&frame);
                json!({})
            }
            Action::Read { read, until, last_only } => {
                let mut frames = read_until(self.sockets.get_mut(&read).unwrap(), &until);
                if last_only {
                    frames.drain(..frames.len() - 1);
                }
                json!({"body": frames})
            }
            Action::Hook { hook } => {
                json!({"body": parse(&printed(start_hook(user, hook.to_string().as_bytes())))})
            }
            Action::Run { run } => {
                let ran = user.run(&run.iter().map(String::as_str).collect::<Vec<_>>());
                json!({"code": ran.code, "body": parse_lines(&ran.stdout)})
            }
            Action::Follow { follow } => {
                json!({"body": parse(&Running::start(user.autopilot(&[]).args(follow)).line())})
            }
        }
    }
}

impl HttpRequest {
    fn send(self, api: &Api) -> Value {
        let (method, path) = self.http.split_once(' ').unwrap();
        let api = api.with_key(&self.key.unwrap_or_else(|| api.key.clone()).into());
        let mut request = api.request(method.parse().unwrap(), path);
        for (name, value) in self.headers {
            request = request.header(name, value);
        }
        if let Some(body) = self.body {
            request = request.json(&body);
        }
        let response = request.send().unwrap();
        let status = response.status().as_u16();
        let content_type =
            response.headers().get(CONTENT_TYPE).map(|value| value.to_str().unwrap().to_owned());
        let text = response.text().unwrap();
        let body = match content_type.as_deref() {
            Some("text/event-stream") => parse_events(&text),
            _ => parse(&text),
        };
        json!({"status": status, "content_type": content_type, "body": body})
    }
}

/// The frames up to the first that holds `text`. A close counts as a frame of the type `closed`.
fn read_until(socket: &mut Socket, text: &str) -> Vec<Value> {
    let mut frames = Vec::new();
    while frames.len() < FRAME_LIMIT {
        let mut frame = socket.next();
        if frame.is_number() {
            frame = json!({"type": "closed", "code": frame});
        }
        let is_last = frame.to_string().contains(text);
        frames.push(frame);
        if is_last {
            return frames;
        }
    }
    panic!("no frame holds {text:?}");
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

/// One JSON value, or else a list with one for each line.
fn parse_lines(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.lines().map(parse).collect())
}

/// Steps run at once and report in any order, so all events but the last are sorted by kind.
fn parse_events(text: &str) -> Value {
    let mut events = Vec::new();
    for block in text.split("\n\n") {
        let field = |name| block.lines().find_map(|line| line.strip_prefix(name)).map(str::trim);
        if let Some(data) = field("data:") {
            events.push(json!({"event": field("event:"), "data": parse(data)}));
        }
    }
    if let Some((_, earlier)) = events.split_last_mut() {
        earlier.sort_by_key(|event| match event["data"]["kind"].as_str() {
            Some("unavailable" | "phase_failed") => event["data"].to_string(),
            _ => event["data"]["kind"].to_string(),
        });
    }
    events.into()
}
