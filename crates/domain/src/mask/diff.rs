//! Masks the two sides of a change together, so that a change of a secret still shows as one.

use std::borrow::Cow;
use std::collections::HashSet;

use autopilot_text::redact::redact;

/// Ends a new line that differs from an old one only under a mask.
pub const CHANGED: &str = " (changed)";

pub(super) fn mask_sides(old: &mut String, new: &mut String) {
    let (masked_old, masked_new) = (redact(old), redact(new));
    if matches!((&masked_old, &masked_new), (Cow::Borrowed(_), Cow::Borrowed(_))) {
        return;
    }
    // No mask covers a line break, so a text and its masked form have the same lines.
    let old_lines: Vec<_> = lines(old).zip(lines(&masked_old)).collect();
    let new_lines: Vec<_> = lines(new).zip(lines(&masked_new)).collect();
    let is_hidden = hidden_changes(&old_lines, &new_lines, masked_old == masked_new);
    let mut marked = String::with_capacity(masked_new.len());
    for (index, line) in lines(&masked_new).enumerate() {
        let (text, ending) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        marked.extend([text, if is_hidden.get(index) == Some(&true) { CHANGED } else { "" }, ending]);
    }
    *old = masked_old.into_owned();
    *new = marked;
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive('\n')
}

/// For each new line, whether masking would pass it off as an old one. A line is its text and its masked form.
fn hidden_changes(old: &[(&str, &str)], new: &[(&str, &str)], look_alike: bool) -> Vec<bool> {
    if look_alike {
        return old.iter().zip(new).map(|(old, new)| old.0 != new.0).collect();
    }
    let old_texts: HashSet<_> = old.iter().map(|(text, _)| text).collect();
    let new_texts: HashSet<_> = new.iter().map(|(text, _)| text).collect();
    let removed: HashSet<_> =
        old.iter().filter(|(text, _)| !new_texts.contains(text)).map(|(_, masked)| masked).collect();
    new.iter().map(|(text, masked)| !old_texts.contains(text) && removed.contains(masked)).collect()
}
