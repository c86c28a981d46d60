//! Autopilot's side: the task list, one task's conversation, and its changes.

use std::time::Duration;

use autopilot_app::samples::{self, RICH_REPLY, START, SampleCheckout, SampleHub, in_room, room_id};
use autopilot_model::command::Command;
use autopilot_model::screens::task::{self, Tab};
use autopilot_model::{Action, Message, Timer};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{Reply, RoomEvent};
use autopilot_protocol::decoded::Decoded;
use autopilot_protocol::ids::TaskKey;
use autopilot_protocol::op::{CallReport, CallState, ChatMessage, Place, ThreadOp, Voice};
use autopilot_protocol::room::{Chunk, MessageKind, Record};
use serde_json::json;
use wgpui::{Environment, Input, Modifiers, Point, PointerKind, Size, Wheel};

use super::ours::Ours;
use super::prose::Prose;
use super::side::{ENTRY_BYTES, HEIGHT, Side, Step, TASK_TITLES, WIDTH, changed_files};
use crate::Result;

const HISTORY_PAGE: usize = 200;
const IN_COMPOSER: Point = Point::new(WIDTH / 3.0, HEIGHT - 66.0);
const IN_CHANGES: Point = Point::new(WIDTH - 200.0, HEIGHT / 2.0);

pub(crate) struct Panes {
    pub ours: Ours,
    pub task: TaskKey,
    checkout: SampleCheckout,
    agent: String,
    last_seq: u64,
    /// The first chunk of the message that streams, and its bytes so far.
    streamed: (u64, usize),
}

impl Panes {
    /// A task with `entries` paragraphs, which has changed `files`.
    pub(crate) fn new(mut ours: Ours, entries: usize, files: usize) -> Self {
        let checkout = SampleCheckout::new(changed_files(files));
        let mut hub = SampleHub::default();
        let shown = TASK_TITLES.map(|title| hub.start(title, "claude"))[TASK_TITLES.len() - 1];
        hub.track(shown, &checkout.review);
        let opening =
            vec![Action::OpenTask(hub.key(shown)).into(), task::Message::ShowTab(Tab::Changes).into()];
        for message in [hub.lobby(), opening, hub.room(usize::MAX)].concat() {
            ours.send(message);
        }
        let mut panes = Self {
            ours,
            task: hub.key(shown),
            checkout,
            agent: hub.tasks[shown].agent_name.clone(),
            last_seq: hub.records.len() as u64,
            streamed: (0, 0),
        };
        // The list of files comes in one frame, and their lines in the next.
        for _ in 0..4 {
            panes.scroll_changes(0.0);
        }
        let mut prose = Prose::new(1);
        for first in (0..entries).step_by(HISTORY_PAGE) {
            let page = first..entries.min(first + HISTORY_PAGE);
            let ops = page.map(|_| panes.reply(prose.paragraph(ENTRY_BYTES))).collect();
            let page = RoomEvent::Decoded(Decoded { ops, ..Decoded::default() });
            panes.ours.send(Reply::Room(room_id(), page).into());
        }
        // Serving the checkout has dropped the first timers, and nothing sets a timer again until it has fired.
        for timer in [Timer::SaveRooms, Timer::CheckInbox] {
            panes.ours.show(timer.into());
        }
        panes
    }

    /// Adds replies with code, tables and lists, and cards between them.
    pub(crate) fn add_turns(&mut self, turns: usize) {
        let mut prose = Prose::new(2);
        for turn in 0..turns {
            let mut ops = vec![self.reply(prose.paragraph(ENTRY_BYTES))];
            for _ in 0..4 {
                let input = Some(json!({"command": prose.paragraph(40)}));
                let report = CallReport { input, ..CallReport::default() };
                ops.push(samples::call(self.next_seq(), "Bash", CallState::Completed, START, report));
            }
            ops.push(self.reply(RICH_REPLY.replace("cart", &format!("cart{turn}"))));
            ops.into_iter().for_each(|op| self.ours.send(in_room(op)));
        }
    }

    /// The task's next `count` records, each of which is a command that its agent ran.
    pub(crate) fn next_commands(&mut self, count: usize) -> Result<Vec<Record>> {
        let mut prose = Prose::new(self.last_seq);
        let record = |_| {
            let seq = self.next_seq();
            let event = json!({
                "id": seq.to_string(),
                "room_id": room_id(),
                "agent": self.agent,
                "event_type": "tool_use",
                "data": {"tool": "Bash", "command": prose.paragraph(40)},
                "created_at": Timestamp(self.ours.now.0),
                "seq": seq,
            });
            Ok(serde_json::from_value(json!({"type": "agent_event", "event": event}))?)
        };
        (0..count).map(record).collect()
    }

    /// Gives the composer the keyboard, which the changes have at first.
    pub(crate) fn focus_composer(&mut self) {
        self.ours.timed(|ui, now| {
            ui.input(Input::PointerPressed(IN_COMPOSER, PointerKind::Mouse, Modifiers::default()), now);
            ui.input(Input::PointerReleased(IN_COMPOSER), now);
        });
    }

    /// The frame also takes in the lines that the one before asked for.
    pub(crate) fn scroll_changes(&mut self, distance: f32) -> Duration {
        self.ours.timed_keeping_effects(|ui, now| {
            self.checkout.serve(ui, now);
            ui.input(Input::Wheel(IN_CHANGES, Wheel::Smooth(distance)), now);
        })
    }

    fn next_seq(&mut self) -> u64 {
        self.last_seq += 1;
        self.last_seq
    }

    fn reply(&mut self, text: String) -> ThreadOp {
        ThreadOp::Say(Place(self.next_seq(), 0), ChatMessage::new(Voice::Assistant, text))
    }

    fn stream(&mut self, text: &str) -> Duration {
        let (first_seq, offset) = self.streamed;
        self.streamed = (first_seq, offset + text.len());
        let chunk = Chunk {
            seq: self.next_seq(),
            first_seq,
            id: first_seq.to_string(),
            agent: self.agent.clone(),
            kind: MessageKind::default(),
            offset,
            text: text.to_owned(),
            created_at: Timestamp(self.ours.now.0),
        };
        self.ours.show(arrival(Record::Chunk(chunk)))
    }
}

fn arrival(record: Record) -> Message {
    Reply::Room(room_id(), RoomEvent::Record(record)).into()
}

impl Side for Panes {
    fn frame(&mut self, step: &Step) -> Duration {
        match step {
            Step::Scroll(distance) => self.ours.scroll_thread(*distance),
            Step::Width(width) => {
                self.ours.timed(|ui, _| ui.set_environment(Environment::new(Size::new(*width, HEIGHT))))
            }
            Step::Begin(text) => {
                self.streamed = (self.last_seq + 1, 0);
                self.ours.send(Command::JumpToLatest.into());
                self.stream(text)
            }
            Step::Token(text) => self.stream(text),
            Step::Flood(records, key) => {
                let records = records.clone();
                self.ours.timed(|ui, now| {
                    if let Some(key) = key {
                        ui.input(Input::Key(wgpui::Key::Character(*key).into()), now);
                        ui.input(Input::Text(key.to_string()), now);
                    }
                    for record in records {
                        ui.send(arrival(record), now);
                    }
                })
            }
        }
    }

    fn characters_shown(&self) -> usize {
        let texts = self.ours.ui.scene().texts();
        texts.flat_map(|text| text.paragraph.content().chars()).filter(|shown| *shown != ' ').count()
    }
}
