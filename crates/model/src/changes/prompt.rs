//! How a turn is known to the user.

use autopilot_protocol::review::TurnChanges;
use autopilot_text::plain::plain;

use crate::words;

/// About a line of a pane.
const CHARACTERS: usize = 70;

/// The start of a turn's prompt, if it had one.
pub fn short_prompt(turn: &TurnChanges) -> Option<String> {
    Some(words::abridged(&plain(turn.prompt.as_deref()?), CHARACTERS))
}
