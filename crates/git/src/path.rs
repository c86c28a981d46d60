//! A path in a checkout. To git it is bytes, which need not be UTF-8.

use std::ffi::OsString;
use std::fmt::{self, Write as _};

use crate::error::{Result, refuse};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GitPath(Vec<u8>);

impl GitPath {
    /// For a path that git printed.
    pub(crate) fn new(bytes: &[u8]) -> Self {
        Self(bytes.strip_suffix(b"/").unwrap_or(bytes).to_vec())
    }

    /// Reads what [`fmt::Display`] writes. The path cannot lead out of the checkout.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let path = Self::from_quoted(text.as_bytes());
        let mut parts = path.0.split(|byte| *byte == b'/');
        if path.0.contains(&0) || parts.any(|part| matches!(part, b"" | b"." | b"..")) {
            return refuse(format!("{text:?} is not a path from the top of the checkout."));
        }
        Ok(path)
    }

    /// For a path that git may have put in quotes, with the escapes of C.
    pub(crate) fn from_quoted(text: &[u8]) -> Self {
        let Some(mut rest) = text.strip_prefix(b"\"").and_then(|text| text.strip_suffix(b"\"")) else {
            return Self(text.to_vec());
        };
        let mut bytes = Vec::new();
        loop {
            let (byte, length) = match *rest {
                [] => return Self(bytes),
                [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                    ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), 4)
                }
                [b'\\', letter, ..] => (unescape(letter), 2),
                [byte, ..] => (byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    }

    pub(crate) fn quoted(&self) -> String {
        let mut text = String::from('"');
        for &byte in &self.0 {
            if matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\') {
                text.push(byte.into());
            } else {
                write!(text, "\\{byte:03o}").expect("a string takes any text");
            }
        }
        text + "\""
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn is_top(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it is `folder` or lies in it.
    pub(crate) fn is_in(&self, folder: &Self) -> bool {
        let rest = self.0.strip_prefix(folder.as_bytes());
        folder.is_top() || rest.is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
    }

    /// The folders that it lies in, from the outermost.
    pub(crate) fn folders(&self) -> impl DoubleEndedIterator<Item = Self> {
        let ends = self.0.iter().enumerate().filter(|(_, byte)| **byte == b'/');
        ends.map(|(end, _)| Self(self.0[..end].to_vec()))
    }

    pub(crate) fn file_name(&self) -> &[u8] {
        self.0.rsplit(|byte| *byte == b'/').next().unwrap_or_default()
    }

    /// As an argument of a command, between `before` and `after`.
    pub(crate) fn argument(&self, before: &str, after: &str) -> OsString {
        let bytes = [before.as_bytes(), &self.0, after.as_bytes()].concat();
        #[cfg(unix)]
        return std::os::unix::ffi::OsStringExt::from_vec(bytes);
        #[cfg(not(unix))]
        return String::from_utf8_lossy(&bytes).into_owned().into();
    }

    /// A pathspec in which no character is a wildcard.
    pub(crate) fn pathspec(&self) -> OsString {
        self.argument(":(literal)", "")
    }
}

fn unescape(letter: u8) -> u8 {
    b"abtnvfr".iter().zip(7..).find(|(known, _)| **known == letter).map_or(letter, |(_, byte)| byte)
}

impl fmt::Display for GitPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match str::from_utf8(&self.0) {
            Ok(text) if !text.starts_with('"') => formatter.write_str(text),
            _ => formatter.write_str(&self.quoted()),
        }
    }
}

/// The input of a command that was given `-z`.
pub(crate) fn null_terminated<'a>(paths: impl IntoIterator<Item = &'a GitPath>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| path.0.iter().copied().chain([0])).collect()
}

/// The output of a command that was given `-z`.
pub(crate) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|byte| *byte == 0).map(|field| field.strip_suffix(&[0]).unwrap_or(field))
}

#[cfg(test)]
mod tests {
    use super::GitPath;

    #[test]
    fn any_name_comes_back_from_its_text() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let letters = b"a\"\\\n 7\xc3\xa9\xff";
            let name: Vec<_> =
                (0..random.usize(1..6)).map(|_| letters[random.usize(..letters.len())]).collect();
            let path = GitPath::new(&name);
            assert_eq!(GitPath::parse(&path.to_string()).unwrap(), path);
        }
    }

    #[test]
    fn no_path_leads_out_of_the_checkout() {
        for text in ["", "/etc/passwd", "../x", "a/../../x", "./a", "a//b", r#""\056\056/x""#] {
            assert!(GitPath::parse(text).is_err(), "{text}");
        }
    }
}
