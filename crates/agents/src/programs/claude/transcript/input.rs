//! Tells apart the many things that Claude Code writes in the user's name.

use autopilot_protocol::items;
use autopilot_text::plain::plain;
use serde_json::Value;

use super::super::markup;
use super::super::tools::{TASK_NOTIFICATION, tagged};

const INTERRUPTED: &str = "[Request interrupted by user";
/// What it writes in place of an empty text.
pub(super) const NO_CONTENT: &str = "(no content)";
/// What starts a message from a task or from another agent.
const RELAYED: [&str; 3] = ["<bash-notification>", "<agent-notification>", "<teammate-message"];
/// What it puts before and after a message that came by its inbox.
const INBOX_HEADER: &str = "Another Claude session sent a message:\n";
const INBOX_FOOTER: &str = "\n\nThis came from another Claude session";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Input {
    Prompt(String),
    /// A slash command or a note for its memory, as it was typed. The model may never answer it.
    Command(String),
    /// A command for the shell, with its `!`.
    Shell(String),
    ShellOutput(String),
    /// Words of the program's own.
    Remark(String),
    /// A task in the background has ended.
    TaskEnd {
        call: String,
        message: String,
    },
    Interruption,
}

impl Input {
    /// What `content` is, unless it is for the model alone. `about` is the line or the attachment that holds it.
    pub(super) fn read(content: &Value, about: &Value) -> Option<Self> {
        let mut texts = items(content).map(|block| &block["text"]).chain([content]).filter_map(Value::as_str);
        if texts.any(|text| text.starts_with(INTERRUPTED)) {
            return Some(Self::Interruption);
        }
        if items(content).any(|block| block["type"] == "tool_result") {
            return None;
        }
        let text = markup::typed(content);
        let origin = about["origin"]["kind"].as_str();
        if origin == Some("peer") || text.starts_with(INBOX_HEADER) {
            return Some(Self::Prompt(inbox_message(&text).to_owned()));
        }
        if text.starts_with(TASK_NOTIFICATION) {
            let message = tagged(&text, "result").or(tagged(&text, "summary")).unwrap_or_default().to_owned();
            return Some(match tagged(&text, "tool-use-id") {
                Some(call) => Self::TaskEnd { call: call.to_owned(), message },
                None => Self::Remark(message),
            });
        }
        if about["isMeta"] == true || about["isCompactSummary"] == true || text.trim().is_empty() {
            return None;
        }
        if origin.is_some_and(|kind| kind != "human") || RELAYED.iter().any(|start| text.starts_with(start)) {
            return Some(Self::Remark(text));
        }
        Some(Self::of_command(&text).unwrap_or(Self::Prompt(text)))
    }

    /// A command or its output, each of which has tags of its own.
    fn of_command(text: &str) -> Option<Self> {
        let (tag, _) = text.strip_prefix('<')?.split_once('>')?;
        match tag {
            "command-name" | "command-message" => {
                let Some(name) = tagged(text, "command-name") else {
                    return Some(Self::Remark(tagged(text, tag)?.to_owned()));
                };
                let arguments = tagged(text, "command-args").unwrap_or_default();
                let typed = format!("/{} {arguments}", name.trim_start_matches('/'));
                Some(Self::Command(typed.trim().to_owned()))
            }
            "user-memory-input" => Some(Self::Command(format!("#{}", tagged(text, tag)?))),
            "bash-input" => Some(Self::Shell(format!("!{}", tagged(text, tag)?))),
            "bash-stdout" | "bash-stderr" => Some(Self::ShellOutput(output(text, "bash"))),
            "local-command-stdout" | "local-command-stderr" => {
                Some(Self::Remark(output(text, "local-command")))
            }
            _ => None,
        }
    }
}

/// Both streams of a command, whose tags start with `kind`.
fn output(text: &str, kind: &str) -> String {
    let streams = ["stdout", "stderr"].map(|stream| tagged(text, &format!("{kind}-{stream}")));
    let printed = streams.into_iter().flatten().map(str::trim_end);
    let printed: Vec<_> = printed.filter(|text| !text.is_empty() && *text != NO_CONTENT).collect();
    plain(&printed.join("\n")).to_string()
}

fn inbox_message(wrapped: &str) -> &str {
    let text = wrapped.strip_prefix(INBOX_HEADER).unwrap_or(wrapped);
    text.rsplit_once(INBOX_FOOTER).map_or(text, |(message, _)| message)
}
