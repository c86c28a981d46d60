//! Lines of JSON as programs written in JavaScript really print them.
//!
//! Such a program cuts a string between UTF-16 units, so one line may end a string with the first half of an
//! emoji and the next begin with the second. Neither line is valid JSON to a reader whose strings are Unicode.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use serde_json::Value;

use crate::unicode;

const FIRST_HALVES: RangeInclusive<u16> = 0xd800..=0xdbff;
const SECOND_HALVES: RangeInclusive<u16> = 0xdc00..=0xdfff;
const ESCAPE_LENGTH: usize = r"\u0000".len();

/// Mends the lines of one stream, in their order.
#[derive(Debug, Default)]
pub struct SurrogateMender {
    /// The first half that ended a string, until its second comes.
    held: Option<u16>,
    /// Whether no line follows, so that nothing is worth holding.
    is_last_line: bool,
}

/// Cuts a file into lines as its pieces come, however it is encoded and its lines end.
#[derive(Debug, Default)]
pub struct Splitter {
    decoder: unicode::Decoder,
    /// The line that the last piece ended in.
    unfinished: String,
}

impl Splitter {
    /// Gives `visit` each line that `bytes` complete.
    pub fn feed<E>(
        &mut self,
        bytes: &[u8],
        is_last: bool,
        mut visit: impl FnMut(&str) -> Result<(), E>,
    ) -> Result<(), E> {
        let text = &mut self.unfinished;
        let searched = text.len();
        self.decoder.decode(bytes, is_last, text);
        // A last carriage return waits, as it may be half of a line's end.
        let new = &text[searched..];
        let whole = if is_last {
            text.len()
        } else {
            new.strip_suffix('\r').unwrap_or(new).rfind(['\n', '\r']).map_or(0, |end| searched + end + 1)
        };
        for line in text[..whole].lines() {
            line.strip_suffix('\r').unwrap_or(line).split('\r').try_for_each(&mut visit)?;
        }
        text.drain(..whole);
        Ok(())
    }

    /// Drops the start of a line that is past `limit` bytes already, and says whether it did. What is left of that
    /// line does not parse, and so counts as one that is torn.
    pub fn drop_overlong(&mut self, limit: usize) -> bool {
        let is_overlong = self.unfinished.len() > limit;
        if is_overlong {
            self.unfinished = char::REPLACEMENT_CHARACTER.to_string();
        }
        is_overlong
    }
}

/// One line of a file, with U+FFFD for each half of a character.
pub fn parse(line: &str) -> serde_json::Result<Value> {
    // A power cut leaves zeros in place of the last write, and the next line is appended to them.
    let line = line.trim_start_matches(['\0', '\u{feff}']);
    serde_json::from_str(line).or_else(|_| serde_json::from_str(&mend_alone(line)))
}

/// `line` with U+FFFD for each half of a character, where no later line completes one.
pub fn mend_alone(line: &str) -> Cow<'_, str> {
    if line.contains(r"\ud") || line.contains(r"\uD") {
        Cow::Owned(SurrogateMender { held: None, is_last_line: true }.mend(line))
    } else {
        Cow::Borrowed(line)
    }
}

impl SurrogateMender {
    /// `line` with each character whole. One that was cut goes with its second half, and any other half becomes
    /// U+FFFD. Only a line that does not parse needs this.
    pub fn mend(&mut self, line: &str) -> String {
        let mut mended = String::with_capacity(line.len());
        let mut rest = line;
        while let Some((before, after)) = rest.find('\\').map(|at| rest.split_at(at)) {
            mended.push_str(before);
            let Some(half) = half_at(after) else {
                // Both characters of any other escape are passed, as the second may be a backslash.
                let (escape, tail) = after.split_at(after.ceil_char_boundary(2));
                mended.push_str(escape);
                rest = tail;
                continue;
            };
            rest = &after[ESCAPE_LENGTH..];
            let mut units = vec![half];
            if SECOND_HALVES.contains(&half) {
                units.splice(..0, self.held.take());
            } else if let Some(second) = half_at(rest).filter(|second| SECOND_HALVES.contains(second)) {
                units.push(second);
                rest = &rest[ESCAPE_LENGTH..];
            } else if rest.starts_with('"') && !self.is_last_line {
                self.held = units.pop();
            }
            mended.push_str(&String::from_utf16_lossy(&units));
        }
        mended + rest
    }
}

/// The half of a character whose escape starts `text`.
fn half_at(text: &str) -> Option<u16> {
    let unit = u16::from_str_radix(text.strip_prefix(r"\u")?.get(..4)?, 16).ok()?;
    (FIRST_HALVES.contains(&unit) || SECOND_HALVES.contains(&unit)).then_some(unit)
}

#[cfg(test)]
mod tests {
    use super::SurrogateMender;

    #[test]
    fn a_text_is_whole_wherever_its_lines_cut_it() {
        let text = "a🎉🎉\\ud83d é👍";
        let units: Vec<u16> = text.encode_utf16().collect();
        for size in 1..=units.len() {
            let mut mender = SurrogateMender::default();
            let mut read = String::new();
            for piece in units.chunks(size) {
                let escaped: String = piece.iter().map(|unit| format!(r"\u{unit:04x}")).collect();
                read += &serde_json::from_str::<String>(&mender.mend(&format!(r#""{escaped}""#))).unwrap();
            }
            assert_eq!(read, text, "in pieces of {size}");
        }
    }

    #[test]
    fn a_half_with_no_other_is_replaced_and_an_escaped_backslash_is_left_alone() {
        let mut mender = SurrogateMender::default();
        assert_eq!(mender.mend(r#""\ud83d x \udf89 \\ud83d \"#), "\"\u{fffd} x \u{fffd} \\\\ud83d \\");
    }
}
