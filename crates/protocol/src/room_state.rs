//! Who is doing what: agents and their to-do lists, folded from a room's records.
//!
//! Each fact carries the sequence number that set it, and the highest wins. So merging is the same
//! in any order and any number of times, and the hub's summary merges with live frames.

mod colors;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Number;

use crate::Timestamp;
use crate::author::Author;
use crate::fleet::Repeat;
use crate::session::Session;

/// A value, and the sequence number that set it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Latest<T> {
    pub seq: u64,
    pub value: T,
}

pub(crate) type Fact<T> = Option<Latest<T>>;

fn merge_fact<T>(fact: &mut Fact<T>, other: Fact<T>) {
    if other.as_ref().map(|other| other.seq) > fact.as_ref().map(|fact| fact.seq) {
        *fact = other;
    }
}

/// Goes through [`Number`] for the reason that [`crate::numbers`] gives.
fn dollars<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Fact<f64>, D::Error> {
    let fact = Fact::<Number>::deserialize(deserializer)?;
    Ok(fact.and_then(|Latest { seq, value }| Some(Latest { seq, value: value.as_f64()? })))
}

/// The value of a fact, if it is known.
pub fn known<T>(fact: &Fact<T>) -> Option<&T> {
    fact.as_ref().map(|fact| &fact.value)
}

/// What an agent is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Idle,
    Working,
    /// It needs a person's answer. An agent cannot say this of itself.
    Waiting,
    /// It cannot go on.
    Stuck,
    Offline,
}

impl Status {
    /// The status that an agent may report under `name`.
    pub fn reported(name: &str) -> Option<Self> {
        [Self::Idle, Self::Working, Self::Stuck, Self::Offline]
            .into_iter()
            .find(|status| status.describe() == name)
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Working => "working",
            Self::Waiting => "waiting for you",
            Self::Stuck => "stuck",
            Self::Offline => "offline",
        }
    }
}

/// How many of an agent's tool calls have not ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OpenCalls {
    pub total: u32,
    /// Those that wait for a person.
    pub awaiting_approval: u32,
}

/// An error that an agent reported.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ReportedError {
    pub message: String,
    pub at: Timestamp,
}

/// What is known of an agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Agent {
    /// Its last sign of life, on the backend's clock.
    pub last_seen: Fact<Timestamp>,
    /// The colour that it asked for.
    pub color: Fact<String>,
    /// The status that it last claimed.
    pub said: Fact<Status>,
    /// What it added to its last change of status.
    pub detail: Fact<Option<String>>,
    /// Its latest event other than a bare heartbeat: the message if that was an error.
    pub error: Fact<Option<String>>,
    pub open_calls: Fact<OpenCalls>,
    pub tokens_in: Fact<u64>,
    pub tokens_out: Fact<u64>,
    #[serde(deserialize_with = "dollars")]
    pub cost_usd: Fact<f64>,
    /// Its session, if the hub knows its process.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Fact<Session>,
    /// When it last changed its status or reported an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed_at: Fact<Timestamp>,
    /// Whether it has begun work that was not interrupted since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub has_worked: Fact<bool>,
    /// When it last said that it is idle, having not been interrupted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished_at: Fact<Timestamp>,
    /// Unlike `error`, this outlasts later events, such as the one with which its process ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_error: Fact<ReportedError>,
    /// The call that it keeps failing at in this turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat: Fact<Option<Repeat>>,
}

impl Agent {
    /// Takes in whatever `other` knows that is newer.
    pub fn merge(&mut self, other: Self) {
        merge_fact(&mut self.last_seen, other.last_seen);
        merge_fact(&mut self.color, other.color);
        merge_fact(&mut self.said, other.said);
        merge_fact(&mut self.detail, other.detail);
        merge_fact(&mut self.error, other.error);
        merge_fact(&mut self.open_calls, other.open_calls);
        merge_fact(&mut self.tokens_in, other.tokens_in);
        merge_fact(&mut self.tokens_out, other.tokens_out);
        merge_fact(&mut self.cost_usd, other.cost_usd);
        merge_fact(&mut self.session, other.session);
        merge_fact(&mut self.changed_at, other.changed_at);
        merge_fact(&mut self.has_worked, other.has_worked);
        merge_fact(&mut self.finished_at, other.finished_at);
        merge_fact(&mut self.last_error, other.last_error);
        merge_fact(&mut self.repeat, other.repeat);
    }

    /// Whether it last said that it works, or has calls open.
    pub fn is_in_turn(&self) -> bool {
        known(&self.said) == Some(&Status::Working) || self.calls().total > 0
    }

