//! Seeded English-like text: the manual's own words, as often as it uses them, in a random order.

use std::sync::LazyLock;

const MANUAL: [&str; 5] = [
    include_str!("../../../../docs/agents.md"),
    include_str!("../../../../docs/architecture.md"),
    include_str!("../../../../docs/backends.md"),
    include_str!("../../../../docs/data.md"),
    include_str!("../../../../docs/usage.md"),
];

/// None has markup, so both sides draw the same characters.
static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let is_plain = |word: &&str| {
        let letters = word.trim_end_matches([',', '.']);
        !letters.is_empty() && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
    };
    MANUAL.iter().flat_map(|page| page.split_whitespace()).filter(is_plain).collect()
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
            text.extend([if text.is_empty() { "" } else { " " }, WORDS[self.0.usize(..WORDS.len())]]);
        }
        text
    }
}
