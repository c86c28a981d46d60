//! Printing. Other people's text passes through here, so it can never drive the terminal.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write as _};

use anyhow::{Context, Result};
use autopilot_text::plain::{plain, plain_json};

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

/// Prints a result as JSON.
pub(crate) fn json(json: impl Display) -> Result<()> {
    line(&plain_json(&json.to_string()))
}

/// Writes bytes as they are into a file or a pipe. A terminal gets them as text.
pub(crate) fn exact(bytes: &[u8]) -> Result<()> {
    if io::stdout().is_terminal() {
        write(plain(&String::from_utf8_lossy(bytes)).as_bytes())
    } else {
        write(bytes)
    }
}

/// Prints a message for the person at the terminal.
pub(crate) fn note(message: impl Display) {
    // If standard error is gone, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{}", plain(&message.to_string()));
}

fn line(line: &str) -> Result<()> {
    write(format!("{line}\n").as_bytes())
}

fn write(bytes: &[u8]) -> Result<()> {
    let mut output = io::stdout().lock();
    match output.write_all(bytes).and_then(|()| output.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(OutputClosed.into()),
        written => written.context("cannot write the output"),
    }
}
