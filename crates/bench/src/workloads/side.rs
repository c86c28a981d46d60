//! What Autopilot's side and egui's have in common.

use std::time::Duration;

use autopilot_app::samples::SampleFile;
use autopilot_protocol::room::Record;

pub(crate) const WIDTH: f32 = 1440.0;
pub(crate) const HEIGHT: f32 = 900.0;
pub(crate) const ENTRY_BYTES: usize = 310;

/// The tasks in the sidebar. The last is on screen.
pub(crate) const TASK_TITLES: [&str; 8] = [
    "Update the changelog",
    "Rename the flag",
    "Tax table",
    "Document coupons",
    "Explain the stock rules",
    "Move orders to a new schema",
    "Review the checkout",
    "Round every total",
];

/// What the task on screen has changed.
pub(crate) fn changed_files(count: usize) -> Vec<SampleFile> {
    (0..count).map(SampleFile::numbered).collect()
}

pub(crate) enum Step {
    Scroll(f32),
    Width(f32),
    /// A last message that is this long so far.
    Begin(String),
    Token(String),
    /// Records that each make a card, and perhaps a key in the composer.
    Flood(Vec<Record>, Option<char>),
}

pub(crate) trait Side {
    /// Takes the step, and gives how long that and its frame took.
    fn frame(&mut self, step: &Step) -> Duration;

    /// The characters of the last frame, without its spaces.
    fn characters_shown(&self) -> usize;
}
