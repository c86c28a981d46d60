//! Markdown as a flat list of small blocks, each of which is one row of a list.

mod block;
mod inline;
mod parser;
mod streaming;
mod typed;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use autopilot_text::plain::backticks;

pub use block::{Alert, Alignment, Block, Content, Marker, Piece};
pub use inline::{Emphasis, Inline};
pub use parser::Base;
pub(crate) use parser::IMAGE_MARK;

use parser::Dialect;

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
    pub fn parse(source: &str) -> Self {
        let mut document = Self::default();
        document.take_in(source);
        document
    }

    /// Parses a file. Its HTML is layout rather than content, so only the text in it is kept.
    pub fn parse_file(source: &str, base: Option<Base<'_>>) -> Self {
        Self::of_blocks(parser::parse(source, Dialect::File, base).blocks)
    }

    /// Parses the text of an issue or a pull request, or a comment on one.
    pub fn parse_comment(source: &str) -> Self {
        Self::of_blocks(parser::parse(source, Dialect::Comment, None).blocks)
    }

    /// Keeps what a person typed as it is, but for code and addresses.
    pub(crate) fn typed(source: &str) -> Self {
        Self::of_blocks(typed::blocks(source))
    }

    fn of_blocks(blocks: Vec<Block>) -> Self {
        Self { blocks: blocks.into_iter().map(with_hash).collect(), frozen: Frozen::default() }
    }

    /// Takes in `source`, which is the source so far and more, and has more to come. Only its open end is
    /// parsed again. Lines that may yet turn into something else are held back, so nothing flickers.
    pub fn grow(&mut self, source: &str) {
        let tail = &source[self.frozen.bytes..];
        self.take_in(&source[..self.frozen.bytes + streaming::shown_length(tail)]);
    }

    fn take_in(&mut self, source: &str) {
        let base = self.frozen.bytes;
        let tail = &source[self.frozen.bytes..];
        let parsed = parser::parse(tail, Dialect::Reply, None);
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

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// A block and its hash.
    pub fn block(&self, index: usize) -> Option<(&Block, u64)> {
        self.blocks.get(index).map(|(block, hash)| (block, *hash))
    }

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

/// `text` as a block of code, whose fence nothing in it can close.
pub(crate) fn fenced(text: &str, language: &str) -> String {
    let fence = backticks(text, 3);
    let language = if language.chars().all(|letter| letter.is_ascii_alphanumeric()) { language } else { "" };
    format!("{fence}{language}\n{text}\n{fence}")
}

/// A link from `words`, which are Markdown.
pub(crate) fn link(words: &str, address: &str) -> String {
    format!("[{words}](<{}>)", address.replace(['<', '>', '\\', '\n', '\r'], "").replace('&', "&amp;"))
}
