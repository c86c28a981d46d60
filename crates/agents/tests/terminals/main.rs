//! The decoders of terminal sessions, on recordings of the real programs and on made-up lines.
#![expect(clippy::unwrap_used, reason = "helpers of tests may panic as tests do")]

mod claude;
mod claude_live;
mod codex;
mod gemini;
mod opencode;
mod story;
