//! What to show first.

use autopilot_protocol::client::RecordingSource;
use autopilot_protocol::repo::Target;

use crate::replay::Replay;

#[derive(Clone, Debug, Default)]
pub enum Opening {
    /// What was open last time, else the latest task, else the start screen.
    #[default]
    Resume,
    Explore(Target),
    /// A room, by the text form of its id.
    Room(String),
    /// The screen at an address such as `/inbox`.
    Address(String),
    Replay(Box<Replay>),
    /// A recording of this name that has yet to be read.
    Recording(String, RecordingSource),
}
