//! Where text may be cut: between characters as a reader sees them, so that no accent, flag or emoji is split.

use unicode_segmentation::GraphemeCursor;

/// In bytes. No real character is longer, and a longer one is cut inside, so that a cut always makes progress.
const LONGEST_CHARACTER: usize = 128;

/// The last place at or before `byte`.
pub fn floor(text: &str, byte: usize) -> usize {
    let byte = text.floor_char_boundary(byte);
    (byte.saturating_sub(LONGEST_CHARACTER)..=byte).rev().find(|at| is_between(text, *at)).unwrap_or(byte)
}

/// The first place at or after `byte`.
pub fn ceil(text: &str, byte: usize) -> usize {
    let byte = text.ceil_char_boundary(byte);
    (byte..=byte + LONGEST_CHARACTER).find(|at| is_between(text, *at)).unwrap_or(byte)
}

fn is_between(text: &str, byte: usize) -> bool {
    text.is_char_boundary(byte)
        && GraphemeCursor::new(byte, text.len(), true).is_boundary(text, 0) == Ok(true)
}

#[cfg(test)]
mod tests {
    use unicode_segmentation::UnicodeSegmentation;

    use super::{ceil, floor};
    use crate::plain::first_characters;

    #[test]
    fn no_cut_splits_what_a_reader_takes_for_one_character() {
        const PIECES: [&str; 7] = ["a", "e\u{301}", "🇳🇴", "👩‍👩‍👧", "한", "\r\n", "👍🏽"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let text: String = (0..8).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
            let places: Vec<_> = text.grapheme_indices(true).map(|(at, _)| at).chain([text.len()]).collect();
            for byte in 0..=text.len() {
                assert_eq!(Some(&floor(&text, byte)), places.iter().rfind(|at| **at <= byte));
                assert_eq!(Some(&ceil(&text, byte)), places.iter().find(|at| **at >= byte));
                assert!(places.contains(&first_characters(&text, byte).len()));
            }
        }
    }

    #[test]
    fn a_character_of_any_length_is_cut_in_the_end() {
        let text = format!("a{}", "\u{301}".repeat(1_000));
        assert_eq!(floor(&text, 501), 501);
    }
}
