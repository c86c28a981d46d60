//! A shell script as a flat list of steps, which is enough to follow its exit status.
//!
//! A whole grammar would refuse the scripts that matter here: those that are cut short or meant for another shell.

use std::iter::Peekable;
use std::mem::take;
use std::str::Chars;

/// What comes after a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Joint {
    And,
    Or,
    Pipe,
    /// `;`, or the end of a line or of the script.
    Sequence,
    Background,
    /// A bracket or a backtick.
    Nesting,
}

#[derive(Debug)]
pub(super) struct Step {
    /// Without their quotes.
    pub words: Vec<String>,
    pub then: Joint,
}

impl Step {
    pub(super) fn starts_with(&self, words: &[&str]) -> bool {
        self.words.first().is_some_and(|first| words.contains(&first.as_str()))
    }
}

pub(super) fn split(source: &str) -> Vec<Step> {
    let mut splitter = Splitter {
        rest: source.chars().peekable(),
        word: String::new(),
        words: Vec::new(),
        steps: Vec::new(),
        delimiter: Delimiter::None,
    };
    while let Some(letter) = splitter.rest.next() {
        splitter.read(letter);
    }
    splitter.end_step(Joint::Sequence);
    splitter.steps
}

/// The word that ends a here-document which starts on the next line.
enum Delimiter {
    None,
    NextWord,
    Known(String),
}

struct Splitter<'a> {
    rest: Peekable<Chars<'a>>,
    word: String,
    words: Vec<String>,
    steps: Vec<Step>,
    delimiter: Delimiter,
}

impl Splitter<'_> {
    fn read(&mut self, letter: char) {
        match letter {
            '\'' | '"' => self.read_quoted(letter),
            '\\' => self.word.extend(self.rest.next().filter(|next| *next != '\n')),
            '#' if self.word.is_empty() => while self.rest.next_if(|next| *next != '\n').is_some() {},
            '<' if self.skip('<') => {
                self.end_word();
                if !self.skip('<') {
                    self.skip('-');
                    self.delimiter = Delimiter::NextWord;
                }
            }
            '&' if self.skip('&') => self.end_step(Joint::And),
            // As in `2>&1` and `&>log`.
            '&' if self.word.ends_with(['<', '>']) || self.rest.peek() == Some(&'>') => self.word.push('&'),
            '&' => self.end_step(Joint::Background),
            '|' if self.skip('|') => self.end_step(Joint::Or),
            '|' => {
                self.skip('&');
                self.end_step(Joint::Pipe);
            }
            ';' => self.end_step(Joint::Sequence),
            '(' | ')' | '`' => self.end_step(Joint::Nesting),
            '\n' => {
                self.end_step(Joint::Sequence);
                self.skip_here_document();
            }
            _ if letter.is_whitespace() => self.end_word(),
            _ => self.word.push(letter),
        }
    }

    fn skip(&mut self, letter: char) -> bool {
        self.rest.next_if_eq(&letter).is_some()
    }

    fn read_quoted(&mut self, quote: char) {
        while let Some(letter) = self.rest.next().filter(|letter| *letter != quote) {
            let is_escape = letter == '\\' && quote == '"';
            let escaped = self.rest.next_if(|next| is_escape && matches!(next, '"' | '\\'));
            self.word.push(escaped.unwrap_or(letter));
        }
    }

    fn skip_here_document(&mut self) {
        let Delimiter::Known(delimiter) = std::mem::replace(&mut self.delimiter, Delimiter::None) else {
            return;
        };
        while self.rest.peek().is_some() {
            let line: String = self.rest.by_ref().take_while(|letter| *letter != '\n').collect();
            if line.trim() == delimiter {
                return;
            }
        }
    }

    fn end_word(&mut self) {
        if self.word.is_empty() {
            return;
        }
        match self.delimiter {
            Delimiter::NextWord => self.delimiter = Delimiter::Known(take(&mut self.word)),
            Delimiter::None | Delimiter::Known(_) => self.words.push(take(&mut self.word)),
        }
    }

    fn end_step(&mut self, then: Joint) {
        self.end_word();
        // A blank line is no step, and neither is a line break after `&&`.
        if !self.words.is_empty() || then != Joint::Sequence {
            self.steps.push(Step { words: take(&mut self.words), then });
        }
    }
}
