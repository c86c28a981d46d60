//! A hub's tasks in one repository, and what a client hears of them.

use std::collections::BTreeMap;

use autopilot_domain::status;
use autopilot_model::Message;
use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::Waiting;
use autopilot_protocol::client::{Connection, LobbyEvent, Reply, RoomEvent};
use autopilot_protocol::fleet::Certainty;
use autopilot_protocol::ids::{BackendId, Seq, TaskKey};
use autopilot_protocol::import::ImportedThread;
use autopilot_protocol::review::{ChangeSummary, CheckRun, PullRequest, Review};
use autopilot_protocol::room::{Page, Record, Room};
use autopilot_protocol::room_state::{Agent, RoomState, Status, known};
use autopilot_protocol::session::{Link, Origin};
use autopilot_protocol::task::{Task, TaskPage};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::basics::{START, room_id};

/// Tasks are named by their number, which counts from zero in the order of their making.
#[derive(Debug, Default)]
pub struct SampleHub {
    pub tasks: Vec<Task>,
    pub records: Vec<Record>,
    /// The records of each imported task, which its room does not have.
    imported: BTreeMap<usize, Vec<Record>>,
    state: RoomState,
    waiting: Vec<Waiting>,
}

fn parse<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).expect("the samples are well formed")
}

impl SampleHub {
    /// A task of each kind that the list tells apart.
    pub fn busy() -> Self {
        let mut hub = Self::default();
        let old = hub.start("Update the changelog", "claude");
        hub.end(old);
        let finished = hub.start("Rename the flag", "gemini");
        hub.say(finished, "The flag is now `--dry-run`, and the old name still works.");
        hub.set_status(finished, Status::Idle);
        let waiting = hub.start("Tax table", "codex");
        hub.ask(waiting, "psql -f tax.sql");
        let working = hub.start("Fix rounding in the cart", "claude");
        hub.say(working, "The total now rounds once, at the end.");
        hub
    }

    pub fn key(&self, task: usize) -> TaskKey {
        BackendId::Local.task(&self.tasks[task].id)
    }

    /// Adds a task that is at work on its prompt.
    pub fn start(&mut self, title: &str, agent: &str) -> usize {
        let task = self.tasks.len();
        let name = format!("{agent}-{task}");
        self.tasks.push(parse(json!({
            "id": format!("task-{task}"), "title": title, "agent": agent, "agent_name": name, "earlier_names": [],
            "origin": "local", "room_id": "r", "repository": "/work/shop", "status": "working", "attention": [],
            "branch": title.to_lowercase().replace(' ', "-"), "turn_count": 1, "created_at": self.now(),
        })));
        self.set_link(task, "live");
        self.add(json!({
            "type": "message", "id": name, "room_id": "r", "sender": "me", "sender_type": "human", "to": name,
            "content": title,
        }));
        self.set_status(task, Status::Working);
        task
    }

    /// Adds a task that was read from its agent's files.
    pub fn import(&mut self, title: &str, replies: &[&str]) -> usize {
        let task = self.tasks.len();
        let mut session = Self { tasks: std::mem::take(&mut self.tasks), ..Self::default() };
        session.start(title, "claude");
        for reply in replies {
            session.say(task, reply);
        }
        session.set_status(task, Status::Idle);
        session.tasks[task].origin = Some(Origin::Terminal);
        session.end(task);
        self.tasks = session.tasks;
        self.imported.insert(task, session.records);
        let imported = &mut self.tasks[task];
        imported.imported = Some(ImportedThread { revision: 1, is_whole_task: true });
        imported.created_at = Some(Timestamp(START.0 - Timestamp::DAY + task as i64));
        imported.cost_usd = Some(0.42);
        imported.cost_certainty = Certainty::Estimated;
        task
    }

    /// The last `count` records of an imported task that are before `before`, or else its very last.
    pub fn imported_page(&self, task: usize, before: Option<u64>, count: usize) -> Message {
        let before = before.unwrap_or((1 << 53) - 1);
        let records = &self.imported[&task];
        let end = records.partition_point(|record| record.seq() < before);
        let first = end.saturating_sub(count);
        let page = TaskPage {
            items: records[first..end].to_vec(),
            older: (first > 0).then_some(first as u64 + 1),
            newer: None,
        };
        Reply::Room(room_id(), RoomEvent::OlderOfTask(self.tasks[task].id.clone(), Seq(before), Ok(page)))
            .into()
    }

    /// What the lobby says when a task is new or has changed.
    pub fn task_updated(&self, task: usize) -> Message {
        Reply::Lobby(BackendId::Local, LobbyEvent::TaskChanged(Box::new(self.tasks[task].clone()))).into()
    }

    pub fn say(&mut self, task: usize, text: &str) {
        let sender = &self.tasks[task].agent_name;
        self.add(json!({"type": "message", "id": "m", "room_id": "r", "sender": sender, "sender_type": "agent", "content": text}));
    }

    pub fn set_status(&mut self, task: usize, status: Status) {
        self.tasks[task].status = status;
        let event = json!({
            "id": "e", "room_id": "r", "agent": self.tasks[task].agent_name, "event_type": "status_change",
            "data": {"status": status, "inline": false},
        });
        self.add(json!({"type": "agent_event", "event": event}));
    }

