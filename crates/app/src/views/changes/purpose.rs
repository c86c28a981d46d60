//! What a diff is shown for, which decides the controls on its rows.

#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) enum Purpose {
    Review {
        can_undo: bool,
        has_viewed_marks: bool,
    },
    /// It is history, where a line's number opens the file.
    Reading,
}

impl Purpose {
    pub(super) fn can_undo(self) -> bool {
        matches!(self, Self::Review { can_undo: true, .. })
    }
}
