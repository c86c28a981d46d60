//! A file's text as lines. Nothing is worked out for a line until it shows.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use autopilot_text::cut;

use crate::call::exact;
use crate::code::{Token, syntax};
use crate::find::{MATCH_LIMIT, occurrences};
use crate::location::LineRange;
use crate::markdown::{Base, Document};

/// A longer line is drawn in pieces of this size, so that no row is costly to shape.
const PIECE_BYTES: usize = 1024;
const STYLED_TOGETHER: usize = 64;
/// How many lines before those are searched for a place that is outside any string or comment.
const LOOK_BACK: usize = 128;

type Tokens = Vec<(Range<usize>, Token)>;

#[derive(Debug)]
pub struct File {
    path: String,
    at: Option<String>,
    text: String,
    /// Whether more lines are on their way.
    pub is_start: bool,
    /// Where each line starts.
    starts: Vec<usize>,
    styles: Vec<OnceCell<Vec<Tokens>>>,
    document: OnceCell<Document>,
    /// Stands for its text in a hash.
    version: u64,
}

impl File {
    pub(super) fn new(path: String, at: Option<String>, text: String, is_start: bool, version: u64) -> Self {
        let after_ends = text.match_indices('\n').map(|(end, _)| end + 1);
        let starts: Vec<_> = [0].into_iter().chain(after_ends).filter(|start| *start < text.len()).collect();
        let styles = vec![OnceCell::new(); starts.len().div_ceil(STYLED_TOGETHER)];
        Self { path, at, text, is_start, starts, styles, document: OnceCell::new(), version }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn line_count(&self) -> usize {
        self.starts.len()
    }

    /// Without its end.
    pub fn line(&self, index: usize) -> &str {
        let end = self.starts.get(index + 1).copied().unwrap_or(self.text.len());
        self.text[self.starts[index]..end].lines().next().unwrap_or_default()
    }

    /// Those of `lines` that it has.
    pub fn excerpt(&self, lines: LineRange) -> String {
        let indices = lines.first as usize - 1..self.line_count().min(lines.last as usize);
        indices.map(|index| self.line(index)).collect::<Vec<_>>().join("\n")
    }

    pub fn piece_count(&self, index: usize) -> usize {
        self.line(index).len().div_ceil(PIECE_BYTES).max(1)
    }

    /// It is empty past the last.
    pub fn piece(&self, index: usize, piece: usize) -> &str {
        let line = self.line(index);
        let start = |piece: usize| cut::floor(line, piece.saturating_mul(PIECE_BYTES));
        &line[start(piece)..start(piece + 1)]
    }

    /// What is between two bytes of a piece as it shows, with its hidden characters spelled out.
    pub fn shown_part(&self, index: usize, piece: usize, shown: &Range<usize>) -> &str {
        let text = self.piece(index, piece);
        let [start, end] = [shown.start, shown.end].map(|byte| exact::source_byte(text, byte));
        &text[start..end.max(start)]
    }

    /// They are worked out now, so ask only for what shows.
    pub fn tokens(&self, index: usize) -> &[(Range<usize>, Token)] {
        let block = index / STYLED_TOGETHER;
        &self.styles[block].get_or_init(|| self.style_block(block))[index % STYLED_TOGETHER]
    }

    /// How many lines have been highlighted.
    pub fn lines_styled(&self) -> usize {
        self.styles.iter().filter_map(OnceCell::get).map(Vec::len).sum()
    }

    pub fn is_markdown(&self) -> bool {
        ["md", "markdown"].iter().any(|extension| extension.eq_ignore_ascii_case(self.language()))
    }

    pub fn document(&self) -> &Document {
        self.document.get_or_init(|| {
            let folder = self.path.rsplit_once('/').map_or("", |(folder, _)| folder);
            Document::parse_file(&self.text, Some(Base { folder, at: self.at.as_deref() }))
        })
    }

    pub(super) fn language(&self) -> &str {
        syntax::language_of(&self.path)
    }

    /// The index of the line and of the piece in which each match starts.
    pub(super) fn find(&self, query: &str) -> Vec<(usize, usize)> {
        let place = |bytes: Range<usize>| {
            let index = self.starts.partition_point(|start| *start <= bytes.start) - 1;
            (index, (bytes.start - self.starts[index]) / PIECE_BYTES)
        };
        occurrences(query, &self.text).into_iter().take(MATCH_LIMIT).map(place).collect()
    }

    fn style_block(&self, block: usize) -> Vec<Tokens> {
        let start = block * STYLED_TOGETHER;
        let end = self.line_count().min(start + STYLED_TOGETHER);
        // A line at the margin after an empty one nearly always begins a definition.
        let begins_afresh = |index: &usize| {
            *index == 0
                || self.line(index - 1).is_empty() && self.line(*index).starts_with(char::is_alphabetic)
        };
        let from = (start.saturating_sub(LOOK_BACK)..=start).rfind(begins_afresh).unwrap_or(start);
        let lines: Vec<_> = (from..end).map(|index| self.line(index)).collect();
        syntax::tokens_of_lines(&lines, self.language()).split_off(start - from)
    }
}

impl Hash for File {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.version.hash(hasher);
    }
}

/// The search in a file, while its bar is open.
#[derive(Debug, Default)]
pub struct FileSearch {
    pub query: String,
    /// As [`File::find`] gives them.
    pub(super) matches: Vec<(usize, usize)>,
    pub current: usize,
}

impl FileSearch {
    pub fn match_count(&self) -> usize {
        self.matches.len()
    }

    /// Each match in `text`, which is what shows of a piece, and whether the user is at it.
    pub fn within(&self, text: &str, place: (usize, usize)) -> Vec<(Range<usize>, bool)> {
        let first = self.matches.partition_point(|found| *found < place);
        let is_current = move |index| index == self.current && self.matches.get(index) == Some(&place);
        occurrences(&self.query, text).into_iter().zip((first..).map(is_current)).collect()
    }
}
