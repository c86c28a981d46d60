//! What of a message's end is too early to show.

/// The length of `source` without a last line that is only the start of some markup, and without the
/// header of a table whose rule has yet to arrive.
pub(super) fn shown_length(source: &str) -> usize {
    let line_start = |end: usize| source[..end].rfind('\n').map_or(0, |newline| newline + 1);
    let is_row = |line: &str| line.trim_start_matches([' ', '>']).starts_with('|');
    let last = line_start(source.len());
    let line = &source[last..];
    let is_markup = line
        .replace("[x", "[")
        .chars()
        .all(|letter| " \t\r`~#>*+-=_|:.[]".contains(letter) || letter.is_ascii_digit());
    let is_fence = line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
    let is_alert = line.trim_start_matches([' ', '>']).starts_with("[!");
    let end = if is_alert || is_markup || is_fence || is_row(line) { last } else { return source.len() };
    let Some(previous) = end.checked_sub(1).map(line_start) else { return end };
    let follows_row = previous.checked_sub(1).is_some_and(|before| is_row(&source[line_start(before)..]));
    if is_row(&source[previous..end]) && !follows_row { previous } else { end }
}
