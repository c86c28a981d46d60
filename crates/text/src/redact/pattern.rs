//! Regular expressions that are compiled on first need, since compiling them all takes longer than a hook may.

use std::sync::OnceLock;

use regex::{Captures, Match, Regex};

/// A text that several patterns will search.
pub(super) struct Haystack<'a> {
    pub(super) text: &'a str,
    lowercase: String,
}

impl<'a> Haystack<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, lowercase: text.to_ascii_lowercase() }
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
        self.hints
            .iter()
            .any(|hint| haystack.lowercase.contains(hint))
            .then(|| self.regex.get_or_init(compile))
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
