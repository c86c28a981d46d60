//! Colour codes, which `grep --color` puts in the middle of a secret or of its name.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Match, Regex};

static CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[mK]").expect("the pattern is a constant, and tested"));

/// The colour codes in `text`. The pattern is compiled only for a text that may have one.
pub(super) fn codes(text: &str) -> impl Iterator<Item = Match<'_>> {
    text.contains('\x1b').then(|| CODE.find_iter(text)).into_iter().flatten()
}

/// A text as it reads on a terminal, with the way back to its bytes.
#[derive(Default)]
pub(super) struct Uncoloured {
    pub(super) text: String,
    /// For each code, where it was taken out of `text`, and how many bytes were gone with it.
    cuts: Vec<(usize, usize)>,
}

impl Uncoloured {
    /// Nothing if `coloured` has no codes.
    pub(super) fn of(coloured: &str) -> Option<Self> {
        let (mut plain, mut copied) = (Self::default(), 0);
        for code in codes(coloured) {
            plain.text.push_str(&coloured[copied..code.start()]);
            copied = code.end();
            plain.cuts.push((plain.text.len(), copied - plain.text.len()));
        }
        if plain.cuts.is_empty() {
            return None;
        }
        plain.text.push_str(&coloured[copied..]);
        Some(plain)
    }

    /// Where `bytes` of the text stand in the coloured one, without the codes at either end.
    pub(super) fn original(&self, bytes: Range<usize>) -> Range<usize> {
        let gone_by = |cuts: usize| self.cuts[..cuts].last().map_or(0, |(_, gone)| *gone);
        let start = bytes.start + gone_by(self.cuts.partition_point(|(at, _)| *at <= bytes.start));
        let end = bytes.end + gone_by(self.cuts.partition_point(|(at, _)| *at < bytes.end));
        start..end.max(start)
    }
}
