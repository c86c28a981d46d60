//! Sessions to import, as the decoders would give them.

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::{MessageKind, Record};
use autopilot_protocol::task::{Cursor, Scope, Task, TaskFilter};
use autopilot_protocol::usage::{Charge, ModelRequest, SessionTotal, Tokens};
use serde_json::json;

use super::fixture::{BEGAN, FINISHED, Hub, prompt};
use crate::imports::{self, Builder, FoundSession};
use crate::terminals::WorkingFolder;
use crate::{tables, tasks};

pub(super) const FOLDER: &str = "/shop";
/// Its list price is $5 for a million tokens of output.
pub(super) const MODEL: &str = "claude-haiku-4-5";

#[derive(Clone)]
pub(super) struct Session {
    pub id: String,
    pub folder: String,
    pub made_at: i64,
    pub updates: Vec<(AgentUpdate, Timestamp)>,
    pub at: i64,
}

pub(super) fn request(id: &str, output: u64, at: i64) -> ModelRequest {
    let tokens = Tokens { output, ..Tokens::default() };
    ModelRequest {
        id: id.to_owned(),
        at: Some(Timestamp(at)),
        model: Some(MODEL.to_owned()),
        tokens,
        ..ModelRequest::default()
    }
}

impl Session {
    pub(super) fn new(id: &str, at: i64) -> Self {
        Self { id: id.to_owned(), folder: FOLDER.to_owned(), made_at: at, updates: Vec::new(), at }
    }

    pub(super) fn push(&mut self, updates: impl IntoIterator<Item = AgentUpdate>) {
        for update in updates {
            self.at += 1;
            self.updates.push((update, Timestamp(self.at)));
        }
    }

    /// A prompt, a command that prints `output`, and a reply.
    pub(super) fn turn(mut self, words: &str, output: &str) -> Self {
        let id = format!("call-{}", self.updates.len());
        let input = Some(json!({"command": "make check"}));
        let run = CallReport { name: Some("Bash".to_owned()), input, ..CallReport::default() };
        let result = CallReport { result: Some(output.into()), ..CallReport::default() };
        self.push([
            prompt(words),
            BEGAN,
            AgentUpdate::call("", &id, CallState::Running, run),
            AgentUpdate::call("", &id, CallState::Completed, result),
            AgentUpdate::Text { id: String::new(), kind: MessageKind::Reply, text: "Done.".to_owned() },
            AgentUpdate::TextEnd,
            FINISHED,
        ]);
        self
    }

    pub(super) fn request(mut self, id: &str, output: u64) -> Self {
        self.push([AgentUpdate::Charge(Charge::Request(request(id, output, self.at + 1)))]);
        self
    }

    pub(super) fn total(mut self, cost_usd: f64) -> Self {
        let total = SessionTotal { at: Some(Timestamp(self.at + 1)), cost_usd, output_tokens: None };
        self.push([AgentUpdate::Charge(Charge::Total(total))]);
        self
    }

    /// It starts with a copy of all that this one has.
    pub(super) fn fork(&self, id: &str, at: i64) -> Self {
        Self { updates: self.updates.clone(), ..Self::new(id, at) }
    }
}

impl Hub {
    pub(super) fn import(&self, session: &Session) {
        self.import_until(session, usize::MAX);
    }

    /// It is cut short after this many batches.
    pub(super) fn import_until(&self, session: &Session, batches: usize) {
        let found = FoundSession {
            program: "bot",
            conversation: session.id.clone(),
            folder: Some(WorkingFolder { path: session.folder.clone(), checkout: None }),
            began_at: session.updates[0].1,
            changed_at: Timestamp(session.at),
            sizes: [(session.id.clone(), session.updates.len() as u64)].into(),
            known_since: Timestamp(session.made_at),
            opening: Some(session.id.clone()),
        };
        let Some(to) = self.write(|tx, now| imports::begin(tx, &found, now)) else { return };
        let mut builder = Builder::new(&to);
        let mut all: Vec<_> =
            session.updates.iter().filter_map(|(update, at)| builder.push(update.clone(), *at)).collect();
        all.push(builder.finish(session.updates.len().to_string()));
        for batch in all.into_iter().take(batches) {
            assert_eq!(self.write(|tx, now| imports::store(tx, vec![(to.clone(), batch)], now)), [true]);
        }
    }

    /// Newest first.
    pub(super) fn all_tasks(&self) -> Vec<Task> {
        let filter = TaskFilter { scope: Scope::All, limit: Some(u64::MAX), ..TaskFilter::default() };
        tasks::list(&self.db, &self.operator, &filter, self.clock.get()).unwrap()
    }

    pub(super) fn task_of(&self, conversation: &str) -> Task {
        let task = tables::conversations::get(&self.db, conversation).unwrap().unwrap().task.unwrap();
        tasks::get(&self.db, task, self.clock.get()).unwrap()
    }

    /// All of the task's records, read backwards in pages of `limit`.
    pub(super) fn thread(&self, task: &Task, limit: u64) -> Vec<Record> {
        let mut records = Vec::new();
        let mut cursor = Some(Cursor::Latest);
        while let Some(next) = cursor {
            let page = tasks::records(&self.db, self.number(task), next, limit).unwrap();
            records.splice(..0, page.items.iter().map(|frame| serde_json::from_str(frame.get()).unwrap()));
            cursor = page.older.map(Cursor::Before);
        }
        records
    }

    pub(super) fn prompts(&self, task: &Task) -> Vec<String> {
        let text = |record| match record {
            Record::Message(message) if message.to.is_some() => Some(message.content),
            _ => None,
        };
        self.thread(task, 3).into_iter().filter_map(text).collect()
    }
}