    pub fn calls(&self) -> OpenCalls {
        known(&self.open_calls).copied().unwrap_or_default()
    }
}

/// What is known of a step in an agent's own plan. The wire calls it a task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Todo {
    /// The agent that last reported on it.
    pub agent: Fact<String>,
    pub subject: Fact<String>,
    /// Its status, in the agent's words.
    pub status: Fact<String>,
    /// How far along it is, in the agent's words or as a percentage.
    pub progress: Fact<String>,
}

impl Todo {
    /// Takes in whatever `other` knows that is newer.
    pub fn merge(&mut self, other: Self) {
        merge_fact(&mut self.agent, other.agent);
        merge_fact(&mut self.subject, other.subject);
        merge_fact(&mut self.status, other.status);
        merge_fact(&mut self.progress, other.progress);
    }

    /// Whether nobody works on it any more, however it ended.
    pub fn is_over(&self) -> bool {
        let was_dropped =
            |status: &String| matches!(status.as_str(), "cancelled" | "canceled" | "failed" | "deleted");
        self.is_done() || known(&self.status).is_some_and(was_dropped)
    }

    /// Whether it is finished.
    pub fn is_done(&self) -> bool {
        known(&self.status)
            .is_some_and(|status| matches!(status.as_str(), "completed" | "complete" | "done" | "finished"))
    }
}

/// The colour of the events of the agent `name`, or else one that tells it from the other `agents`.
pub(crate) fn agent_color(name: &str, agents: &BTreeMap<String, Agent>) -> Option<String> {
    let chosen = known(&agents.get(name)?.color).cloned();
    Some(chosen.unwrap_or_else(|| colors::assigned(name, agents).to_owned()))
}

/// What is known of a room's agents and their plans.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RoomState {
    /// By name.
    pub agents: BTreeMap<String, Agent>,
    /// By id.
    #[serde(rename = "tasks")]
    pub todos: BTreeMap<String, Todo>,
    /// The colours that senders gave their messages, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub chat_colors: BTreeMap<String, Fact<String>>,
    /// When each sender last wrote as an agent. That is a sign of life, but a message alone makes no agent.
    #[serde(skip)]
    pub wrote_at: BTreeMap<String, Fact<Timestamp>>,
}

impl RoomState {
    /// The state of a room of which only this agent is known.
    pub fn of_agent(name: impl Into<String>, agent: Agent) -> Self {
        Self { agents: BTreeMap::from([(name.into(), agent)]), ..Self::default() }
    }

    /// Takes in whatever `other` knows that is newer.
    pub fn merge(&mut self, other: Self) {
        for (name, agent) in other.agents {
            let last_seen = self.wrote_at.get(&name).copied().flatten();
            let known = self.agents.entry(name).or_default();
            known.merge(agent);
            merge_fact(&mut known.last_seen, last_seen);
        }
        for (name, at) in other.wrote_at {
            if let Some(agent) = self.agents.get_mut(&name) {
                merge_fact(&mut agent.last_seen, at);
            }
            merge_fact(self.wrote_at.entry(name).or_default(), at);
        }
        for (id, todo) in other.todos {
            self.todos.entry(id).or_default().merge(todo);
        }
        for (name, color) in other.chat_colors {
            merge_fact(self.chat_colors.entry(name).or_default(), color);
        }
    }

    /// `name` in the one colour that it has everywhere: that of its messages, else the one that it has as an agent.
    pub fn author(&self, name: &str) -> Author {
        let color = self.chat_colors.get(name).and_then(known).cloned();
        Author { name: name.to_owned(), color: color.or_else(|| agent_color(name, &self.agents)) }
    }

    /// The to-dos that were not deleted.
    pub fn live_todos(&self) -> impl Iterator<Item = (&String, &Todo)> + Clone {
        self.todos.iter().filter(|(_, todo)| known(&todo.status).is_none_or(|status| status != "deleted"))
    }

    /// The subject of the unfinished to-do that `agent` last reported on.
    pub fn current_todo(&self, agent: &str) -> Option<&str> {
        let is_own = |todo: &&Todo| known(&todo.agent).is_some_and(|name| name == agent);
        let open = self.todos.values().filter(is_own).filter(|todo| !todo.is_over());
        let current = open.max_by_key(|todo| {
            let has_begun = known(&todo.status).is_none_or(|status| status != "pending");
            let reported_at = todo.agent.as_ref().map(|agent| agent.seq);
            (has_begun, reported_at)
        })?;
        known(&current.subject).map(String::as_str)
    }
}
