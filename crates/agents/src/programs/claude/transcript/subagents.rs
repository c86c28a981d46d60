//! Who wrote a line. Before version 2, subagents wrote into the session's own file, between each other's lines, and
//! nothing names the call that started one.

use std::collections::HashMap;

use serde_json::Value;

use super::super::markup;
use crate::json::str_field;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Writer {
    /// The agent whose file it is.
    Owner,
    Subagent {
        /// The id of the call that started it, if a call did.
        parent: Option<String>,
    },
}

#[derive(Debug)]
struct Delegation {
    call: String,
    prompt: String,
    has_begun: bool,
}

#[derive(Debug, Default)]
pub(super) struct Subagents {
    /// The calls that have yet to return, oldest first.
    open: Vec<Delegation>,
    /// The parent call of each subagent's line, by the line's id.
    parents: HashMap<String, String>,
    has_main_thread: bool,
}

impl Subagents {
    pub(super) fn on_delegation(&mut self, call: &str, input: &Value) {
        let prompt = str_field(input, "prompt").to_owned();
        self.open.push(Delegation { call: call.to_owned(), prompt, has_begun: false });
    }

    pub(super) fn on_result(&mut self, call: &str) {
        self.open.retain(|delegation| delegation.call != call);
    }

    pub(super) fn writer(&mut self, line: &Value) -> Writer {
        if line["isSidechain"] != true {
            self.has_main_thread |= line["message"].is_object();
            return Writer::Owner;
        }
        // It is a subagent's own file.
        if !self.has_main_thread && line["agentId"].is_string() {
            return Writer::Owner;
        }
        let parent = match line["parentUuid"].as_str().and_then(|parent| self.parents.get(parent)) {
            Some(call) => Some(call.clone()),
            None => self.claim(&markup::typed(&line["message"]["content"])),
        };
        self.parents.extend(line["uuid"].as_str().map(str::to_owned).zip(parent.clone()));
        Writer::Subagent { parent }
    }

    /// A subagent's first line is its call's prompt. After a damaged line, only a lone call is certain.
    fn claim(&mut self, prompt: &str) -> Option<String> {
        let by_prompt =
            self.open.iter().position(|call| !call.has_begun && call.prompt.trim() == prompt.trim());
        let index = by_prompt.or((self.open.len() == 1).then_some(0))?;
        self.open[index].has_begun = true;
        Some(self.open[index].call.clone())
    }
}
