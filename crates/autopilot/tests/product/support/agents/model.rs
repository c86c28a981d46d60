//! The scripted model: a server on loopback that speaks every program's API.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::http::Uri;
use axum::response::sse::Sse;
use axum::{Json, Router, routing};
use futures::{StreamExt, future, stream};
use serde_json::Value;

use super::apis::chat::Chat;
use super::apis::gemini::Gemini;
use super::apis::messages::Messages;
use super::apis::responses::Responses;
use super::apis::{Api, Part, Reply, Request};
use super::script::{Block, Step, say};
use super::{DUMMY_KEY, Program, homes};
use crate::support::{User, serve};

const APIS: [&dyn Api; 4] = [&Messages, &Responses, &Gemini, &Chat];

/// It picks each reply by what the request holds, never by counting requests.
pub(crate) struct Model {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Model {
    /// What each reply in a conversation uses. Titles and the like are free, since only some programs count them.
    pub(crate) const TOKENS_IN: u64 = 100;
    pub(crate) const TOKENS_OUT: u64 = 10;

    pub(crate) fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let mut router = Router::new();
        for api in APIS {
            let state = Arc::clone(&state);
            let answer = async move |uri: Uri, Json(body): Json<Value>| {
                let mut state = state.lock().unwrap();
                let reply = state.reply(api, api.decode(uri.path(), &body));
                let events = stream::iter(api.encode(&reply)).map(Ok::<_, Infallible>);
                let rest = stream::iter((!reply.ends).then(|| Arc::clone(&state.hanging)));
                Sse::new(events.chain(rest.then(async |_held| future::pending().await)))
            };
            router = router.route(api.route(), routing::post(answer));
        }
        Self { url: serve(router), state }
    }

    /// The replies that follow a prompt with these words.
    pub(crate) fn script(&self, prompt: &str, steps: impl IntoIterator<Item = Step>) {
        self.state.lock().unwrap().scripts.push((prompt.to_owned(), steps.into_iter().collect()));
    }

    /// The requests so far, without those for titles and the like.
    pub(crate) fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().requests.iter().filter(|request| !request.is_aside).cloned().collect()
    }

    /// Whether a program still waits for the rest of a reply that hangs.
    pub(crate) fn is_hanging(&self) -> bool {
        Arc::strong_count(&self.state.lock().unwrap().hanging) > 1
    }

    /// The conversation as the model last saw it.
    pub(crate) fn last_conversation(&self) -> String {
        self.requests().last().map(Request::text).unwrap_or_default()
    }

    /// A user whose `program` talks to this model, and asks before it edits a file or runs a command.
    pub(crate) fn user_of(&self, program: Program) -> User {
        self.set_up(program, homes::new_user())
    }

    /// Gives a user one more such program.
    pub(crate) fn set_up(&self, program: Program, user: User) -> User {
        homes::set_up(program, user, &self.url)
    }

    /// A user whose Claude Code talks to this model, and has no settings.
    pub(crate) fn user(&self) -> User {
        self.signed_out_user().with("ANTHROPIC_API_KEY", DUMMY_KEY)
    }

    pub(crate) fn signed_out_user(&self) -> User {
        homes::signed_out_claude(homes::new_user(), &self.url)
    }
}

#[derive(Default)]
struct State {
    scripts: Vec<(String, Vec<Step>)>,
    requests: Vec<Request>,
    /// Each reply that hangs holds this until its connection closes.
    hanging: Arc<()>,
}

impl State {
    fn reply(&mut self, api: &dyn Api, request: Request) -> Reply {
        let step = self.step(&request).cloned().unwrap_or_else(|| vec![say("Nothing more.")]);
        let (tokens_in, tokens_out) =
            if request.is_aside { (0, 0) } else { (Model::TOKENS_IN, Model::TOKENS_OUT) };
        let model = request.model.clone();
        self.requests.push(request);
        let mut reply = Reply {
            number: self.requests.len(),
            model,
            parts: Vec::new(),
            ends: true,
            tokens_in,
            tokens_out,
        };
        for block in step {
            match block {
                Block::Say(text) => reply.parts.push(Part::Text(text)),
                Block::Think(text) => reply.parts.push(Part::Thought(text)),
                Block::Use(tool) => reply.parts.extend(api.calls(&tool).into_iter().map(Part::Call)),
                Block::Hang => return Reply { ends: false, ..reply },
            }
        }
        reply
    }

    /// The next step of the script whose prompt comes last in the conversation.
    fn step(&self, request: &Request) -> Option<&Step> {
        if request.is_aside {
            return None;
        }
        // One reply can be several messages in a row.
        let sides = request.messages.chunk_by(|first, second| first.is_from_model == second.is_from_model);
        let mut replies = 0;
        for messages in sides.rev() {
            if messages[0].is_from_model {
                replies += 1;
                continue;
            }
            let text: String = messages.iter().map(|message| message.json.to_string()).collect();
            let prompted = self.scripts.iter().filter(|(prompt, _)| text.contains(prompt));
            if let Some((_, steps)) = prompted.max_by_key(|(prompt, _)| text.rfind(prompt)) {
                return steps.get(replies);
            }
        }
        None
    }
}
