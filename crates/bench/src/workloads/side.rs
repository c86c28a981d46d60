//! What Autopilot's side and egui's have in common.

use std::time::Duration;

pub(crate) const WIDTH: f32 = 1000.0;
pub(crate) const HEIGHT: f32 = 900.0;
pub(crate) const ENTRY_BYTES: usize = 310;

pub(crate) enum Step {
    Scroll(f32),
    Width(f32),
    /// A last message that is this long so far.
    Begin(String),
    Token(String),
    /// What egui has no equal of.
    Message(autopilot_model::Message),
}

pub(crate) trait Side {
    /// Takes the step, and gives how long that and its frame took.
    fn frame(&mut self, step: &Step) -> Duration;
}
