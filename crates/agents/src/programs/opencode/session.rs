//! One terminal session of opencode, as the events that its plugin passes on tell it.

use std::collections::{BTreeMap, VecDeque};

use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::Fact;
use autopilot_protocol::stable_hash;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::hooks::{folder_of, is_of_subagent};
use super::{permission, tools};
use crate::hooked::{self, Asking, Hooked, OpenCall};
use crate::json::{str_field, text_of};
use crate::plan::Plan;
use crate::program::SessionDecoder;
use crate::reports::{self, COMPACTED};

/// More replies than a session and its subagents write at once.
const REMEMBERED_REPLIES: usize = 32;

/// A reply or a thought that is being written.
#[derive(Debug, Serialize, Deserialize)]
struct Writing {
    kind: MessageKind,
    has_text: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Session {
    hooked: Hooked,
    plan: Plan,
    /// By message id, the latest last. A step does not say when it began, or with which model.
    replies: VecDeque<(String, tools::Reply)>,
    title_hash: u64,
    /// The id of the user's latest message. A part does not say whose it is.
    prompt: String,
    /// In milliseconds, or 0 if its start was not seen.
    created_at: u64,
    /// Whether that message is older than the session, as those are that a fork copies in.
    is_prompt_copied: bool,
    /// By part id.
    writing: BTreeMap<String, Writing>,
    /// The call of each request that waits, by opencode's id for the request.
    requests: BTreeMap<String, String>,
    /// The call that started each subagent, by the id of the subagent's session.
    subagents: BTreeMap<String, String>,
    /// Whether the last call to end was refused, which ends a turn unless a reason was given.
    was_refused: bool,
}

impl SessionDecoder for Session {
    fn on_hook(&mut self, event: &Value, approval_id: Option<&str>) -> Vec<AgentUpdate> {
        let properties = &event["properties"];
        let asking = Asking::new(approval_id, folder_of(event));
        self.hooked.learn_folder(folder_of(event));
        match str_field(event, "type") {
            "tool.execute.before" => {
                let report = tools::introduce(str_field(properties, "tool"), &properties["args"]);
                self.begin(str_field(properties, "callID"), report, properties, asking);
            }
            "permission.asked" => self.on_request(properties, permission::request(event, asking)),
            "question.asked" => self.on_request(properties, permission::question(event, asking)),
            "permission.replied" => self.on_reply(properties, properties["reply"] != "reject"),
            "question.replied" => self.on_reply(properties, true),
            "question.rejected" => self.on_reply(properties, false),
            "message.part.updated" => self.on_part(&properties["part"], is_of_subagent(event)),
            "message.updated" if properties["info"]["role"] == "assistant" => {
                self.remember(&properties["info"])
            }
            kind if !is_of_subagent(event) => self.on_own_event(kind, properties),
            _ => {}
        }
        self.hooked.take()
    }

    fn on_gap(&mut self) -> Vec<AgentUpdate> {
        self.hooked.on_gap()
    }

    fn on_exit(&mut self) -> Vec<AgentUpdate> {
        self.hooked.on_exit()
    }

    fn save(&self) -> Map<String, Value> {
        hooked::save(self)
    }
}

impl Session {
    /// An event that matters only if it is not a subagent's.
    fn on_own_event(&mut self, kind: &str, properties: &Value) {
        let info = &properties["info"];
        match kind {
            "session.created" => {
                self.created_at = info["time"]["created"].as_u64().unwrap_or_default();
                self.hooked.start();
            }
            "session.updated" => self.on_title(info),
            "session.status" if properties["status"]["type"] == "idle" => self.on_idle(),
            "session.status" => {
                self.hooked.ensure_turn();
                if let Some(cause) = properties["status"]["message"].as_str() {
                    self.hooked.notice(&format!("It will try again: {cause}"));
                }
            }
            "session.error" => match tools::failure(&properties["error"]) {
                Some(cause) => self.hooked.fail(cause),
                None => self.hooked.interrupt(),
            },
            "session.compacted" => self.hooked.notice(COMPACTED),
            "session.deleted" | "server.instance.disposed" => self.hooked.end_session(),
            "message.updated" if info["role"] == "user" => {
                str_field(info, "id").clone_into(&mut self.prompt);
                let model = info["model"]["providerID"].as_str().zip(info["model"]["modelID"].as_str());
                self.hooked.learn_model(model.map(|(provider, id)| format!("{provider}/{id}")).as_deref());
                self.is_prompt_copied =
                    info["time"]["created"].as_u64().is_some_and(|at| at < self.created_at);
            }
            "message.part.delta" => self.on_delta(properties),
            _ => {}
        }
    }

    fn remember(&mut self, reply: &Value) {
        let id = str_field(reply, "id");
        self.replies.retain(|(known, _)| known != id);
        if self.replies.len() == REMEMBERED_REPLIES {
            self.replies.pop_front();
        }
        self.replies.push_back((id.to_owned(), tools::Reply::of(reply)));
    }

