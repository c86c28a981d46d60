//! The caret of a text field, and what a shell must know of the focused one.

use std::ops::Range;

use crate::geometry::Rect;

/// The selected bytes. The caret is at the focus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// Where selecting began.
    pub anchor: usize,
    /// Where it ended.
    pub focus: usize,
}

impl Selection {
    /// A bare caret before `byte`.
    pub fn caret(byte: usize) -> Self {
        Self { anchor: byte, focus: byte }
    }

    /// The bytes, in order.
    pub fn range(self) -> Range<usize> {
        self.anchor.min(self.focus)..self.anchor.max(self.focus)
    }
}

/// The focused field, for a shell to mirror in the platform's own text input.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldState {
    /// The text.
    pub value: String,
    /// What is selected.
    pub selection: Selection,
    /// The field's box.
    pub rect: Rect,
    /// The caret's box, near which an input method shows its candidates.
    pub caret: Rect,
    /// What a screen reader calls it.
    pub label: String,
    /// Whether it takes line breaks.
    pub multiline: bool,
}
