//! Keeps the cache of shaped words to a fixed size, which that cache cannot measure by itself.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

/// A shaped word weighs up to a kilobyte. Prose repeats its words, but numbers and ids never do.
const WORDS_PER_GENERATION: usize = 2_048;
/// A longer run with no space, as in a path or in Chinese, is shaped in several pieces.
const WORD_BYTES: usize = 12;

/// The distinct words that were shaped since the cache last aged.
#[derive(Default)]
pub(super) struct WordCount(FxHashSet<u64>);

impl WordCount {
    pub(super) fn add(&mut self, text: &str) {
        let words = text.split_ascii_whitespace().flat_map(|word| word.as_bytes().chunks(WORD_BYTES));
        self.0.extend(words.map(|word| FxBuildHasher.hash_one(word)));
    }

    /// Says whether the cache is to age now, and if so starts counting again.
    pub(super) fn ends_generation(&mut self) -> bool {
        let is_full = self.0.len() >= WORDS_PER_GENERATION;
        if is_full {
            self.0.clear();
        }
        is_full
    }
}

#[cfg(test)]
mod tests {
    use super::{WORDS_PER_GENERATION, WordCount};

    #[test]
    fn only_new_words_age_the_cache() {
        let mut count = WordCount::default();
        count.add(&"make it so ".repeat(100_000));
        assert!(!count.ends_generation());

        (0..WORDS_PER_GENERATION).for_each(|number| count.add(&format!("make {number}")));
        assert!(count.ends_generation());
        assert!(!count.ends_generation());
    }
}
