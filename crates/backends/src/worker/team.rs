//! The roster and the task list, each of which a worker sends whole, and the status that follows from them.

use std::collections::{BTreeMap, BTreeSet};

use autopilot_protocol::op::ThreadOp;
use autopilot_protocol::room_state::{Agent, Latest, RoomState, Status, Todo};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Member {
    name: String,
    color: Option<String>,
    status: Option<String>,
}

#[derive(Deserialize)]
struct ListedTask {
    id: String,
    subject: Option<String>,
    status: Option<String>,
    assignee: Option<String>,
}

#[derive(Default)]
pub(super) struct Team {
    /// Everyone who was ever on the roster or had a task in progress, and whether they are still there.
    is_active: BTreeMap<String, bool>,
    roster: BTreeSet<String>,
    busy: BTreeSet<String>,
}

fn fact<T>(seq: u64, value: Option<T>) -> Option<Latest<T>> {
    value.map(|value| Latest { seq, value })
}

impl Team {
    pub(super) fn set_roster(&mut self, frame: &Value, rank: u64) -> Option<Vec<ThreadOp>> {
        let members = Vec::<Member>::deserialize(&frame["members"]).ok()?;
        self.is_active.extend(std::mem::take(&mut self.roster).into_iter().map(|name| (name, false)));
        let mut colors = RoomState::default();
        for Member { name, color, status } in members {
            self.roster.insert(name.clone());
            self.is_active.insert(name.clone(), status.as_deref() != Some("inactive"));
            colors.agents.insert(name, Agent { color: fact(rank, color), ..Agent::default() });
        }
        Some(vec![ThreadOp::RoomState(colors), self.statuses(rank)])
    }

    pub(super) fn set_tasks(&mut self, frame: &Value, rank: u64) -> Option<Vec<ThreadOp>> {
        let listed = Vec::<ListedTask>::deserialize(&frame["tasks"]).ok()?;
        let in_progress = listed.iter().filter(|task| task.status.as_deref() == Some("in_progress"));
        self.busy = in_progress.filter_map(|task| task.assignee.clone()).collect();
        for name in &self.busy {
            self.is_active.entry(name.clone()).or_insert(true);
        }
        let task = |ListedTask { id, subject, status, assignee }| {
            let todo = Todo {
                agent: fact(rank, assignee),
                subject: fact(rank, subject),
                status: fact(rank, status),
                progress: None,
            };
            (id, todo)
        };
        Some(vec![ThreadOp::Todos(listed.into_iter().map(task).collect()), self.statuses(rank)])
    }

    fn statuses(&self, rank: u64) -> ThreadOp {
        let agent = |(name, is_active): (&String, &bool)| {
            let status = match (is_active, self.busy.contains(name)) {
                (false, _) => Status::Offline,
                (true, true) => Status::Working,
                (true, false) => Status::Idle,
            };
            (name.clone(), Agent { said: fact(rank, Some(status)), ..Agent::default() })
        };
        ThreadOp::RoomState(RoomState {
            agents: self.is_active.iter().map(agent).collect(),
            ..RoomState::default()
        })
    }
}
