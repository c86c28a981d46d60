//! The tags that Claude Code puts into prompts and results, for the model alone.

use autopilot_protocol::items;
use serde_json::Value;

use super::tools::{block_text, content_text};

const REMINDER: &str = "system-reminder";
/// What it adds to a prompt: from the editor, from hooks, and of its own.
const CONTEXT: [&str; 7] = [
    REMINDER,
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "user-prompt-submit-hook",
    "session-start-hook",
    "local-command-caveat",
];

/// A prompt without what was added to it.
pub(super) fn typed(content: &Value) -> String {
    without(content, &CONTEXT)
}

/// A result without the reminders that were added to it. `details` is the tool's own account of it.
pub(super) fn printed(content: &Value, details: &Value) -> String {
    // A command or a file that itself has the tag may be trying to steer the model, which the user should see.
    let own = [&details["stdout"], &details["stderr"], &details["file"]["content"]];
    if own.into_iter().filter_map(Value::as_str).any(|text| text.contains(REMINDER)) {
        return content_text(content);
    }
    without(content, &[REMINDER])
}

fn without(content: &Value, tags: &[&str]) -> String {
    if let Some(text) = content.as_str() {
        return trim_elements(text, tags).to_owned();
    }
    let blocks: Vec<_> = items(content).filter_map(block_text).collect();
    let kept = blocks.iter().map(|text| trim_elements(text, tags)).filter(|text| !text.is_empty());
    kept.collect::<Vec<_>>().join("\n")
}

/// Only the ends are trimmed, since a tag in the middle of a text is one that somebody wrote about.
fn trim_elements<'a>(mut text: &'a str, tags: &[&str]) -> &'a str {
    while let Some(rest) =
        tags.iter().find_map(|tag| after_first(text, tag).or_else(|| before_last(text, tag)))
    {
        text = rest;
    }
    text
}

fn after_first<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let inside = text.trim_start().strip_prefix('<')?.strip_prefix(tag)?.strip_prefix('>')?;
    let (_, rest) = inside.split_once(&format!("</{tag}>"))?;
    Some(rest.strip_prefix(' ').unwrap_or(rest).trim_start_matches('\n'))
}

fn before_last<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let inside = text.trim_end().strip_suffix('>')?.strip_suffix(tag)?.strip_suffix("</")?;
    let (rest, _) = inside.rsplit_once(&format!("\n<{tag}>"))?;
    Some(rest.trim_end_matches('\n'))
}
