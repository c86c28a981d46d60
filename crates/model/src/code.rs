//! Code and output, as rows that share one text.

pub(crate) mod syntax;

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use autopilot_text::cut;
use autopilot_text::plain::{Style, styled};

pub use syntax::Token;

/// A row is highlighted from the top of its text if that is this near, so that a long comment or string stays one.
const CONTEXT_BYTES: usize = 6 * 1024;

/// What colours a stretch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    /// What it is in its language.
    Syntax(Token),
    /// What its program asked for.
    Terminal(Style),
}

/// Some lines of a text in a fixed-width font.
#[derive(Clone, Debug)]
pub struct Code {
    whole: Arc<str>,
    bytes: Range<usize>,
    language: Arc<str>,
    styles: Arc<[(Range<usize>, Style)]>,
}

impl Code {
    /// All of `text`, as a terminal would leave it. `language` is a name or a file's extension, and may be unknown.
    pub fn new(text: &str, language: &str) -> Self {
        let (text, styles) = styled(text);
        Self { bytes: 0..text.len(), whole: text.into(), language: language.into(), styles: styles.into() }
    }

    /// These lines.
    pub fn text(&self) -> &str {
        &self.whole[self.bytes.clone()]
    }

    /// The text that they are part of.
    pub fn whole(&self) -> &Arc<str> {
        &self.whole
    }

    /// As it was given.
    pub fn language(&self) -> &str {
        &self.language
    }

    /// Whether they start a line, rather than go on with a very long one.
    pub fn starts_line(&self) -> bool {
        self.whole[..self.bytes.start].bytes().next_back().is_none_or(|byte| byte == b'\n')
    }

    pub(crate) fn part(&self, bytes: Range<usize>) -> Self {
        Self { bytes, ..self.clone() }
    }

    /// In pieces that are cheap to shape.
    pub fn rows(&self) -> impl Iterator<Item = Self> {
        let mut start = self.bytes.start;
        split_lines(self.text()).map(move |lines| {
            let row = self.part(start..start + lines.len());
            start = row.bytes.end + usize::from(self.whole[row.bytes.end..].starts_with('\n'));
            row
        })
    }

    /// The coloured stretches of [`Self::text`], in order. They are worked out now, so ask only for what shows.
    pub fn inks(&self) -> Vec<(Range<usize>, Ink)> {
        let Range { start, end } = self.bytes;
        let inks: Vec<_> = if self.styles.is_empty() {
            let from = match start {
                ..=CONTEXT_BYTES => 0,
                _ if self.starts_line() => start,
                _ => return Vec::new(),
            };
            let tokens = syntax::tokens(&self.whole[from..end], &self.language).into_iter();
            tokens.map(|(bytes, token)| (from + bytes.start..from + bytes.end, Ink::Syntax(token))).collect()
        } else {
            self.own_styles().map(|(bytes, style)| (bytes.clone(), Ink::Terminal(*style))).collect()
        };
        let within = |byte: usize| byte.clamp(start, end) - start;
        let inks = inks.into_iter().map(|(bytes, ink)| (within(bytes.start)..within(bytes.end), ink));
        inks.filter(|(bytes, _)| !bytes.is_empty()).collect()
    }

    fn own_styles(&self) -> impl Iterator<Item = &(Range<usize>, Style)> {
        let first = self.styles.partition_point(|(bytes, _)| bytes.end <= self.bytes.start);
        self.styles[first..].iter().take_while(|(bytes, _)| bytes.start < self.bytes.end)
    }

    /// What tells it from other rows. Only the first offers the whole, so only that changes when the whole grows.
    fn identity(&self) -> impl Hash + Eq {
        let whole_length = (self.bytes.start == 0).then_some(self.whole.len());
        (self.text(), self.language(), whole_length, self.own_styles().collect::<Vec<_>>())
    }
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Code {}

impl Hash for Code {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.identity().hash(hasher);
    }
}

/// Splits text into rows of at most 32 lines and about 2 KB, so that no row is costly to shape.
pub fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    const LINES: usize = 32;
    const BYTES: usize = 2048;
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let window = &text[..cut::floor(text, BYTES)];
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
