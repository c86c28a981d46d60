//! The workspace with 50 live tasks and 10,000 ended ones, beside one with 5 tasks.

use std::time::Duration;

use autopilot_app::samples::{RICH_REPLY, SampleHub, room_id};
use autopilot_model::stores::rooms::ConversationMessage;
use autopilot_model::{Action, ConversationId, Message};
use autopilot_protocol::client::{LobbyEvent, Reply, RoomEvent};
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::task::TaskFilter;

use crate::Result;
use crate::frames::ours;
use crate::measured::Measured;
use crate::workloads::{Ours, Prose, alternate};

/// The tasks that the user goes back and forth between.
const RECENT: usize = 5;
const REPLIES: usize = 40;
/// As many as a hub sends when a room is opened.
const ROOM_PAGE: usize = 200;

struct Workspace {
    ours: Ours,
    hub: SampleHub,
}

impl Workspace {
    /// The recent tasks are the last, and are the same in every workspace.
    fn new(live: usize, ended: usize) -> Result<Self> {
        let mut hub = SampleHub::default();
        for number in 0..ended {
            let task = hub.start(&format!("Ended task {number}"), "codex");
            hub.end(task);
        }
        for number in (0..live).rev() {
            hub.start(&format!("Live task {number}"), "claude");
        }
        let mut workspace = Self { ours: ours()?.in_empty_room(), hub };
        for message in [workspace.lobby(), workspace.hub.room(ROOM_PAGE)].concat() {
            workspace.ours.send(message);
        }
        let mut prose = Prose::new(3);
        for recent in 0..RECENT {
            workspace.show(recent);
            for _ in 0..REPLIES {
                workspace.say(recent, &format!("{}\n\n{RICH_REPLY}", prose.paragraph(400)));
            }
            workspace.say(recent, &last_words(recent));
        }
        Ok(workspace)
    }

    /// With the tasks that a client asks a hub for at first.
    fn lobby(&self) -> Vec<Message> {
        let listed = self.hub.tasks.iter().rev().take(TaskFilter::DEFAULT_LIMIT as usize);
        let tasks: Vec<_> = listed.cloned().collect();
        let is_complete = tasks.len() == self.hub.tasks.len();
        let mut messages = self.hub.lobby();
        messages.push(Reply::Lobby(BackendId::Local, LobbyEvent::Tasks { tasks, is_complete }).into());
        messages
    }

    fn task(&self, recent: usize) -> usize {
        self.hub.tasks.len() - 1 - recent
    }

    fn show(&mut self, recent: usize) -> Duration {
        let key = self.hub.key(self.task(recent));
        self.ours.show(Action::OpenTask(key).into())
    }

    fn say(&mut self, recent: usize, text: &str) -> Duration {
        self.hub.say(self.task(recent), text);
        let record = self.hub.records[self.hub.records.len() - 1].clone();
        self.ours.show(Reply::Room(room_id(), RoomEvent::Record(record)).into())
    }
}

fn last_words(recent: usize) -> String {
    format!("This is the end of task {recent}.")
}

/// What is done in each frame of a workload, given the frame's number.
type Act = fn(&mut Workspace, usize) -> Duration;

pub(crate) fn measure(frames: usize) -> Result<Vec<Measured>> {
    let mut small = Workspace::new(RECENT, 0)?;
    let mut large = Workspace::new(50, 10_000)?;

    let is_late = |frame: &usize| {
        large.show(frame % RECENT);
        !large.ours.shows(&last_words(frame % RECENT))
    };
    let late = (0..frames).filter(is_late).count();
    let name = "50 live and 10,000 ended tasks: switches not shown in the next frame";
    let mut results = vec![Measured::at_most(name, late as f64, 0.0, format!("of {frames}"))];

    let workloads: [(&str, Act); 4] = [
        ("a switch", |workspace, frame| workspace.show(frame % RECENT)),
        ("a reply", |workspace, frame| workspace.say(0, &Prose::new(frame as u64).paragraph(200))),
        ("a key", |workspace, frame| {
            let id =
                ConversationId::with_agent(room_id(), &workspace.hub.tasks[workspace.task(0)].agent_name);
            let draft = ConversationMessage::DraftChanged("word ".repeat(frame % 20));
            workspace.ours.show(Message::Conversation(id, draft))
        }),
        ("a scroll", |workspace, _| workspace.ours.scroll_thread(-40.0)),
    ];
    for (name, act) in workloads {
        small.show(0);
        large.show(0);
        let [small, large] = alternate([&mut small, &mut large], frames, act);
        let name = format!("50 live and 10,000 ended tasks over 5 tasks: {name}");
        results.push(Measured::at_most(name, large.median / small.median, 1.2, format!("{large}; {small}")));
    }
    Ok(results)
}
