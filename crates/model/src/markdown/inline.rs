//! Text with emphasis.

use std::ops::Range;
use std::sync::Arc;

use autopilot_text::cut;
use autopilot_text::plain::plain;
use linkify::{LinkFinder, LinkKind};
use memchr::memmem;

use crate::location::InnerLink;

pub(super) const CUT_REMARK: &str = " … (cut here; copy the table for all of it)";

/// `address`, if it leads to the web, to mail or into a repository.
pub(super) fn safe_link(address: &str) -> Option<Arc<str>> {
    if InnerLink::parse(address).is_some() {
        return Some(address.into());
    }
    let (scheme, _) = address.split_once(':')?;
    ["http", "https", "mailto"].iter().any(|safe| safe.eq_ignore_ascii_case(scheme)).then(|| address.into())
}

/// How a stretch of text is set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Emphasis {
    pub strong: bool,
    pub italic: bool,
    pub struck: bool,
    pub code: bool,
    /// Where it leads: always an http, https or mailto address, or an [`InnerLink`].
    pub link: Option<Arc<str>>,
}

/// Text, and the stretches of it that are not plain.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Inline {
    pub text: String,
    /// In order, and never overlapping.
    pub spans: Vec<(Range<usize>, Emphasis)>,
}

impl Inline {
    pub(super) fn push(&mut self, text: &str, emphasis: &Emphasis) {
        let start = self.text.len();
        self.text.push_str(&plain(text));
        match self.spans.last_mut() {
            Some((range, last)) if range.end == start && last == emphasis => range.end = self.text.len(),
            _ if *emphasis != Emphasis::default() => {
                self.spans.push((start..self.text.len(), emphasis.clone()))
            }
            _ => {}
        }
    }

    /// Makes links of the bare addresses in `text`, as GitHub does.
    pub(super) fn push_with_links(&mut self, text: &str, emphasis: &Emphasis) {
        // A growing paragraph comes through here at each token, and `str`'s own search is slow in a browser.
        let has = |sign: &str| memmem::find(text.as_bytes(), sign.as_bytes()).is_some();
        if emphasis.code || emphasis.link.is_some() || !has("://") && !has("www.") {
            return self.push(text, emphasis);
        }
        for span in LinkFinder::new().url_must_have_scheme(false).kinds(&[LinkKind::Url]).spans(text) {
            let words = span.as_str();
            let address = if words.starts_with("www.") { &format!("https://{words}") } else { words };
            self.push(
                words,
                &Emphasis { link: span.kind().and_then(|_| safe_link(address)), ..emphasis.clone() },
            );
        }
    }

    /// Whether its first letter is of a script that runs from right to left.
    pub fn is_right_to_left(&self) -> bool {
        let first = self.text.chars().find(|letter| letter.is_alphabetic());
        matches!(first, Some('\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'))
    }

    /// At most `limit` bytes, and then a remark that there is more.
    pub(super) fn cut(self, limit: usize) -> Self {
        if self.text.len() <= limit {
            return self;
        }
        let mut start = self.slice(0..cut::floor(&self.text, limit));
        start.push(CUT_REMARK, &Emphasis { italic: true, ..Emphasis::default() });
        start
    }

    /// Pieces of at most `limit` bytes, cut after a line or a sentence where there is one.
    /// A cut depends only on the text near it, so text that is appended moves none.
    pub(super) fn split(self, limit: usize) -> Vec<Self> {
        if self.text.len() <= limit {
            return vec![self];
        }
        let mut pieces = Vec::new();
        let mut start = 0;
        while start < self.text.len() {
            let rest = &self.text[start..];
            let window = &rest[..cut::floor(rest, limit)];
            let after = |pattern: &str| {
                let last = memmem::rfind(window.as_bytes(), pattern.as_bytes());
                last.filter(|at| *at >= limit / 2).map(|at| at + pattern.len())
            };
            let cut = after("\n")
                .or_else(|| after(". "))
                .or_else(|| after(" "))
                .filter(|_| window.len() < rest.len());
            let length = cut.unwrap_or(window.len());
            pieces.push(self.slice(start..start + rest[..length].trim_end_matches('\n').len()));
            start += length;
        }
        pieces
    }

    fn slice(&self, bytes: Range<usize>) -> Self {
        let first = self.spans.partition_point(|(range, _)| range.end <= bytes.start);
        let within = self.spans[first..].iter().take_while(|(range, _)| range.start < bytes.end);
        let rebase = |byte: usize| byte.clamp(bytes.start, bytes.end) - bytes.start;
        let spans = within
            .map(|(range, emphasis)| (rebase(range.start)..rebase(range.end), emphasis.clone()))
            .collect();
        Self { text: self.text[bytes.clone()].to_owned(), spans }
    }
}