    fn on_title(&mut self, session: &Value) {
        let Some(title) = tools::title(session) else { return };
        let hash = stable_hash(&title);
        if std::mem::replace(&mut self.title_hash, hash) != hash {
            self.hooked.updates.push(AgentUpdate::Session(Fact::Title(title)));
        }
    }

    fn on_idle(&mut self) {
        self.writing.clear();
        self.requests.clear();
        let was_refused = std::mem::take(&mut self.was_refused);
        if self.hooked.is_working {
            self.hooked.end_turn(if was_refused { TurnEvent::Interrupted } else { TurnEvent::Finished });
        }
    }

    fn on_part(&mut self, part: &Value, is_of_subagent: bool) {
        let is_of_prompt = part["messageID"] == self.prompt.as_str();
        match str_field(part, "type") {
            "tool" => self.on_call(part, is_of_subagent),
            "step-finish" => {
                let reply = self.replies.iter().find(|(id, _)| part["messageID"] == id.as_str());
                let unknown = tools::Reply::default();
                self.hooked.updates.push(reply.map_or(&unknown, |(_, reply)| reply).charge(part));
            }
            _ if is_of_subagent => {}
            _ if is_of_prompt && tools::is_typed(part) => self.on_prompt(str_field(part, "text")),
            _ if is_of_prompt => {}
            "text" => self.on_text(part, MessageKind::Reply),
            "reasoning" => self.on_text(part, MessageKind::Thinking),
            _ => {}
        }
    }

    /// opencode says only later that it is busy, and a message that was sent meanwhile would join this turn.
    fn on_prompt(&mut self, text: &str) {
        self.hooked.prompt(text);
        if !self.is_prompt_copied {
            self.hooked.ensure_turn();
        }
    }

    fn on_text(&mut self, part: &Value, kind: MessageKind) {
        self.was_refused = false;
        let id = str_field(part, "id");
        if part["time"]["end"].is_null() {
            self.writing.entry(id.to_owned()).or_insert(Writing { kind, has_text: false });
        } else if self.writing.remove(id).is_some_and(|writing| writing.has_text) {
            self.hooked.updates.push(AgentUpdate::TextEnd);
        } else {
            self.hooked.updates.extend(reports::message(kind, str_field(part, "text")));
        }
    }

    fn on_delta(&mut self, delta: &Value) {
        let id = str_field(delta, "partID");
        let Some((writing, text)) = self.writing.get_mut(id).zip(text_of(&delta["delta"])) else { return };
        writing.has_text = true;
        self.hooked.updates.push(AgentUpdate::Text { id: id.to_owned(), kind: writing.kind, text });
    }

    fn on_call(&mut self, part: &Value, is_of_subagent: bool) {
        let (id, state) = (str_field(part, "callID"), &part["state"]);
        // An old call is written again when its output is dropped from the context.
        if state["status"] == "pending" || !state["time"]["compacted"].is_null() {
            return;
        }
        self.subagents.extend(text_of(&state["metadata"]["sessionId"]).zip(Some(id.to_owned())));
        let is_open = self.hooked.find(id).is_some();
        let first = || tools::introduce(str_field(part, "tool"), &state["input"]);
        let Some((outcome, mut report)) = tools::outcome(part) else {
            // It says that a call runs even while the call asks. After an abort it may still say so.
            if !is_open && self.hooked.is_working {
                self.begin(id, first(), part, None);
            }
            return;
        };
        if !is_open {
            report = CallReport { parent: self.parent_of(part), ..reports::merge(first(), report) };
        }
        self.hooked.end_call(id, outcome, report);
        self.subagents.retain(|_, call| call != id);
        if !is_of_subagent {
            self.was_refused = outcome == CallState::Denied;
            if let Some(steps) = tools::plan(part) {
                self.plan.replace(&steps, &mut self.hooked.updates);
            }
        }
    }

    /// `about` is whatever names the call's session.
    fn begin(&mut self, id: &str, report: CallReport, about: &Value, screening: Option<Asking>) {
        let report = CallReport { parent: self.parent_of(about), ..report };
        self.hooked.begin(OpenCall { id: id.to_owned(), ..OpenCall::default() }, report, screening);
    }

    fn on_request(&mut self, asked: &Value, report: CallReport) {
        let request = str_field(asked, "id");
        let call = asked["tool"]["callID"].as_str().unwrap_or(request);
        self.requests.insert(request.to_owned(), call.to_owned());
        self.hooked.ask(call, CallReport { parent: self.parent_of(asked), ..report });
    }

    fn on_reply(&mut self, reply: &Value, is_allowed: bool) {
        let request = str_field(reply, "requestID");
        let Some(call) = self.requests.remove(request) else { return };
        match (is_allowed, call == request) {
            // It is about no call, so nothing more will be heard of it.
            (true, true) => self.hooked.end_call(&call, CallState::Completed, CallReport::default()),
            (false, true) => self.hooked.end_call(&call, CallState::Denied, CallReport::default()),
            (true, false) => self.hooked.report(&call, CallState::Running, CallReport::default()),
            // The call's own end has the reason.
            (false, false) => {}
        }
    }

    fn parent_of(&self, about: &Value) -> Option<String> {
        self.subagents.get(str_field(about, "sessionID")).cloned()
    }
}