    /// Has the task's agent give its running total.
    pub fn spend(&mut self, task: usize, cost_usd: f64, certainty: Certainty) {
        self.tasks[task].cost_usd = Some(cost_usd);
        self.tasks[task].cost_certainty = certainty;
        let event = json!({
            "id": "e", "room_id": "r", "agent": self.tasks[task].agent_name, "event_type": "metric",
            "data": {"tokens_in": 1_000, "cost_usd": cost_usd},
        });
        self.add(json!({"type": "agent_event", "event": event}));
    }

    pub fn end(&mut self, task: usize) {
        self.set_link(task, "ended");
        self.tasks[task].status = Status::Offline;
    }

    /// Has the task ask to run `command`, and gives the id of its request.
    pub fn ask(&mut self, task: usize, command: &str) -> String {
        let seq = self.records.len() + 1;
        let id = format!("request-{seq}");
        let agent = self.tasks[task].agent_name.clone();
        let input = json!({"command": command});
        let choices = json!([
            {"id": "yes", "kind": "allow_once", "label": "Yes"}, {"id": "no", "kind": "deny", "label": "No"},
        ]);
        self.waiting.push(parse(json!({
            "agent": agent, "seq": seq, "summary": command, "is_question": false, "since": self.now(), "approval": id,
        })));
        let call = json!({
            "id": id, "run_id": agent, "room_id": "r", "agent": agent, "call_seq": seq, "name": "Bash",
            "state": "awaiting_approval", "input": input, "approval": {"id": id, "input": input, "choices": choices},
            "open_calls": {"total": 1, "awaiting_approval": 1},
        });
        self.add(json!({"type": "tool_call", "call": call}));
        id
    }

    /// Has the task say of its checkout what `review` does.
    pub fn track(&mut self, task: usize, review: &Review) {
        let task = &mut self.tasks[task];
        let standing = review.standing.as_ref();
        task.added = standing.map(|standing| standing.lines.added);
        task.removed = standing.map(|standing| standing.lines.removed);
        task.check = review.check.as_ref().map(CheckRun::status);
        task.conflicts = Some(review.conflicts.iter().filter_map(|conflict| conflict.task.clone()).collect());
        task.changes = Some(ChangeSummary {
            revision: review.revision,
            files: standing.map(|standing| standing.files),
            conflicts_with_base: review.conflicts.iter().any(|conflict| conflict.task.is_none()),
            is_merged: standing.is_some_and(|standing| standing.is_merged),
            pull_request: review.pull_request.as_ref().map(PullRequest::summary),
        });
    }

    /// Takes a request off the list of those that wait.
    pub fn settle(&mut self, request: &str) {
        self.waiting.retain(|waiting| waiting.approval.as_deref() != Some(request));
    }

    /// What the lobby says on opening, and again whenever this is called.
    pub fn lobby(&self) -> Vec<Message> {
        let mut agents = self.state.agents.clone();
        agents.retain(|_, agent| known(&agent.session).is_some_and(|session| session.link != Link::Ended));
        let events = [
            LobbyEvent::Rooms(vec![self.summary(agents)]),
            LobbyEvent::Tasks { tasks: self.tasks.clone(), is_complete: true },
            LobbyEvent::Connection(Connection::Live),
        ];
        events.map(|event| Reply::Lobby(BackendId::Local, event).into()).into()
    }

    /// What the room says on opening, if its latest page holds `count` records.
    pub fn room(&self, count: usize) -> Vec<Message> {
        let first = self.records.len().saturating_sub(count);
        let page = Page {
            records: self.records[first..].to_vec(),
            older: (first > 0).then_some(first as u64 + 1),
            last_seq: self.records.len() as u64,
            board: self.state.clone(),
            now: Timestamp(START.0),
        };
        let events = [RoomEvent::Latest(page), RoomEvent::Connection(Connection::Live)];
        events.map(|event| Reply::Room(room_id(), event).into()).into()
    }

    /// The room as the lobby tells of it when only this task has changed.
    pub fn summary_of(&self, task: usize) -> Room {
        let mut agents = self.state.agents.clone();
        agents.retain(|name, _| *name == self.tasks[task].agent_name);
        self.summary(agents)
    }

    fn summary(&self, agents: BTreeMap<String, Agent>) -> Room {
        Room {
            id: "r".to_owned(),
            name: "shop".to_owned(),
            repository: Some("/work/shop".to_owned()),
            last_seq: self.records.len() as u64,
            agents,
            waiting: self.waiting.clone(),
            ..Room::default()
        }
    }

    fn set_link(&mut self, task: usize, link: &str) {
        self.tasks[task].link = Some(parse(link.into()));
        let origin = self.tasks[task].origin;
        let session =
            json!({"origin": origin, "link": link, "abilities": {}, "folder": format!("/work/trees/{task}")});
        self.add(json!({"type": "session", "agent": self.tasks[task].agent_name, "session": session}));
    }

    /// Each record is a millisecond after the one before, and all are a little before the samples start.
    fn now(&self) -> Timestamp {
        Timestamp(START.0 - 50_000 + self.records.len() as i64)
    }

    fn add(&mut self, mut record: Value) {
        let inner = ["event", "call"].into_iter().find(|field| record.get(field).is_some());
        let stamped = match inner {
            Some(field) => &mut record[field],
            None => &mut record,
        };
        stamped["seq"] = json!(self.records.len() + 1);
        stamped["created_at"] = json!(self.now());
        let record = parse(record);
        if let Some(delta) = status::delta(&record) {
            self.state.merge(delta);
        }
        self.records.push(record);
    }
}
