//! Keeps the cache of shaped words to a fixed size, which that cache cannot measure by itself.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

/// A shaped word weighs up to a kilobyte. Prose repeats its words, but numbers and ids never do.
const WORDS_PER_GENERATION: usize = 2_048;
/// A longer run with no space, such as a hash, counts as several words.
const WORD_BYTES: usize = 12;

/// The distinct words that were shaped since the cache last aged.
#[derive(Default)]
pub(super) struct WordCount {
    seen: FxHashSet<u64>,
    weight: usize,
}

impl WordCount {
    pub(super) fn add(&mut self, text: &str) {
        for word in text.split_ascii_whitespace() {
            if self.seen.insert(FxBuildHasher.hash_one(word)) {
                self.weight += word.len().div_ceil(WORD_BYTES);
            }
        }
    }

    /// Says whether the cache is to age now, and if so starts counting again.
    pub(super) fn ends_generation(&mut self) -> bool {
        let is_full = self.weight >= WORDS_PER_GENERATION;
        if is_full {
            self.seen.clear();
            self.weight = 0;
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

    #[test]
    fn each_length_of_a_long_run_that_streams_in_counts_whole() {
        let mut count = WordCount::default();
        (1_900..1_920).for_each(|length| count.add(&"f".repeat(length)));
        assert!(count.ends_generation());
    }
}
