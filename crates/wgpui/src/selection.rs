//! A selection in a list while the user is making it.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::geometry::Point;
use crate::id::Id;
use crate::mark::Mark;
use crate::target::SelectableText;

/// What a selection grows by.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    Character,
    Word,
    Line,
}

#[derive(Clone)]
pub(crate) struct ActiveSelection {
    pub list: Id,
    pub marks: Range<Mark>,
    /// What the first press selected. It stays selected wherever the drag goes.
    pub origin: Range<Mark>,
    pub unit: Unit,
    /// The sideways area that the drag began in.
    pub sideways: Option<Id>,
}

impl ActiveSelection {
    pub(crate) fn of(list: Id, marks: Range<Mark>) -> Self {
        Self { list, origin: marks.clone(), marks, unit: Unit::Character, sideways: None }
    }
}

/// The caret, word or line of `selectable` that is nearest to `point`.
pub(crate) fn unit_at(selectable: &SelectableText, point: Point, unit: Unit) -> Range<Mark> {
    let text = selectable.paragraph.content();
    let byte = match point.y {
        y if y < selectable.rect.y => 0,
        y if y > selectable.rect.bottom() => text.len(),
        _ => selectable.paragraph.byte_at(point - selectable.rect.origin()),
    };
    let bytes = match unit {
        Unit::Character => byte..byte,
        Unit::Word => {
            let words = text.split_word_bound_indices().take_while(|(start, _)| *start <= byte);
            words.last().map_or(byte..byte, |(start, word)| start..start + word.len())
        }
        Unit::Line => {
            let start = text[..byte].rfind('\n').map_or(0, |newline| newline + 1);
            start..text[byte..].find('\n').map_or(text.len(), |length| byte + length)
        }
    };
    Mark { byte: bytes.start, ..selectable.start }..Mark { byte: bytes.end, ..selectable.start }
}
