//! Masks what the finders find in a text.

use std::borrow::Cow;
use std::ops::Range;

use super::colours::{self, Uncoloured};
use super::mask::MASK;
use super::pattern::Haystack;
use super::{assignments, places, private_keys, shapes};

/// Where forms overlap, a mask can change how the text beside it reads. Passes go on until nothing more is found, so
/// that masking twice is masking once, and are few, so that the time stays linear.
const MOST_PASSES: usize = 8;

/// The bytes of `text` that one pass of [`redact`] masks, in order and apart from each other.
pub fn find_secrets(text: &str) -> Vec<Range<usize>> {
    let mut secrets = run_finders(text);
    if let Some(plain) = Uncoloured::of(text) {
        secrets.extend(run_finders(&plain.text).into_iter().map(|secret| plain.original(secret)));
    }
    secrets.sort_by_key(|secret| secret.start);
    secrets.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    secrets
}

fn run_finders(text: &str) -> Vec<Range<usize>> {
    let haystack = Haystack::new(text);
    shapes::find(&haystack)
        .chain(private_keys::find(&haystack))
        .chain(places::find(&haystack))
        .chain(assignments::find(&haystack))
        .collect()
}

/// `text` with every secret that can be recognised masked. It is borrowed if there is none.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MOST_PASSES {
        let secrets = find_secrets(&text);
        if secrets.is_empty() {
            break;
        }
        text = Cow::Owned(mask(&text, secrets));
    }
    text
}

fn mask(text: &str, secrets: Vec<Range<usize>>) -> String {
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        masked.push_str(&text[copied..secret.start]);
        masked.push_str(MASK);
        copied = secret.end;
        // Or a colour that ends within the secret would run on.
        masked.extend(colours::codes(&text[secret]).map(|code| code.as_str()));
    }
    masked + &text[copied..]
}

/// Masks secrets in place.
pub fn redact_string(text: &mut String) {
    if let Cow::Owned(masked) = redact(text) {
        *text = masked;
    }
}
