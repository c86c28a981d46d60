//! Text as it will really be run: whatever would not show, or would turn its neighbours round, is spelled out.

use std::ops::Range;

/// Text with nothing invisible in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Exact {
    pub text: String,
    /// The parts that stand for a hidden character.
    pub hidden: Vec<Range<usize>>,
}

impl Exact {
    /// Adds `text`, and gives where it went.
    pub(super) fn push(&mut self, text: &str) -> Range<usize> {
        let start = self.text.len();
        for letter in text.chars() {
            if is_hidden(letter) {
                let from = self.text.len();
                self.text.extend(letter.escape_default());
                self.hidden.push(from..self.text.len());
            } else {
                self.text.push(letter);
            }
        }
        start..self.text.len()
    }
}

/// `text` with its hidden characters spelled out.
pub fn show(text: &str) -> Exact {
    let mut exact = Exact::default();
    exact.push(text);
    exact
}

/// As [`show`] gives it, with its line breaks spelled out too.
pub fn one_line(text: &str) -> String {
    show(text).text.replace('\n', "\\n")
}

/// The byte of `text` that is at `shown_byte` of what [`show`] makes of it.
pub(crate) fn source_byte(text: &str, shown_byte: usize) -> usize {
    let mut shown = 0;
    for (byte, letter) in text.char_indices() {
        if shown >= shown_byte {
            return byte;
        }
        shown += if is_hidden(letter) { letter.escape_default().len() } else { letter.len_utf8() };
    }
    text.len()
}

fn is_hidden(letter: char) -> bool {
    match letter {
        '\n' | '\t' => false,
        _ if letter.is_ascii() => letter.is_control(),
        // Fillers and selectors count as printable, yet draw nothing.
        '\u{34f}'
        | '\u{115f}'
        | '\u{1160}'
        | '\u{17b4}'
        | '\u{17b5}'
        | '\u{180b}'..='\u{180f}'
        | '\u{2800}'
        | '\u{3164}'
        | '\u{ffa0}' => true,
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => true,
        // After a letter, Rust leaves accents alone, and escapes control, format and space characters.
        _ => String::from_iter(['a', letter]).escape_debug().count() > 2,
    }
}
