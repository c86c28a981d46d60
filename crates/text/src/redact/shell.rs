//! How far a mask may reach. Any text may be a command, so a mask stops at whatever a shell would act on.

use super::words::is_among;

/// Programs that run their arguments as a command, so that quotes no longer hold words together.
const INTERPRETERS: &str =
    "eval sh bash zsh dash ksh fish ssh su watch alias trap xargs parallel tmux screen";

/// The unquoted word that `text` starts with.
pub(super) fn bare_word(text: &str) -> &str {
    let ends = |letter: char| {
        letter.is_whitespace() || letter.is_control() || "\"'`$;&|<>()\\[]{},".contains(letter)
    };
    &text[..text.find(ends).unwrap_or(text.len())]
}

/// The start of a quoted value that a mask may cover. Nothing here can know for sure that a quote protects the rest.
pub(super) fn inert_start(quoted: &str) -> &str {
    let acts = |&(at, letter): &(usize, char)| match letter {
        '$' => !quoted[at + 1..].starts_with(|next: char| next.is_alphanumeric() || next == '$'),
        _ => letter.is_control() || "\"'`;&|<>\\".contains(letter),
    };
    quoted.char_indices().find(acts).map_or(quoted, |(at, _)| &quoted[..at]).trim_end()
}

/// Moves forward through a text, and knows the command line that it is in.
pub(super) struct Cursor<'a> {
    text: &'a str,
    at: usize,
    line_end: usize,
    is_interpreted: bool,
    /// The quotes that are open. An escaped one is a quote of its own kind.
    open: Vec<&'a str>,
}

impl<'a> Cursor<'a> {
    pub(super) const QUOTES: [&'static str; 4] = ["\"", "'", r#"\""#, r"\'"];

    pub(super) fn new(text: &'a str) -> Self {
        Self { text, at: 0, line_end: 0, is_interpreted: false, open: Vec::new() }
    }

    pub(super) fn advance(&mut self, to: usize) {
        if to >= self.line_end {
            let text = self.text;
            let ends_line = |&at: &usize| !text[..at].ends_with('\\');
            let mut breaks_before = text[..to].rmatch_indices('\n').map(|(at, _)| at);
            let mut breaks_after = text[to..].match_indices('\n').map(|(at, _)| to + at);
            self.at = breaks_before.find(ends_line).unwrap_or(0);
            self.line_end = breaks_after.find(ends_line).unwrap_or(text.len());
            self.is_interpreted = names_interpreter(&text[self.at..self.line_end]);
            self.open.clear();
        }
        let passed = self.text.get(self.at..to).unwrap_or_default();
        for (at, _) in passed.match_indices(['"', '\'']) {
            let quote = &passed[at - usize::from(passed[..at].ends_with('\\'))..=at];
            match self.open.iter().position(|open| *open == quote) {
                Some(index) => drop(self.open.remove(index)),
                None => self.open.push(quote),
            }
        }
        self.at = self.at.max(to);
    }

    pub(super) fn is_inside(&self, quote: &str) -> bool {
        self.open.contains(&quote)
    }

    /// Whether the words in a quoted value on this line may be run, as in `eval TOKEN="x echo hidden"`.
    pub(super) fn is_interpreted(&self) -> bool {
        self.is_interpreted
    }
}

fn names_interpreter(line: &str) -> bool {
    let mut words = line.split(|letter: char| !letter.is_ascii_alphanumeric() && !"._".contains(letter));
    line.contains("env -S") || words.any(|word| (2..=8).contains(&word.len()) && is_among(word, INTERPRETERS))
}
