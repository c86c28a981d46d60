//! Regular expressions that are compiled on first need, since compiling them all takes longer than a hook may.

use std::sync::OnceLock;

use regex::{Captures, Match, Regex};

/// A text that several patterns will search.
pub(super) struct Haystack<'a> {
    pub(super) text: &'a str,
    lowercase: String,
    /// The bytes that occur in `lowercase`. Most texts are short, and lack a letter of nearly every hint.
    has_byte: [bool; 256],
}

impl<'a> Haystack<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let lowercase = text.to_ascii_lowercase();
        let mut has_byte = [false; 256];
        for byte in lowercase.bytes() {
            has_byte[usize::from(byte)] = true;
        }
        Self { text, lowercase, has_byte }
    }

    fn has(&self, hint: &str) -> bool {
        hint.bytes().all(|byte| self.has_byte[usize::from(byte)]) && self.lowercase.contains(hint)
    }
}

pub(super) struct Pattern {
    /// Every match holds one of these, in any case.
    hints: &'static [&'static str],
    source: &'static str,
    regex: OnceLock<Regex>,
}

impl Pattern {
    pub(super) const fn new(hints: &'static [&'static str], source: &'static str) -> Self {
        Self { hints, source, regex: OnceLock::new() }
    }

    fn regex_for(&self, haystack: &Haystack) -> Option<&Regex> {
        let compile = || Regex::new(self.source).expect("the pattern is a constant, and tested");
        self.hints.iter().any(|hint| haystack.has(hint)).then(|| self.regex.get_or_init(compile))
    }

    pub(super) fn matches<'a>(&'a self, haystack: &Haystack<'a>) -> impl Iterator<Item = Match<'a>> {
        let text = haystack.text;
        self.regex_for(haystack).into_iter().flat_map(move |regex| regex.find_iter(text))
    }

    pub(super) fn captures<'a>(&'a self, haystack: &Haystack<'a>) -> impl Iterator<Item = Captures<'a>> {
        let text = haystack.text;
        self.regex_for(haystack).into_iter().flat_map(move |regex| regex.captures_iter(text))
    }
}
