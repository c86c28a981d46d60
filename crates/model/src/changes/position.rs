//! Where things are in a document.

use std::hash::{Hash, Hasher};

use autopilot_protocol::review::Side;

/// A row's identity and its position. Keys sort as rows show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowKey {
    pub(super) file: usize,
    /// The sum of a line's numbers on both sides, which rises through a diff whatever its context. It is zero for
    /// what comes before the lines.
    pub(super) position: u64,
    /// Orders the rows that belong to one line.
    pub(super) slot: u32,
}

impl RowKey {
    pub(super) fn header(file: usize) -> Self {
        Self { file, ..Self::default() }
    }
}

/// No row has the number zero, which is left for what a view puts above the files.
impl From<RowKey> for u128 {
    fn from(RowKey { file, position, slot }: RowKey) -> Self {
        (file as Self + 1) << 96 | Self::from(position) << 32 | Self::from(slot)
    }
}

impl From<u128> for RowKey {
    fn from(number: u128) -> Self {
        let file = ((number >> 96) as usize).saturating_sub(1);
        Self { file, position: (number >> 32) as u64, slot: number as u32 }
    }
}

/// What the reader has in view.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewport {
    /// `None` while what is above the files shows.
    pub top: Option<RowKey>,
    /// The piece of that row at the top, if it is a very long line.
    pub piece: usize,
    /// How many pixels of that piece are out of view.
    pub offset: f32,
    pub last: RowKey,
}

impl Hash for Viewport {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.top, self.piece, self.offset.to_bits(), self.last).hash(hasher);
    }
}

/// Where a document's list is to go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    Start,
    End,
    /// With this piece of a row at the top, and this many pixels of it out of view.
    Top(RowKey, usize, f32),
    /// With this row as high as the header of its file, which stays in view, lets it be.
    BelowHeader(RowKey),
    /// Just far enough to show a row.
    Reveal(RowKey),
    /// With this piece of a row in the middle.
    Center(RowKey, usize),
}

/// A place between two characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextSpot {
    pub key: RowKey,
    pub piece: usize,
    /// The column of a row that has two.
    pub side: Side,
    /// In the text as it is shown. It may be past the end.
    pub byte: usize,
}

/// What the user has selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Excerpt {
    pub start: TextSpot,
    pub end: TextSpot,
    /// Side by side, the column that it keeps to.
    pub column: Option<Side>,
}
