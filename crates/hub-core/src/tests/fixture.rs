//! A hub with a clock that the test owns.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use autopilot_domain::post::{parse_call, parse_event, parse_message};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::room::{Post, Record, Room};
use autopilot_protocol::rule::Rule;
use autopilot_protocol::session::Fact;
use autopilot_protocol::task::{Checkout, Cursor, Task, TaskFilter, Turn};
use rusqlite::Connection;
use serde_json::{Value, json};

use super::strict::StrictDatabase;
use crate::fleet::collisions;
use crate::prices::PriceTable;
use crate::rooms::Listed;
use crate::terminals::{Audience, Decoded, HookEvent, Past, Presence, WorkingFolder};
use crate::tunnels::{Connector, Launch, NewTunnel, Tunnel};
use crate::{
    Caller, Host, PermissionRequest, Result, RoomNumber, RuleMatch, SecretHash, TaskNumber, Transaction,
    history, keys, migrations, posts, rooms, tables, tasks, terminals, tunnels,
};

pub(super) const BEGAN: AgentUpdate = AgentUpdate::Turn(TurnEvent::Began);
pub(super) const FINISHED: AgentUpdate = AgentUpdate::Turn(TurnEvent::Finished);
pub(super) const INTERRUPTED: AgentUpdate = AgentUpdate::Turn(TurnEvent::Interrupted);
const SOCKET: &str = "socket";

/// Counts where a real host is random, and has no rules.
#[derive(Default)]
pub(super) struct TestHost {
    count: Cell<u64>,
    pub prices: RefCell<Option<Arc<PriceTable>>>,
}

impl Host for TestHost {
    fn random_uuid(&self) -> String {
        format!("00000000-0000-4000-8000-{:012}", self.count.replace(self.count.get() + 1))
    }

    fn match_rules(&self, _: &PermissionRequest) -> Result<RuleMatch> {
        Ok(RuleMatch::Unmatched { proposed: Vec::new() })
    }

    fn prices(&self) -> Arc<PriceTable> {
        Arc::clone(self.prices.borrow_mut().get_or_insert_with(|| Arc::new(PriceTable::new(BTreeMap::new()))))
    }

    fn add_rules(&self, rules: &[Rule]) -> Result<()> {
        panic!("no test saves rules, but this one saves {rules:?}")
    }
}

pub(super) struct Hub {
    pub db: StrictDatabase,
    pub host: TestHost,
    pub operator: Caller,
    /// Each write takes a millisecond.
    pub clock: Cell<Timestamp>,
}

pub(super) fn checkout(main: &str, worktree: &str, branch: &str) -> Checkout {
    Checkout {
        repository: format!("{main}/.git"),
        worktree: worktree.to_owned(),
        branch: Some(branch.to_owned()),
        home: None,
    }
}

pub(super) fn prompt(text: &str) -> AgentUpdate {
    AgentUpdate::Prompt(text.to_owned())
}

impl Hub {
    pub(super) fn new() -> Self {
        Self::open(StrictDatabase::new(Connection::open_in_memory().unwrap()))
    }

    pub(super) fn open(db: StrictDatabase) -> Self {
        let host = TestHost::default();
        migrations::migrate(&db, &host).unwrap();
        Transaction::run(&db, &host, |tx| keys::set_host_keys(tx, "operator", "agent", Timestamp(0)))
            .unwrap();
        let operator = keys::authenticate(&db, SecretHash::of("operator")).unwrap();
        Self { db, host, operator, clock: Cell::default() }
    }

    /// Runs a transaction and then its projections, as a hub does.
    pub(super) fn try_write<T>(
        &self,
        work: impl FnOnce(&mut Transaction, Timestamp) -> Result<T>,
    ) -> Result<T> {
        let now = self.clock.replace(self.clock.get().shifted(1));
        let (value, mut effects) = Transaction::run(&self.db, &self.host, |tx| work(tx, now))?;
        for edit in &effects.edits {
            collisions::project(&self.db, &self.host, edit, &mut effects.changes)?;
        }
        Ok(value)
    }

    #[track_caller]
    pub(super) fn write<T>(&self, work: impl FnOnce(&mut Transaction, Timestamp) -> Result<T>) -> T {
        self.try_write(work).unwrap()
    }

    pub(super) fn create_room(&self) -> RoomNumber {
        let room = self.write(|tx, now| rooms::create(tx, self.operator.owner, "room", None, now));
        rooms::find(&self.db, &self.operator, &room.id).unwrap()
    }

    fn post(&self, room: RoomNumber, post: Post) -> u64 {
        self.write(|tx, now| posts::append(tx, room, post, posts::Extras::default(), now)).seq()
    }

    pub(super) fn post_message(&self, room: RoomNumber, body: &Value) -> u64 {
        self.post(room, Post::Message(parse_message(body.to_string().as_bytes()).unwrap()))
    }

    pub(super) fn post_event(&self, room: RoomNumber, agent: &str, event_type: &str, data: &Value) -> u64 {
        let body = json!({"agent": agent, "event_type": event_type, "data": data});
        self.post(room, Post::Event(parse_event(body.to_string().as_bytes()).unwrap()))
    }

    pub(super) fn post_status(&self, room: RoomNumber, agent: &str, status: &str) -> u64 {
        self.post_event(room, agent, "status_change", &json!({"status": status}))
    }

    pub(super) fn post_call(&self, room: RoomNumber, body: &Value) -> u64 {
        self.post(room, Post::Call(Box::new(parse_call(body.to_string().as_bytes()).unwrap())))
    }

