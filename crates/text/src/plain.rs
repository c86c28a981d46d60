//! Makes outside text safe to show or print.

mod style;

use std::borrow::Cow;
use std::ops::Range;

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};

use crate::cut;
pub use style::{Style, Tint};

/// `text` without escape sequences or control characters, other than line breaks and tabs.
/// A carriage return overwrites its line, as on a terminal.
pub fn plain(text: &str) -> Cow<'_, str> {
    styled(text).0
}

/// The [`plain`] text, and its stretches that had a colour, in order.
pub fn styled(text: &str) -> (Cow<'_, str>, Vec<(Range<usize>, Style)>) {
    if !has_controls(text) {
        return (Cow::Borrowed(text), Vec::new());
    }
    let mut screen = Screen::default();
    let mut parser = Parser::<DefaultCharAccumulator>::new();
    text.bytes().for_each(|byte| parser.advance(&mut screen, byte));
    (Cow::Owned(screen.text), screen.styles)
}

/// `json` with the control characters escaped that JSON allows bare, which keeps its meaning.
pub fn plain_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '\u{7f}'..='\u{9f}' => escaped += &format!("\\u{:04x}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped
}

fn has_controls(text: &str) -> bool {
    // Whole chunks of bytes with no early exit, which compiles to vector instructions. 0xC2 starts U+0080 to U+00BF.
    let is_suspect = |byte: u8| byte < 0x20 && byte != b'\n' && byte != b'\t' || byte == 0x7F || byte == 0xC2;
    text.as_bytes().chunks(64).any(|chunk| chunk.iter().fold(false, |found, byte| found | is_suspect(*byte)))
        && text.contains(|character: char| character.is_control() && !matches!(character, '\n' | '\t'))
}

/// The start of `text`, at most `limit` code points long, and cut where [`cut`] allows.
pub fn first_characters(text: &str, limit: usize) -> &str {
    if text.len() <= limit {
        return text;
    }
    text.char_indices().nth(limit).map_or(text, |(end, _)| &text[..cut::floor(text, end)])
}

#[derive(Default)]
struct Screen {
    text: String,
    line_start: usize,
    has_returned: bool,
    style: Style,
    styles: Vec<(Range<usize>, Style)>,
}

impl Perform for Screen {
    fn print(&mut self, character: char) {
        if std::mem::take(&mut self.has_returned) {
            self.text.truncate(self.line_start);
            // No stretch runs over a line break.
            self.styles.truncate(self.styles.partition_point(|(bytes, _)| bytes.start < self.line_start));
        }
        if !character.is_control() || character == '\t' {
            let start = self.text.len();
            self.text.push(character);
            match self.styles.last_mut() {
                Some((bytes, style)) if bytes.end == start && *style == self.style => {
                    bytes.end = self.text.len()
                }
                _ if self.style != Style::default() => self.styles.push((start..self.text.len(), self.style)),
                _ => {}
            }
        }
    }

    fn csi_dispatch(&mut self, parameters: &Params, intermediates: &[u8], _: bool, action: u8) {
        match action {
            b'm' if intermediates.is_empty() => self.style.apply(parameters),
            // A move to the first column, which is how many progress lines return.
            b'G' if parameters.iter().flatten().all(|column| *column <= 1) => self.has_returned = true,
            _ => {}
        }
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\t' => self.print('\t'),
            b'\r' => self.has_returned = true,
            b'\n' => {
                self.text.push('\n');
                (self.line_start, self.has_returned) = (self.text.len(), false);
            }
            _ => {}
        }
    }
}

/// The start of `text`, with an ellipsis if it has more than `limit` characters.
pub fn abridged(text: &str, limit: usize) -> String {
    let start = first_characters(text, limit);
    if start.len() < text.len() { format!("{}…", start.trim_end()) } else { text.to_owned() }
}

/// A fence that nothing in `text` can close: more backticks than it has in a row, and `least` or more.
pub fn backticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|letter| letter != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

#[cfg(test)]
mod tests {
    use proptest::proptest;

    use super::{Style, Tint, plain, plain_json, styled};

    #[test]
    fn json_keeps_its_meaning_with_no_bare_control() {
        assert_eq!(plain_json("[\"a\u{7f}\u{9b}é\"]"), r#"["a\u007f\u009bé"]"#);
    }

    #[test]
    fn colours_go_and_progress_lines_end_as_their_last_state() {
        assert_eq!(plain("\x1b[38;2;0;200;0mok\x1b[0m\n10%\r55%\rdone\r\n"), "ok\ndone\n");
        assert_eq!(plain("\x1b]0;title\x07晴れ"), "晴れ");
    }

    #[test]
    fn every_way_of_naming_a_colour_is_understood() {
        let color = |code: &str| styled(&format!("\x1b[31mold\r\x1b[0;{code}mok\x1b[m.")).1;
        let only = |tint| vec![(0..2, Style { color: Some(tint), ..Style::default() })];
        for code in ["38;2;0;215;0", "38:2::0:215:0", "38:2:0:215:0", "38;5;40", "1;58;5;1;38:5:40"] {
            assert_eq!(color(code), only(Tint::Exact([0, 215, 0])), "{code}");
        }
        for code in ["32", "92", "38;5;10"] {
            assert_eq!(color(code), only(Tint::Named(2)), "{code}");
        }
    }

    proptest! {
        #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn nothing_that_drives_a_terminal_is_left(text in "[\\x00-\\x{a0}晴]{0,40}") {
            assert!(plain(&text).chars().all(|character| !character.is_control() || matches!(character, '\n' | '\t')));
        }
    }
}
