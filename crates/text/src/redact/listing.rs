//! Reads the line around a place in a text, which may be a diff, a numbered listing or grep's output.

/// How far a line is read, which keeps the time linear on text with no line breaks.
const NEARBY: usize = 256;

/// The line up to byte `at`, or the end of that.
pub(super) fn line_before(text: &str, at: usize) -> &str {
    let nearby = &text[text.floor_char_boundary(at.saturating_sub(NEARBY))..at];
    nearby.rsplit('\n').next().unwrap_or(nearby)
}

/// The first line of `text`, or the start of that.
pub(super) fn first_line(text: &str) -> &str {
    let nearby = &text[..text.floor_char_boundary(NEARBY)];
    nearby.split('\n').next().unwrap_or(nearby)
}

/// `text` from the end of its first line's margin.
pub(super) fn after_margin(text: &str) -> &str {
    let line = first_line(text);
    &text[line.len() - without_margin(line).len()..]
}

/// `line` without what a listing puts before it: a diff's sign, a line's number, or grep's file and number.
pub(super) fn without_margin(line: &str) -> &str {
    let ends_number = |at: usize| line[..at].ends_with(|letter: char| letter.is_ascii_digit());
    match line.match_indices([':', '\t', '→', '-']).find(|&(at, _)| ends_number(at)) {
        Some((at, separator)) if !line[..at].trim_start().contains(' ') => &line[at + separator.len()..],
        _ => line.strip_prefix(['+', '-']).unwrap_or(line),
    }
}
