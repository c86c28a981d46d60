//! Narrowing a list by typed words.

use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use nucleo_matcher::{Matcher, Utf32Str};

/// Keeps the texts that hold every word of a query, in any order and any case.
pub(crate) struct Filter {
    words: Vec<Atom>,
    /// Its scratch memory is large, so an empty query makes none.
    matcher: Option<Matcher>,
    characters: Vec<char>,
}

impl Filter {
    pub(crate) fn new(query: &str) -> Self {
        let word = |word: &str| {
            Atom::new(word, CaseMatching::Respect, Normalization::Never, AtomKind::Substring, false)
        };
        let query = query.to_lowercase();
        Self { words: query.split_whitespace().map(word).collect(), matcher: None, characters: Vec::new() }
    }

    pub(crate) fn matches(&mut self, text: &str) -> bool {
        // Version 0.3.1 of the matcher misses a word at the very end of text that is not ASCII, hence the
        // space. When it ignores case, it also misses words that start with two non-letters, as `15-fix` does.
        let padded = format!("{} ", text.to_lowercase());
        let text = Utf32Str::new(&padded, &mut self.characters);
        self.words.iter().all(|word| word.score(text, self.matcher.get_or_insert_default()).is_some())
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::Filter;

    #[test]
    fn it_keeps_exactly_the_texts_that_hold_every_word() {
        const ALPHABET: [char; 14] = ['a', 'A', 'b', '1', '2', '/', '-', '!', '$', '\\', ' ', 'é', 'É', '検'];
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..20_000 {
            let alphabet = if round % 2 == 0 { &ALPHABET[..11] } else { &ALPHABET };
            let mut text = |longest| -> String {
                (0..random.usize(..=longest)).map(|_| alphabet[random.usize(..alphabet.len())]).collect()
            };
            let query = text(4);
            let text = text(12);
            let expected =
                query.to_lowercase().split_whitespace().all(|word| text.to_lowercase().contains(word));
            assert_eq!(Filter::new(&query).matches(&text), expected, "{query:?} in {text:?}");
        }
    }
}
