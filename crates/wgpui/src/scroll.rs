//! Positions in lists.

use crate::mark::{ItemKey, Mark};

/// Where a list stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scroll {
    /// At the first row.
    Start,
    /// At the last row, and staying there as rows are added.
    End,
    /// With this row at the top.
    At(Anchor),
    /// Moved as little as it takes to show the first row of this item.
    Reveal(ItemKey),
    /// With this place in the middle.
    Center(Mark),
}

/// What a list has in view.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Visible {
    /// The place at the viewport's top.
    pub top: Anchor,
    /// The last item of which some shows.
    pub last: ItemKey,
}

/// A place in a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    /// The item at the viewport's top.
    pub item: ItemKey,
    /// The row of that item.
    pub row: usize,
    /// How much of the row is scrolled out of view.
    pub offset: f32,
}
