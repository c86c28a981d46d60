//! Autopilot's side: the whole application, from a message to text prepared for the GPU.

use std::time::Duration;

use autopilot_app::Autopilot;
use autopilot_app::samples::{self, RICH_REPLY, START, in_room, room_id};
use autopilot_model::command::Command;
use autopilot_model::{Launch, Message, Opening};
use autopilot_protocol::client::{Connection, Reply, RoomEvent};
use autopilot_protocol::decoded::Decoded;
use autopilot_protocol::op::{CallReport, CallState, ChatMessage, Place, ThreadOp, Voice};
use autopilot_protocol::room::{Page, Record};
use serde_json::json;
use web_time::Instant;
use wgpui::{Environment, Input, Point, Size, Time, Ui, Wheel};
use wgpui_shell::offscreen::Offscreen;

use super::{ENTRY_BYTES, HEIGHT, Prose, Side, Step, WIDTH};
use crate::Result;

const FRAME: Duration = Duration::from_millis(16);
const HISTORY_PAGE: usize = 200;

pub(crate) struct Ours {
    ui: Ui<Autopilot>,
    gpu: Option<Offscreen>,
    now: Time,
    last_slot: u64,
    /// The bytes of the last message, while it streams.
    streamed: usize,
    typed: String,
}

impl Ours {
    /// A room with `entries` paragraphs. With no `gpu`, a frame ends at its scene.
    pub(crate) fn new(entries: usize, gpu: Option<Offscreen>) -> Self {
        let launch = Launch { opening: Opening::Room(room_id().to_string()), ..Launch::default() };
        let mut ui = Autopilot::start(launch, Environment::new(Size::new(WIDTH, HEIGHT)), START);
        for event in [RoomEvent::Latest(Page::default()), RoomEvent::Connection(Connection::Live)] {
            ui.send(Reply::Room(room_id(), event).into(), START);
        }
        let mut ours =
            Self { ui, gpu, now: START, last_slot: entries as u64, streamed: 0, typed: String::new() };
        let mut prose = Prose::new(1);
        let slots: Vec<_> = (1..=entries as u64).collect();
        for slots in slots.chunks(HISTORY_PAGE) {
            let ops = slots.iter().map(|slot| reply(*slot, prose.paragraph(ENTRY_BYTES))).collect();
            let page = RoomEvent::Decoded(Decoded { ops, ..Decoded::default() });
            ours.ui.send(Reply::Room(room_id(), page).into(), START);
        }
        ours.timed(|_, _| {});
        ours
    }

    pub(crate) fn ui(&self) -> &Ui<Autopilot> {
        &self.ui
    }

    pub(crate) fn now(&self) -> Time {
        self.now
    }

    pub(crate) fn send(&mut self, message: Message) {
        self.ui.send(message, self.now);
    }

    pub(crate) fn into_gpu(self) -> Option<Offscreen> {
        self.gpu
    }

    /// Adds replies with code, tables and lists, and cards between them.
    pub(crate) fn add_turns(&mut self, turns: usize) {
        let mut prose = Prose::new(2);
        for turn in 0..turns {
            self.say(prose.paragraph(ENTRY_BYTES));
            for _ in 0..4 {
                self.last_slot += 1;
                let report = CallReport {
                    input: Some(json!({"command": prose.paragraph(40)})),
                    ..CallReport::default()
                };
                self.ui.send(
                    in_room(samples::call(self.last_slot, "Bash", CallState::Completed, START, report)),
                    self.now,
                );
            }
            self.say(RICH_REPLY.replace("cart", &format!("cart{turn}")));
        }
    }

