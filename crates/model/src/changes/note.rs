//! Where a comment, or the draft of one, belongs.

use autopilot_protocol::review::Side;
use autopilot_text::plain::first_characters;

const QUOTE_CHARACTERS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NoteId {
    Comment(u64),
    Draft(u64),
}

/// It leaves out the text, so that typing lays nothing out again.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Note {
    pub id: NoteId,
    pub path: String,
    pub side: Side,
    /// `None` if its line is gone. A draft has the number that its line had when it was begun.
    pub line: Option<u32>,
    pub quote: String,
}

/// Enough of a line to know it by.
pub fn quote(line: &str) -> &str {
    first_characters(line, QUOTE_CHARACTERS)
}
