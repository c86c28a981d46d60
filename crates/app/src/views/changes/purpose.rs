//! What a diff is shown for, which decides the controls on its rows.

/// What a diff is on screen for, which decides what its rows offer.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) enum Purpose {
    Review {
        can_undo: bool,
        has_viewed_marks: bool,
    },
    /// It is history, where a line's number opens the file.
    Reading,
}
