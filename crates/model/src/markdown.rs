//! Markdown as a flat list of small blocks, each of which is one row of a list.

mod inline;
mod parser;
mod streaming;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

pub use inline::{Emphasis, Inline};
use parser::Html;

use crate::code::Code;

/// What starts a list item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Marker {
    /// A bullet.
    Bullet,
    /// A number.
    Number(u64),
    /// A box, ticked or not.
    Task(bool),
}

/// Where a row stands in something that takes several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    /// Whether it is the first.
    pub is_first: bool,
    /// Whether it is the last.
    pub is_last: bool,
}

/// The side that a table's cell is set against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Alignment {
    Start,
    Center,
    End,
}

/// How much a quote that opens with `[!NOTE]` or the like asks for attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Alert {
    Note,
    Tip,
    Important,
    Warning,
    Caution,
}

/// What a block holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// Prose. A very long paragraph takes several blocks.
    Paragraph(Inline),
    /// A heading of this level.
    Heading(u8, Inline),
    /// Some lines of code.
    Code(Code, Piece),
    /// A table's row.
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
    /// A horizontal rule.
    Rule,
}

/// One row of a document.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    /// What it holds.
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

/// Parsed Markdown that can grow at its end.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// Each with a hash of itself, so that a view can tell that it is unchanged.
    blocks: Vec<(Block, u64)>,
    /// These many blocks, from these many bytes, cannot change any more.
    frozen: Frozen,
}

#[derive(Clone, Copy, Debug, Default)]
struct Frozen {
    blocks: usize,
    bytes: usize,
}

impl Document {
    /// Parses all of `source`.
    pub fn parse(source: &str) -> Self {
        let mut document = Self::default();
        document.take_in(source);
        document
    }

    /// Parses a README. Its HTML is layout rather than content, so only the text in it is kept.
    pub fn parse_readme(source: &str) -> Self {
        Self {
            blocks: parser::parse(source, Html::Stripped).blocks.into_iter().map(with_hash).collect(),
            frozen: Frozen::default(),
        }
    }

    /// Takes in `source`, which is the source so far and more, and has more to come. Only its open end is
    /// parsed again. Lines that may yet turn into something else are held back, so nothing flickers.
    pub fn grow(&mut self, source: &str) {
        let tail = &source[self.frozen.bytes..];
        self.take_in(&source[..self.frozen.bytes + streaming::shown_length(tail)]);
    }

    fn take_in(&mut self, source: &str) {
        let (base, tail) = (self.frozen.bytes, &source[self.frozen.bytes..]);
        let parsed = parser::parse(tail, Html::AsText);
        self.blocks.truncate(self.frozen.blocks);
        let placed = |block: Block| with_hash(Block { source_start: base + block.source_start, ..block });
        self.blocks.extend(parsed.blocks.into_iter().map(placed));
        // An underline or a table's rule can still change the line above it, so a block is
        // settled only once the next one has two whole lines after its start.
        let settled_before = tail.rmatch_indices('\n').nth(1).map(|(newline, _)| newline);
        if let Some(start) = parsed.starts.iter().rfind(|start| Some(start.byte) <= settled_before) {
            self.frozen =
                Frozen { blocks: self.frozen.blocks + start.block, bytes: self.frozen.bytes + start.byte };
        }
    }

    /// The number of blocks.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// A block and its hash.
    pub fn block(&self, index: usize) -> Option<(&Block, u64)> {
        self.blocks.get(index).map(|(block, hash)| (block, *hash))
    }

    /// Every block.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().map(|(block, _)| block)
    }
}

fn with_hash(block: Block) -> (Block, u64) {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&block);
    (block, hash)
}

/// `text` as Markdown that shows exactly that text, on one line.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.trim().chars() {
        if character.is_ascii_punctuation() {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}

/// `text` as a code span.
pub fn code(text: &str) -> String {
    let fence = "`".repeat(text.matches('`').count() + 1);
    format!("{fence} {} {fence}", text.replace(char::is_control, " "))
}

/// Splits text into rows of at most 32 lines and about 2 KB, so that no row is costly to shape.
pub fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    const LINES: usize = 32;
    const BYTES: usize = 2048;
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let window = &text[..text.floor_char_boundary(BYTES)];
        let last_line = || window.rfind('\n').filter(|_| window.len() < text.len());
        let (row, after) =
            match window.match_indices('\n').nth(LINES - 1).map(|(newline, _)| newline).or_else(last_line) {
                Some(newline) => (&text[..newline], &text[newline + 1..]),
                None => text.split_at(window.len()),
            };
        rest = (row.len() < text.len()).then_some(after);
        Some(row)
    })
}
