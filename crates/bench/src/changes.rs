//! Scrolling through a change of 100,000 lines in 2,000 files, beside scrolling through a thread.

use std::time::Duration;

use autopilot_app::samples::{SampleCheckout, SampleFile, SampleHub};
use autopilot_model::Action;
use autopilot_model::changes::Document;
use autopilot_model::screens::task::{self, Tab};
use autopilot_model::stores::preferences::{Pane, PaneState};
use autopilot_protocol::ids::TaskKey;
use wgpui::Point;

use crate::Result;
use crate::frames::ours;
use crate::measured::Measured;
use crate::workloads::{ENTRIES, HEIGHT, Ours, Side, Step, WIDTH, alternate};

const FILES: usize = 2_000;
/// As far as a thread scrolls in a frame of its workload.
const DISTANCE: f32 = 40.0;
/// Nearly a screen, so that every file comes into view.
const LEAP: f32 = HEIGHT - 200.0;
/// A little more than the files hold that lie within the distance at which lines are dropped.
const MOST_LINES_HELD: f64 = 1_200.0;
const IN_PANE: Point = Point::new(WIDTH - 200.0, HEIGHT / 2.0);

struct Review {
    ours: Ours,
    checkout: SampleCheckout,
    task: TaskKey,
}

impl Review {
    /// The sidebar is put away, so that the pane is about as wide as a thread's prose.
    fn new() -> Result<Self> {
        let checkout = SampleCheckout::new((0..FILES).map(SampleFile::numbered).collect());
        let mut hub = SampleHub::default();
        let task = hub.start("Round every total", "claude");
        hub.say(task, "Every total now rounds.");
        hub.track(task, &checkout.review);
        let mut review = Self { ours: ours(0)?, checkout, task: hub.key(task) };
        let pane = |pane, width, is_collapsed| {
            autopilot_model::Message::PaneResized(pane, PaneState { width, is_collapsed })
        };
        let opening = vec![
            pane(Pane::Sidebar, None, true),
            pane(Pane::TaskDetails, Some(WIDTH), false),
            Action::OpenTask(hub.key(task)).into(),
            task::Message::ShowTab(Tab::Changes).into(),
        ];
        for message in [hub.lobby(), hub.room(usize::MAX), opening].concat() {
            review.ours.send(message);
        }
        review.scroll(0.0);
        Ok(review)
    }

    /// The frame also takes in the lines that the one before asked for.
    fn scroll(&mut self, distance: f32) -> Duration {
        self.ours.scroll_with(IN_PANE, distance, |ui, now| _ = self.checkout.serve(ui, now))
    }

    fn document(&self) -> Result<&Document> {
        let review = self.ours.ui().app().model.stores.reviews.get(&self.task);
        Ok(review.and_then(|review| review.document.as_ref()).ok_or("the changes did not show")?)
    }

    /// The most lines that are in memory at any time on the way to the end.
    fn scroll_through(&mut self) -> Result<usize> {
        let mut most_held = 0;
        for _ in 0..self.document()?.row_count() {
            self.scroll(LEAP);
            most_held = most_held.max(self.document()?.lines_held());
            if self.document()?.files().last().is_some_and(|last| last.lines.is_some()) {
                return Ok(most_held);
            }
        }
        Err("the last file never showed".into())
    }
}

/// What a frame is asked of.
enum Scrolled {
    Thread(Box<Ours>),
    Changes(Box<Review>),
}

pub(crate) fn measure(frames: usize) -> Result<Vec<Measured>> {
    let mut thread = Scrolled::Thread(Box::new(ours(ENTRIES)?));
    let mut changes = Scrolled::Changes(Box::new(Review::new()?));
    let [thread, changes] = alternate([&mut thread, &mut changes], frames, |side, _| match side {
        Scrolled::Thread(ours) => ours.frame(&Step::Scroll(-DISTANCE)),
        Scrolled::Changes(review) => review.scroll(DISTANCE),
    });
    let detail = format!("{changes}; a thread {thread}");
    let frame = Measured::at_most(
        "100,000 changed lines over a thread: a scroll",
        changes.median / thread.median,
        2.0,
        detail,
    );

    let mut review = Review::new()?;
    let most_held = review.scroll_through()?;
    let detail =
        format!("at most, on the way through {FILES} files; {} at the end", review.document()?.lines_held());
    Ok(vec![
        frame,
        Measured::at_most(
            "100,000 changed lines: lines in memory",
            most_held as f64,
            MOST_LINES_HELD,
            detail,
        ),
    ])
}
