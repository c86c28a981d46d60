//! The rows of a document.

use super::inline::Inline;
use crate::code::Code;

/// What starts a list item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Marker {
    Bullet,
    Number(u64),
    /// A box, ticked or not.
    Task(bool),
}

/// Where a row stands in something that takes several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    pub is_first: bool,
    pub is_last: bool,
}

/// The side that a table's cell is set against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alignment {
    Start,
    Center,
    End,
}

/// How much a quote that opens with `[!NOTE]` or the like asks for attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alert {
    Note,
    Tip,
    Important,
    Warning,
    Caution,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// Prose. A very long paragraph takes several blocks.
    Paragraph(Inline),
    /// A heading of this level.
    Heading(u8, Inline),
    Code(Code, Piece),
    TableRow {
        /// From left to right.
        cells: Vec<(Inline, Alignment)>,
        /// Whether it names the columns.
        is_header: bool,
        /// Where it stands in the table.
        piece: Piece,
    },
    /// The title of an alert.
    Alert(Alert),
    Rule,
}

/// One row of a document.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub content: Content,
    /// How many lists it is in.
    pub list_depth: u8,
    /// How many quotes it is in.
    pub quote_depth: u8,
    /// Its marker, if it starts a list item.
    pub marker: Option<Marker>,
    /// Whether it goes on from the block before with no gap.
    pub continues: bool,
    /// Whether it is in the same outermost list or quote as the block before.
    pub has_sibling_before: bool,
    /// The byte of the source at which its first line starts. Blocks that go on from one another share it.
    pub source_start: usize,
}

impl Block {
    /// Its texts, in reading order.
    pub fn parts(&self) -> Vec<&str> {
        match &self.content {
            Content::Paragraph(inline) | Content::Heading(_, inline) => vec![&inline.text],
            Content::Code(code, _) => vec![code.text()],
            Content::TableRow { cells, .. } => cells.iter().map(|(cell, _)| cell.text.as_str()).collect(),
            Content::Alert(_) | Content::Rule => Vec::new(),
        }
    }
}
