//! Makes outside text safe to show or print.

use std::borrow::Cow;

use anstyle_parse::{DefaultCharAccumulator, Parser, Perform};

/// `text` without escape sequences or control characters, other than line breaks and tabs.
/// A carriage return overwrites its line, as on a terminal.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(|character: char| character.is_control() && !matches!(character, '\n' | '\t')) {
        return Cow::Borrowed(text);
    }
    let mut screen = Screen::default();
    let mut parser = Parser::<DefaultCharAccumulator>::new();
    text.bytes().for_each(|byte| parser.advance(&mut screen, byte));
    Cow::Owned(screen.text)
}

/// The start of `text`, at most `limit` characters long.
pub fn first_characters(text: &str, limit: usize) -> &str {
    text.char_indices().nth(limit).map_or(text, |(end, _)| &text[..end])
}

#[derive(Default)]
struct Screen {
    text: String,
    line_start: usize,
    has_returned: bool,
}

impl Perform for Screen {
    fn print(&mut self, character: char) {
        if std::mem::take(&mut self.has_returned) {
            self.text.truncate(self.line_start);
        }
        if !character.is_control() || character == '\t' {
            self.text.push(character);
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

#[cfg(test)]
mod tests {
    use proptest::proptest;

    use super::plain;

    #[test]
    fn colours_go_and_progress_lines_end_as_their_last_state() {
        assert_eq!(plain("\x1b[38;2;0;200;0mok\x1b[0m\n10%\r55%\rdone\r\n"), "ok\ndone\n");
        assert_eq!(plain("\x1b]0;title\x07晴れ"), "晴れ");
    }

    proptest! {
        #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn nothing_that_drives_a_terminal_is_left(text in "[\\x00-\\x{a0}晴]{0,40}") {
            assert!(plain(&text).chars().all(|character| !character.is_control() || matches!(character, '\n' | '\t')));
        }
    }
}
