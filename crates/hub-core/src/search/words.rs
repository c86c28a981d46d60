//! What counts as a word, for the index and for a query alike.
//!
//! SQLite's tokenizer splits at whatever is no letter or digit, and folds case and accents. This adds what it lacks.

use std::borrow::Cow;

use unicode_normalization::char::{decompose_canonical, is_combining_mark};

/// Whether `letter` is of a script that is written without spaces, in which each letter is indexed as a word. A longer
/// word is then a phrase of its letters.
pub(super) fn stands_alone(letter: char) -> bool {
    matches!(letter,
        '\u{0e00}'..='\u{0eff}' // Thai and Lao
        | '\u{1000}'..='\u{109f}' // Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{2e80}'..='\u{9fff}' // Han, kana and Bopomofo
        | '\u{ac00}'..='\u{d7af}' // Hangul, whose words carry their particles
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{3ffff}')
}

pub(super) fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || is_combining_mark(letter)
}

/// `text` with a space wherever a word ends and the tokenizer would not see that.
pub(super) fn separate(text: &str) -> Cow<'_, str> {
    if text.is_ascii() && !text.contains('\0') {
        return Cow::Borrowed(text);
    }
    let mut separated = String::with_capacity(text.len());
    for letter in text.chars() {
        if !is_in_word(letter) {
            separated.push(' ');
        } else if stands_alone(letter) {
            separated.extend([' ', letter, ' ']);
        } else {
            separated.push(letter);
        }
    }
    Cow::Owned(separated)
}

/// Whether a part of a name such as `parseHTMLPage` starts at the byte `at` of `text`.
pub(super) fn starts_part(text: &[u8], at: usize) -> bool {
    let (Some(before), Some(letter)) = (at.checked_sub(1).map(|before| text[before]), text.get(at)) else {
        return false;
    };
    let ends_capitals =
        || before.is_ascii_uppercase() && text.get(at + 1).is_some_and(u8::is_ascii_lowercase);
    letter.is_ascii_uppercase() && (before.is_ascii_lowercase() || before.is_ascii_digit() || ends_capitals())
}

/// `text` with a space before each part of a name.
pub(super) fn split_parts(text: &str) -> String {
    let mut split = String::with_capacity(text.len());
    for (at, letter) in text.char_indices() {
        if starts_part(text.as_bytes(), at) {
            split.push(' ');
        }
        split.push(letter);
    }
    split
}

/// The names in `text` that have several parts, each split into those.
pub(super) fn parts_of_names(text: &str) -> String {
    /// Longer ones are hashes and encoded data.
    const NAME_BYTES: usize = 64;
    let mut parts = String::new();
    if !text.bytes().skip(1).any(|byte| byte.is_ascii_uppercase()) {
        return parts;
    }
    for name in text.split(|letter: char| !letter.is_ascii_alphanumeric()) {
        if name.len() <= NAME_BYTES && (1..name.len()).any(|at| starts_part(name.as_bytes(), at)) {
            parts.extend([&split_parts(name), " "]);
        }
    }
    parts
}

/// `letter` in lower case and without its accent.
pub(super) fn fold(letter: char) -> char {
    if letter.is_ascii() {
        return letter.to_ascii_lowercase();
    }
    let mut base = None;
    if !stands_alone(letter) {
        decompose_canonical(letter, |part| base = base.or(Some(part)));
    }
    base.unwrap_or(letter).to_lowercase().next().unwrap_or(letter)
}
