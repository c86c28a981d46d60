//! Printing. Other people's text passes through here, so it can never drive the terminal.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write as _};

use anyhow::{Context, Result};
use autopilot_text::plain::plain;

/// Standard output was closed by its reader.
#[derive(Debug)]
pub(crate) struct OutputClosed;

impl Display for OutputClosed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the output was closed")
    }
}

impl std::error::Error for OutputClosed {}

/// Prints a result as text.
pub(crate) fn text(text: impl Display) -> Result<()> {
    line(&plain(&text.to_string()))
}

/// Prints JSON. It escapes the control characters that JSON allows bare, which keeps its meaning.
pub(crate) fn json(json: impl Display) -> Result<()> {
    let mut escaped = String::new();
    for character in json.to_string().chars() {
        match character {
            '\u{7f}'..='\u{9f}' => write!(escaped, "\\u{:04x}", u32::from(character))?,
            _ => escaped.push(character),
        }
    }
    line(&escaped)
}

/// Prints a message for the person at the terminal.
pub(crate) fn note(message: impl Display) {
    // If standard error is gone, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{}", plain(&message.to_string()));
}

fn line(line: &str) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(OutputClosed.into()),
        written => written.context("cannot write the output"),
    }
}
