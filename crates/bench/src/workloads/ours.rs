//! The whole application, timed from a message to text prepared for the GPU.

use std::time::Duration;

use autopilot_app::samples::{START, room_id};
use autopilot_app::{Autopilot, Task};
use autopilot_model::{Action, Launch, Message};
use autopilot_protocol::client::{Connection, Reply, RoomEvent};
use autopilot_protocol::room::Page;
use web_time::Instant;
use wgpui::{Environment, Input, Point, Size, Time, Ui, Wheel};
use wgpui_shell::offscreen::Offscreen;

use super::side::{HEIGHT, WIDTH};

const FRAME: Duration = Duration::from_millis(16);
/// Within the conversation, whether or not a pane is beside it.
pub(crate) const IN_THREAD: Point = Point::new(WIDTH / 3.0, HEIGHT / 2.0);

/// What a platform does for each frame besides drawing it.
pub type AfterFrame = Box<dyn FnMut(&Ui<Autopilot>, Time)>;

pub(crate) struct Ours {
    pub ui: Ui<Autopilot>,
    /// With none, a frame ends at its scene.
    pub gpu: Option<Offscreen>,
    pub after_frame: Option<AfterFrame>,
    pub now: Time,
    /// What the application has asked to be sent later. A frame includes those that are due.
    timers: Vec<(Time, Message)>,
}

impl Ours {
    pub(crate) fn new(gpu: Option<Offscreen>) -> Self {
        let ui = Autopilot::start(Launch::default(), Environment::new(Size::new(WIDTH, HEIGHT)), START);
        Self { ui, gpu, after_frame: None, now: START, timers: Vec::new() }
    }

    pub(crate) fn with_after_frame(self, after_frame: Option<AfterFrame>) -> Self {
        Self { after_frame, ..self }
    }

    /// Shows the channel of a room that has nothing in it.
    pub(crate) fn in_empty_room(mut self) -> Self {
        self.send(Action::OpenRoom(room_id()).into());
        for event in [RoomEvent::Latest(Page::default()), RoomEvent::Connection(Connection::Live)] {
            self.show(Reply::Room(room_id(), event).into());
        }
        self
    }

    pub(crate) fn send(&mut self, message: Message) {
        self.ui.send(message, self.now);
    }

    /// The time of `message` and its frame.
    pub(crate) fn show(&mut self, message: Message) -> Duration {
        self.timed(|ui, now| ui.send(message, now))
    }

    pub(crate) fn scroll_thread(&mut self, distance: f32) -> Duration {
        self.timed(|ui, now| _ = ui.input(Input::Wheel(IN_THREAD, Wheel::Smooth(distance)), now))
    }

    pub(crate) fn shows(&self, words: &str) -> bool {
        self.ui.scene().texts().any(|text| text.paragraph.content() == words)
    }

    pub(crate) fn timed(&mut self, change: impl FnOnce(&mut Ui<Autopilot>, Time)) -> Duration {
        let mut timers = std::mem::take(&mut self.timers);
        let time = self.timed_keeping_effects(|ui, now| {
            for (_, message) in timers.extract_if(.., |(due, _)| *due <= now) {
                ui.send(message, now);
            }
            change(ui, now);
            for effect in ui.take_effects() {
                if let Task::After(delay, message) = effect {
                    timers.push((now + delay, message));
                }
            }
        });
        self.timers = timers;
        time
    }

    pub(crate) fn timed_keeping_effects(
        &mut self,
        change: impl FnOnce(&mut Ui<Autopilot>, Time),
    ) -> Duration {
        self.now = self.now + FRAME;
        let start = Instant::now();
        change(&mut self.ui, self.now);
        self.ui.frame(self.now);
        if let Some(gpu) = &mut self.gpu {
            gpu.prepare(&mut self.ui);
        }
        if let Some(after_frame) = &mut self.after_frame {
            after_frame(&self.ui, self.now);
        }
        let elapsed = start.elapsed();
        if let Some(gpu) = &self.gpu {
            gpu.upload();
        }
        elapsed
    }
}
