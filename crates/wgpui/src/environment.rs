//! What a view may depend on besides the application's state.

use crate::geometry::Size;
use crate::time::Time;

/// What the platform says about the screen and the user's preferences.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Environment {
    /// The drawable area.
    pub viewport: Size,
    /// Device pixels per logical pixel.
    pub scale: f32,
    /// Whether the system uses a light theme.
    pub prefers_light: bool,
    /// Whether to leave out all animation.
    pub reduced_motion: bool,
    /// Whether shortcuts are made with Command, as on a Mac.
    pub has_command_key: bool,
    /// Whether notifications need a permission that the user has yet to give or refuse.
    pub can_ask_to_notify: bool,
}

impl Environment {
    /// A screen of `viewport` at scale 1, with no stated preferences.
    pub fn new(viewport: Size) -> Self {
        Self {
            viewport,
            scale: 1.0,
            prefers_light: false,
            reduced_motion: false,
            has_command_key: false,
            can_ask_to_notify: false,
        }
    }
}

/// The screen and the time of one frame.
#[derive(Clone, Copy, Debug)]
pub struct Context {
    /// The screen.
    pub environment: Environment,
    /// The frame's time.
    pub now: Time,
}
