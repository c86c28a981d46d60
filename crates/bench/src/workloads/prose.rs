//! Seeded English-like text: words of this project's manual and comments, as often as those use them,
//! in a random order.

use std::sync::LazyLock;

/// Each line of the file is a count, and the words that have it. None has markup, so
/// both sides draw the same characters.
static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let lines = include_str!("words.txt").lines().filter_map(|line| line.split_once(' '));
    let repeated =
        lines.flat_map(|(count, words)| std::iter::repeat_n(words, count.parse().expect("a count")));
    repeated.flat_map(|words| words.split(' ')).collect()
});

pub(crate) struct Prose(fastrand::Rng);

impl Prose {
    pub(crate) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// A word and the space before it.
    pub(crate) fn token(&mut self) -> String {
        format!(" {}", WORDS[self.0.usize(..WORDS.len())])
    }

    pub(crate) fn paragraph(&mut self, bytes: usize) -> String {
        let mut text = String::with_capacity(bytes + 16);
        while text.len() < bytes {
            if !text.is_empty() {
                text.push(' ');
            }
            text.push_str(WORDS[self.0.usize(..WORDS.len())]);
        }
        // As it is when it comes out of JSON, with no room to spare.
        text.as_str().to_owned()
    }
}
