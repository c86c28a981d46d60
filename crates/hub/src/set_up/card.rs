//! A set-up as a call in the thread.

use autopilot_connector::repository_file;
use autopilot_protocol::action::{Argument, ToolAction, ToolKind, names};
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::{Approval, Choice};
use autopilot_protocol::arguments::DESCRIPTION;
use autopilot_protocol::op::{CallReport, CallState, LogLevel, LogLine};
use autopilot_text::plain::plain;
use autopilot_text::redact::redact;
use serde_json::{Value, json};

use super::file::SetUpFile;

const COMMAND: &str = "command";
/// The most bytes of output that are shown as they come. Of the rest, only the end is kept.
const LOG_LIMIT: usize = 512 * 1024;
const TAIL_BYTES: usize = 16 * 1024;
/// How many of the last lines go into the message about a failure.
const QUOTED_LINES: usize = 6;
const REMARK: &str = "An agent or a stranger can write this file. If you accept it, this exact text runs without \
                      asking in each new worktree of this repository. If you skip it, the task starts without it.";

pub(super) struct Failure {
    /// A sentence.
    pub cause: String,
    pub exit_code: Option<i32>,
}

impl Failure {
    pub(super) fn new(cause: String) -> Self {
        Self { cause, exit_code: None }
    }
}

pub(super) struct Card {
    /// Of both the call and its request.
    id: String,
    output_bytes: usize,
    /// Masked.
    tail: String,
}

impl Card {
    pub(super) fn new(instance: &str) -> Self {
        Self { id: format!("{instance}-set-up"), output_bytes: 0, tail: String::new() }
    }

    pub(super) fn id(&self) -> &str {
        &self.id
    }

    /// The request shows the whole file, since that is what the user accepts.
    pub(super) fn ask(&self, file: &SetUpFile, folder: &str) -> AgentUpdate {
        let mut input = input(file);
        input[repository_file::NAME] = file.text.as_str().into();
        let approval = Approval {
            id: self.id.clone(),
            action: Some(action(&input)),
            input,
            folder: Some(folder.to_owned()),
            choices: vec![Choice::allow(), Choice::deny()],
            is_lasting: true,
            remark: Some(REMARK.to_owned()),
            ..Approval::default()
        };
        self.update(
            CallState::AwaitingApproval,
            CallReport { approval: Some(Box::new(approval)), ..named(file) },
        )
    }

    pub(super) fn withdraw(&self, reason: &str) -> AgentUpdate {
        AgentUpdate::Withdraw { approval: self.id.clone(), reason: reason.to_owned() }
    }

    pub(super) fn begin(&self, file: &SetUpFile) -> AgentUpdate {
        self.update(CallState::Running, named(file))
    }

    pub(super) fn log(&mut self, text: &str) -> Option<AgentUpdate> {
        let text = redact(text);
        self.output_bytes += text.len();
        self.tail.push_str(&text);
        self.tail.drain(..self.tail.ceil_char_boundary(self.tail.len().saturating_sub(TAIL_BYTES)));
        let line = LogLine { message: text.trim_end_matches('\n').to_owned(), level: LogLevel::Info };
        let report = CallReport { log: Some(line), ..CallReport::default() };
        (self.output_bytes <= LOG_LIMIT).then(|| self.update(CallState::Running, report))
    }

    pub(super) fn finish(&self, failure: Option<&Failure>) -> AgentUpdate {
        let report = CallReport {
            result: (self.output_bytes > LOG_LIMIT)
                .then(|| format!("[Only the end is kept.]\n{}", self.tail).into()),
            error: failure.map(|failure| failure.cause.clone()),
            exit_code: failure.and_then(|failure| failure.exit_code),
            ..CallReport::default()
        };
        self.update(if failure.is_some() { CallState::Failed } else { CallState::Completed }, report)
    }

    pub(super) fn cancel(&self) -> AgentUpdate {
        let report = CallReport { error: Some("You stopped it.".to_owned()), ..CallReport::default() };
        self.update(CallState::Cancelled, report)
    }

    /// To follow a sentence. It is empty if nothing was printed.
    pub(super) fn last_output(&self) -> String {
        let tail = plain(&self.tail);
        let lines: Vec<_> = tail.lines().filter(|line| !line.trim().is_empty()).collect();
        match &lines[lines.len().saturating_sub(QUOTED_LINES)..] {
            [] => String::new(),
            last => format!(" Its last output:\n{}", last.join("\n")),
        }
    }

    fn update(&self, state: CallState, report: CallReport) -> AgentUpdate {
        AgentUpdate::call(&self.id, &self.id, state, report)
    }
}

fn named(file: &SetUpFile) -> CallReport {
    let input = input(file);
    CallReport {
        name: Some(names::SET_UP.to_owned()),
        action: Some(action(&input)),
        input: Some(input),
        ..CallReport::default()
    }
}

fn input(file: &SetUpFile) -> Value {
    let mut input = json!({DESCRIPTION: format!("Set up the worktree as {} says", repository_file::NAME)});
    if let Some(script) = &file.script {
        input[COMMAND] = script.as_str().into();
    }
    if !file.copy.is_empty() {
        input["copy"] = file.copy.join(", ").into();
    }
    input
}

fn action(input: &Value) -> ToolAction {
    let command = Argument::first(input, &[COMMAND]);
    ToolAction {
        kind: if command.is_some() { ToolKind::Run } else { ToolKind::Other },
        subject: Argument::first(input, &[COMMAND, DESCRIPTION]),
        command,
        harmless: Argument::all(input, &[DESCRIPTION]),
        ..ToolAction::default()
    }
}