    /// A frame that takes in `count` events from eight agents, each a card, and perhaps a key.
    /// It also says whether all that was typed is on screen.
    pub(crate) fn flood(&mut self, count: usize, types: bool) -> Result<(Duration, bool)> {
        let mut prose = Prose::new(self.last_slot);
        let mut record = |seq: u64| {
            let event = json!({
                "id": seq.to_string(),
                "room_id": room_id(),
                "agent": format!("agent-{}", seq / 5 % 8),
                "event_type": "tool_use",
                "data": {"tool": "Bash", "command": prose.paragraph(40)},
                "created_at": autopilot_protocol::Timestamp(self.now.0),
                "seq": seq,
            });
            serde_json::from_value::<Record>(json!({"type": "agent_event", "event": event}))
        };
        let records: Vec<_> = (1..=count as u64)
            .map(|step| record(self.last_slot + step))
            .collect::<std::result::Result<_, _>>()?;
        self.last_slot += count as u64;
        let key = types.then(|| char::from(b'a' + (self.last_slot % 26) as u8).to_string());
        self.typed.extend(key.clone());
        let time = self.timed(|ui, now| {
            if let Some(key) = key {
                ui.input(Input::Text(key), now);
            }
            for record in records {
                ui.send(Reply::Room(room_id(), RoomEvent::Record(record)).into(), now);
            }
        });
        Ok((time, self.ui.scene().texts().any(|text| text.paragraph.content() == self.typed)))
    }

    /// A frame that scrolls at `point`, after `serve` has answered what the frames before it asked for.
    pub(crate) fn scroll_with(
        &mut self,
        point: Point,
        distance: f32,
        serve: impl FnOnce(&mut Ui<Autopilot>, Time),
    ) -> Duration {
        self.timed_keeping_effects(|ui, now| {
            serve(ui, now);
            ui.input(Input::Wheel(point, Wheel::Smooth(distance)), now);
        })
    }

    fn say(&mut self, text: String) {
        self.last_slot += 1;
        self.ui.send(in_room(reply(self.last_slot, text)), self.now);
    }

    fn timed(&mut self, change: impl FnOnce(&mut Ui<Autopilot>, Time)) -> Duration {
        self.timed_keeping_effects(|ui, now| {
            change(ui, now);
            drop(ui.take_effects());
        })
    }

    fn timed_keeping_effects(&mut self, change: impl FnOnce(&mut Ui<Autopilot>, Time)) -> Duration {
        self.now = self.now + FRAME;
        let start = Instant::now();
        change(&mut self.ui, self.now);
        self.ui.frame(self.now);
        if let Some(gpu) = &mut self.gpu {
            gpu.prepare(&mut self.ui);
        }
        let elapsed = start.elapsed();
        if let Some(gpu) = &self.gpu {
            gpu.upload();
        }
        elapsed
    }

    fn token(&mut self, text: &str) -> Message {
        let place = Place(self.last_slot, 0);
        let offset = self.streamed;
        self.streamed += text.len();
        in_room(ThreadOp::Stream {
            place,
            sender: "claude".to_owned(),
            voice: Voice::Assistant,
            offset,
            text: text.to_owned(),
        })
    }
}

fn reply(slot: u64, text: String) -> ThreadOp {
    ThreadOp::Say(Place(slot, 0), ChatMessage::new(Voice::Assistant, text))
}

impl Side for Ours {
    fn frame(&mut self, step: &Step) -> Duration {
        let message = match step {
            Step::Scroll(distance) => {
                let wheel = Input::Wheel(Point::new(WIDTH / 2.0, HEIGHT / 2.0), Wheel::Smooth(*distance));
                return self.timed(|ui, now| _ = ui.input(wheel, now));
            }
            Step::Width(width) => {
                return self.timed(|ui, _| ui.set_environment(Environment::new(Size::new(*width, HEIGHT))));
            }
            Step::Begin(text) => {
                self.last_slot += 1;
                self.streamed = 0;
                self.ui.send(Command::JumpToLatest.into(), self.now);
                self.token(text)
            }
            Step::Token(text) => self.token(text),
            Step::Message(message) => message.clone(),
        };
        self.timed(|ui, now| ui.send(message, now))
    }
}
