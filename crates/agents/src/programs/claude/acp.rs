//! What Claude Code's ACP adapter adds to the protocol.

use autopilot_protocol::action::ToolAction;
use serde_json::Value;

use super::tools;
use crate::json::text_of;
use crate::program::{CallExtensions, Dialect};
use crate::schema::{ToolCall, ToolStatus};

pub(super) struct ClaudeDialect;

impl Dialect for ClaudeDialect {
    fn recognizes(&self, call: &ToolCall) -> bool {
        call.meta["claudeCode"].is_object()
    }

    fn is_spoken_by(&self, reported: &str) -> bool {
        reported == "@agentclientprotocol/claude-agent-acp"
    }

    fn action(&self, tool: &str, input: &Value) -> ToolAction {
        tools::action(tool, input)
    }

    fn extensions(&self, call: &ToolCall) -> CallExtensions {
        let meta = &call.meta["claudeCode"];
        let error = call.raw_output.as_str().filter(|_| call.status == Some(ToolStatus::Failed));
        CallExtensions {
            tool: text_of(&meta["toolName"]),
            parent: text_of(&meta["parentToolUseId"]),
            was_denied: meta["nonExecutionKind"] == "permission-rule",
            exit_code: error.map_or_else(|| tools::success_code(&meta["toolResponse"]), tools::exit_code),
            more_output: None,
        }
    }

    fn has_partial_diffs(&self, _call: &ToolCall) -> bool {
        true
    }

    fn reports_call_start(&self) -> bool {
        false
    }
}