    /// A tunnel whose agent is ready.
    pub(super) fn connect(&self, repository: &str, launch: Launch, checkout: Option<Checkout>) -> Tunnel {
        let new = NewTunnel {
            conversation: None,
            repository: repository.parse().unwrap(),
            agent_name: "bot".to_owned(),
            launch,
            checkout,
        };
        let tunnel = self.write(|tx, now| tunnels::create(tx, &self.operator, &new, now)).tunnel;
        self.attach(&tunnel);
        tunnel
    }

    pub(super) fn attach(&self, tunnel: &Tunnel) {
        let connector = Connector { instance: "process".to_owned(), is_paced: true };
        self.write(|tx, now| tunnels::attach(tx, &tunnel.id, &connector, SOCKET, now));
        self.send(tunnel, [AgentUpdate::Turn(TurnEvent::Ready)]);
    }

    pub(super) fn detach(&self, tunnel: &Tunnel) {
        self.write(|tx, now| tunnels::detach(tx, tunnel, SOCKET, now));
    }

    pub(super) fn send(&self, tunnel: &Tunnel, updates: impl IntoIterator<Item = AgentUpdate>) {
        self.write(|tx, now| {
            let first = tables::tunnels::last_update(tx.db, &tunnel.id, SOCKET)?.unwrap() + 1;
            tunnels::ingest(tx, tunnel, SOCKET, first, updates.into_iter().collect(), now)
        });
    }

    pub(super) fn queue_prompt(&self, tunnel: &Tunnel, text: &str) -> u64 {
        self.post_message(
            tunnel.agent.room,
            &json!({"sender": "you", "content": text, "to": tunnel.agent.name}),
        )
    }

    /// What a connector sends as it takes the first command of its queue, if there is one.
    pub(super) fn take_command(&self, tunnel: &Tunnel) -> Option<AgentUpdate> {
        let queue = tunnels::commands_after(&self.db, &tunnel.id, 0).unwrap();
        queue.first().map(|(number, _)| AgentUpdate::Took(*number))
    }

    /// Delivers a hook's payload, which decodes to `updates`.
    pub(super) fn hook(
        &self,
        session: &str,
        checkout: &Checkout,
        updates: impl IntoIterator<Item = AgentUpdate>,
    ) {
        self.deliver(&self.host.random_uuid(), session, checkout, updates.into_iter().collect());
    }

    pub(super) fn deliver(
        &self,
        id: &str,
        session: &str,
        checkout: &Checkout,
        mut updates: Vec<AgentUpdate>,
    ) {
        let folder = WorkingFolder { path: checkout.worktree.clone(), checkout: Some(checkout.clone()) };
        let presence =
            if updates.contains(&AgentUpdate::Ended) { Presence::Ended } else { Presence::Running };
        self.write(|tx, now| {
            let event = HookEvent {
                id,
                session,
                program: "bot",
                at: now,
                folder: &folder,
                audience: Audience::People,
                may_be_echo: false,
                past_bytes: 0,
                past_until: now,
            };
            terminals::ingest(tx, &event, now, |past: Past<Value>| {
                if !matches!(past, Past::Stored(_)) {
                    updates.insert(0, AgentUpdate::Session(Fact::Folder(folder.path.clone())));
                }
                Decoded { state: Value::Null, updates, presence }
            })
        });
    }

    pub(super) fn summary(&self, room: RoomNumber) -> Room {
        rooms::summary(&self.db, room, Listed::All, self.clock.get()).unwrap()
    }

    pub(super) fn records(&self, room: RoomNumber) -> Vec<Record> {
        let stored = history::after(&self.db, room, 0, u64::MAX).unwrap();
        stored.iter().map(|record| serde_json::from_str(record.frame.get()).unwrap()).collect()
    }

    /// Oldest first.
    pub(super) fn tasks(&self) -> Vec<Task> {
        let filter = TaskFilter { limit: Some(u64::MAX), ..TaskFilter::default() };
        let mut tasks = tasks::list(&self.db, &self.operator, &filter, self.clock.get()).unwrap();
        tasks.reverse();
        tasks
    }

    #[track_caller]
    pub(super) fn only_task(&self) -> Task {
        let [task] = self.tasks().try_into().unwrap();
        task
    }

    pub(super) fn number(&self, task: &Task) -> TaskNumber {
        tasks::find(&self.db, &self.operator, &task.id).unwrap()
    }

    pub(super) fn turns(&self, task: &Task) -> Vec<Turn> {
        tasks::turns_after(&self.db, self.number(task), 0, u64::MAX).unwrap()
    }

    /// Each turn as its prompt and how it ended.
    pub(super) fn outline(&self, task: &Task) -> Vec<String> {
        let describe = |turn: &Turn| {
            let end = match turn.outcome {
                Some(outcome) => format!("{outcome:?}"),
                None if turn.is_open() => "Open".to_owned(),
                None => "Unknown".to_owned(),
            };
            format!("{}: {end}", turn.prompt.as_deref().unwrap_or("?"))
        };
        self.turns(task).iter().map(describe).collect()
    }

    /// The sequence numbers on a page of the task's records, and its two cursors.
    pub(super) fn page(
        &self,
        task: &Task,
        cursor: Cursor,
        limit: u64,
    ) -> (Vec<u64>, Option<u64>, Option<u64>) {
        let page = tasks::records(&self.db, self.number(task), cursor, limit).unwrap();
        let records = page.items.iter().map(|frame| serde_json::from_str::<Record>(frame.get()).unwrap());
        (records.map(|record| record.seq()).collect(), page.older, page.newer)
    }

    pub(super) fn seqs(&self, task: &Task) -> Vec<u64> {
        self.page(task, Cursor::Latest, u64::MAX).0
    }
}
