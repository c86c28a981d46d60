//! Real agents, from the tests' own installation, with a scripted model on loopback.

use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use axum::response::sse::{Event, Sse};
use axum::{Json, Router, routing};
use futures::{StreamExt, stream};
use serde_json::{Value, json};

use super::User;

pub(crate) const DUMMY_KEY: &str = "dummy-key-for-a-server-on-loopback";

pub(crate) fn installation() -> PathBuf {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let cache = || {
        variable("XDG_CACHE_HOME")
            .unwrap_or_else(|| variable("HOME").unwrap().join(".cache"))
            .join("autopilot-tools")
    };
    let folder = variable("AUTOPILOT_TOOLS").unwrap_or_else(cache).join("agents");
    assert!(folder.join("installed.json").is_file(), "run scripts/test, which installs the agents");
    folder
}

/// The command of the ACP SDK's example agent, which needs no model.
pub(crate) fn example_agent() -> [String; 2] {
    ["node/bin/node", "node_modules/acp-example/dist/examples/agent.js"]
        .map(|path| installation().join(path).display().to_string())
}

/// Claude Code itself, from the package for this platform.
pub(crate) fn claude() -> PathBuf {
    let packages = std::fs::read_dir(installation().join("node_modules/@anthropic-ai")).unwrap().flatten();
    packages
        .filter(|package| package.file_name().to_string_lossy().starts_with("claude-code-"))
        .map(|package| package.path().join("claude"))
        .min()
        .unwrap()
}

/// One reply of the model: its content blocks.
pub(crate) type Step = Vec<Value>;

pub(crate) fn say(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

pub(crate) fn think(text: &str) -> Value {
    json!({"type": "thinking", "thinking": text})
}

pub(crate) fn call(tool: &str, input: &Value) -> Value {
    json!({"type": "tool_use", "name": tool, "input": input})
}

pub(crate) fn bash(command: &str) -> Value {
    call("Bash", &json!({"command": command, "description": "Run it"}))
}

/// The reply never ends.
pub(crate) fn hang() -> Value {
    json!({"type": "hang"})
}

#[derive(Default)]
struct State {
    scripts: Vec<(String, Vec<Step>)>,
    requests: Vec<Value>,
}

/// A Messages server. It picks each reply by what the request holds, never by counting requests.
pub(crate) struct Model {
    url: String,
    state: Arc<Mutex<State>>,
}

impl Model {
    pub(crate) fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        let answer = async move |Json(request): Json<Value>| {
            let mut state = shared.lock().unwrap();
            state.requests.push(request.clone());
            let (events, ends) = events(&step(&state.scripts, &request), state.requests.len());
            let events = events.into_iter().map(|event| {
                Ok::<_, Infallible>(
                    Event::default().event(event["type"].as_str().unwrap()).data(event.to_string()),
                )
            });
            Sse::new(stream::iter(events).chain(stream::pending().take(usize::from(!ends))))
        };
        Self { url: super::serve(Router::new().route("/v1/messages", routing::post(answer))), state }
    }

    /// The replies that follow a prompt with these words.
    pub(crate) fn script(&self, prompt: &str, steps: impl IntoIterator<Item = Step>) {
        self.state.lock().unwrap().scripts.push((prompt.to_owned(), steps.into_iter().collect()));
    }

    /// The conversation as the model last saw it.
    pub(crate) fn last_conversation(&self) -> String {
        self.state
            .lock()
            .unwrap()
            .requests
            .iter()
            .rfind(|request| has_tools(request))
            .map(|request| request["messages"].to_string())
            .unwrap_or_default()
    }

    /// A user whose Claude Code talks to this model.
    pub(crate) fn user(&self) -> User {
        self.signed_out_user().with("ANTHROPIC_API_KEY", DUMMY_KEY)
    }

    pub(crate) fn signed_out_user(&self) -> User {
        let user = User::new();
        let folder = installation();
        let temporary = user.path("tmp").display().to_string();
        user.with("PATH", format!("{0}/node/bin:{0}/node_modules/.bin:/usr/bin:/bin", folder.display()))
            .with("ANTHROPIC_BASE_URL", &self.url)
            .with("CLAUDE_CODE_TMPDIR", temporary)
            .with("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    }
}

fn has_tools(request: &Value) -> bool {
    request["tools"].as_array().is_some_and(|tools| !tools.is_empty())
        && !request["messages"].to_string().contains("[SUGGESTION MODE")
}

fn step(scripts: &[(String, Vec<Step>)], request: &Value) -> Step {
    let messages = request["messages"].as_array().unwrap();
    let scripted = messages
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, message)| message["role"] != "assistant")
        .find_map(|(index, message)| {
            let text = message.to_string();
            let (_, steps) = scripts
                .iter()
                .filter(|(prompt, _)| text.contains(prompt))
                .max_by_key(|(prompt, _)| text.rfind(prompt))?;
            Some(
                steps
                    .get(messages[index..].iter().filter(|message| message["role"] == "assistant").count())
                    .cloned(),
            )
        });
    scripted.flatten().filter(|_| has_tools(request)).unwrap_or_else(|| vec![say("Nothing more.")])
}

/// The reply's events, and whether it ends.
fn events(step: &Step, number: usize) -> (Vec<Value>, bool) {
    let usage = json!({
        "input_tokens": 100,
        "output_tokens": 10,
        "cache_read_input_tokens": 0,
        "cache_creation_input_tokens": 0,
    });
    let message = json!({
        "id": format!("msg_{number}"),
        "type": "message",
        "role": "assistant",
        "model": "claude-sonnet-4-5",
        "content": [],
        "usage": usage,
    });
    let mut events = vec![json!({"type": "message_start", "message": message})];
    for (index, block) in step.iter().enumerate() {
        let (start, deltas) = match block["type"].as_str().unwrap() {
            "hang" => return (events, false),
            "text" => (
                say(""),
                block["text"]
                    .as_str()
                    .unwrap()
                    .split_inclusive(' ')
                    .map(|word| json!({"type": "text_delta", "text": word}))
                    .collect(),
            ),
            "thinking" => (
                think(""),
                vec![
                    json!({"type": "thinking_delta", "thinking": block["thinking"]}),
                    json!({"type": "signature_delta", "signature": "c2ln"}),
                ],
            ),
            _ => (
                json!({
                    "type": "tool_use",
                    "id": format!("toolu_{number}_{index}"),
                    "name": block["name"],
                    "input": {},
                }),
                vec![json!({"type": "input_json_delta", "partial_json": block["input"].to_string()})],
            ),
        };
        events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        events.extend(
            deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let reason = if step.iter().any(|block| block["type"] == "tool_use") { "tool_use" } else { "end_turn" };
    events.extend([
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]);
    (events, true)
}

/// Whether the process with this id still runs.
pub(crate) fn is_running(pid: &str) -> bool {
    let listing = std::process::Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap();
    listing.stdout.trim_ascii().first().is_some_and(|state| *state != b'Z')
}
