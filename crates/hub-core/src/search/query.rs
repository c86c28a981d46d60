//! Reads what the user typed. Nothing in it is syntax but the double quotes around a phrase.

use autopilot_protocol::search::SearchQuery;
use autopilot_text::plain::first_characters;
use unicode_normalization::char::is_combining_mark;

use super::words;

/// Too many words start with fewer letters than this to look them all up.
const PREFIX_LENGTH: usize = 3;

/// Words that must follow each other, such as those of `src/cart.js`.
#[derive(Debug, PartialEq)]
pub(super) struct Term {
    /// Its words, with one space between them.
    text: String,
    /// The folded letters of each part of each word.
    pub parts: Vec<Vec<char>>,
    /// Whether its last word may be only the start of one.
    pub is_open: bool,
}

#[derive(Debug, PartialEq)]
pub(super) struct Query {
    pub terms: Vec<Term>,
}

impl Query {
    pub(super) fn parse(text: &str) -> Self {
        let text = first_characters(text, SearchQuery::TEXT_LENGTH);
        let mut terms = Vec::new();
        // Phones type curly quotes.
        for (index, piece) in text.split(['"', '“', '”']).enumerate() {
            let is_quoted = index % 2 == 1;
            if is_quoted {
                terms.extend(Term::new(piece));
            } else {
                terms.extend(piece.split_whitespace().filter_map(Term::new));
            }
        }
        if let Some(last) = terms.last_mut().filter(|_| text.ends_with(words::is_in_word)) {
            let last_word = last.text.rsplit(' ').next().unwrap_or_default();
            last.is_open = last_word.chars().count() >= PREFIX_LENGTH;
        }
        Self { terms }
    }

    /// What to ask of FTS5: first for whole words, and then with the last one open.
    pub(super) fn expressions(&self) -> Vec<String> {
        let expression = |may_be_open: bool| {
            let terms: Vec<_> = self.terms.iter().map(|term| term.expression(may_be_open)).collect();
            terms.join(" AND ")
        };
        let mut expressions = vec![expression(false), expression(true)];
        expressions.dedup();
        expressions.retain(|expression| !expression.is_empty());
        expressions
    }
}

impl Term {
    fn new(typed: &str) -> Option<Self> {
        let separated = words::separate(typed);
        let words: Vec<_> =
            separated.split(|letter| !words::is_in_word(letter)).filter(|word| !word.is_empty()).collect();
        let text = words.join(" ");
        let letters =
            |part: &str| part.chars().filter(|letter| !is_combining_mark(*letter)).map(words::fold).collect();
        let mut parts: Vec<Vec<char>> = words::split_parts(&text).split(' ').map(letters).collect();
        parts.retain(|part| !part.is_empty());
        (!parts.is_empty()).then_some(Self { text, parts, is_open: false })
    }

    /// Its text has only letters, digits and spaces, so it needs no escapes.
    fn expression(&self, may_be_open: bool) -> String {
        let star = if may_be_open && self.is_open { " *" } else { "" };
        let split = words::split_parts(&self.text);
        if split == self.text {
            format!("\"{split}\"{star}")
        } else {
            format!("(\"{}\"{star} OR \"{split}\"{star})", self.text)
        }
    }
}
