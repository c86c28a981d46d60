//! What an agent asks of a person, and what came of it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Timestamp;
use crate::action::{Invocation, ToolAction};
use crate::call::{CallState, Diff};
use crate::rule::Rule;

/// A request for permission, or a question. It holds all that its card shows, so no later report
/// about the call can change what the user is answering for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Approval {
    /// Unique in its room.
    pub id: String,
    /// Whether it holds secrets or text of files that the stored record lacks. Such a copy is for an operator's
    /// eyes while the request waits, and must not be kept.
    #[serde(rename = "unmasked", skip_serializing_if = "std::ops::Not::not")]
    pub is_unmasked: bool,
    /// The tool's whole arguments.
    pub input: Value,
    /// What `input` does, where the agent's module has said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<ToolAction>,
    /// The changes to files, if it makes any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diffs: Vec<Diff>,
    /// The changes as the agent gave them, if `diffs` holds text that was read from the files. Masking puts
    /// them back, since a file that the agent never printed must not reach the log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_diffs: Option<Vec<Diff>>,
    /// A sentence for each part of its effect that cannot be shown, with the cause.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub omissions: Vec<String>,
    /// Where the agent works.
    pub folder: Option<String>,
    pub choices: Vec<Choice>,
    /// What to fill in before allowing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Question>,
    /// Whether allowing it holds for later requests of the same text too, as with a repository's set-up.
    #[serde(rename = "lasting", skip_serializing_if = "std::ops::Not::not")]
    pub is_lasting: bool,
    /// Something to know about the choices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
    /// The narrowest rules that would allow it, if any would. Only the hub says this.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    /// Why no rule would, as a sentence. Only the hub says this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_no_rule: Option<String>,
}

impl Approval {
    /// What would run. The name of the `tool` counts only if the request has no action.
    pub fn invocation(&self, tool: &str) -> Invocation<'_> {
        Invocation::new(tool, self.action.as_ref(), &self.input)
    }

    /// Whether it asks to approve a plan, which the arguments tell whatever the tool's name.
    pub fn is_plan(&self) -> bool {
        self.invocation("").is_plan()
    }
}

/// One answer on offer.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Choice {
    /// What a [`Verdict`] calls it.
    pub id: String,
    pub kind: ChoiceKind,
    /// The agent's words for it, which say what "always" grants.
    pub label: String,
}

impl Choice {
    pub fn allow() -> Self {
        Self { id: "allow".to_owned(), kind: ChoiceKind::AllowOnce, label: "Allow".to_owned() }
    }

    pub fn deny() -> Self {
        Self { id: "deny".to_owned(), kind: ChoiceKind::Deny, label: "Deny".to_owned() }
    }
}

/// What a choice does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChoiceKind {
    /// Lets this call run.
    AllowOnce,
    /// Lets this call run, and others like it.
    AllowAlways,
    Deny,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Question {
    /// What a [`Verdict`] calls it.
    pub id: String,
    pub text: String,
    pub options: Vec<QuestionOption>,
    pub allows_several: bool,
    /// Whether the user may write their own.
    pub allows_text: bool,
    /// Whether the agent said that it may be left blank.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_optional: bool,
}

impl Question {
    /// Whether `verdict` leaves it blank though it asks for an answer. One with no field only asks to go on.
    pub fn is_unanswered(&self, verdict: &Verdict) -> bool {
        let has_field = self.allows_text || !self.options.is_empty();
        has_field && !self.is_optional && verdict.answers.get(&self.id).is_none_or(Answer::is_blank)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct QuestionOption {
    /// What the agent gets.
    pub value: String,
    /// What the user reads.
    pub label: String,
    pub description: Option<String>,
}

/// The answer to one question.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Answer {
    /// The values of the options that were picked.
    pub picked: Vec<String>,
    /// The user's own words.
    pub text: String,
}

impl Answer {
    pub fn is_blank(&self) -> bool {
        self.picked.is_empty() && self.text.trim().is_empty()
    }

    /// All of it as one text.
    pub fn words(&self) -> String {
        let own = Some(self.text.as_str()).filter(|text| !text.trim().is_empty());
        self.picked.iter().map(String::as_str).chain(own).collect::<Vec<_>>().join(", ")
    }
}

/// The body of `POST /api/rooms/{id}/approvals/{id}`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Verdict {
    /// The id of a [`Choice`].
    pub choice: String,
    /// Why it is denied.
    pub reason: String,
    /// By [`Question::id`].
    pub answers: BTreeMap<String, Answer>,
    /// The name of who answers.
    pub by: String,
    /// Rules to save with an answer that allows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
}

/// How a request ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// For this call.
    Allowed,
    /// For this call and others like it.
    AlwaysAllowed,
    /// Its questions were answered.
    Answered,
    Denied,
    /// Nobody can answer it here any more. This never allows.
    Withdrawn,
}

impl Outcome {
    pub fn of(kind: ChoiceKind, has_questions: bool) -> Self {
        match kind {
            ChoiceKind::AllowOnce if has_questions => Self::Answered,
            ChoiceKind::AllowOnce => Self::Allowed,
            ChoiceKind::AllowAlways => Self::AlwaysAllowed,
            ChoiceKind::Deny => Self::Denied,
        }
    }

    /// The state that it puts the call in.
    pub fn state(self) -> Option<CallState> {
        match self {
            Self::Allowed | Self::AlwaysAllowed | Self::Answered => Some(CallState::Running),
            Self::Denied => Some(CallState::Denied),
            Self::Withdrawn => None,
        }
    }
}

/// The record of how a request ended.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    /// The [`Approval::id`].
    pub approval: String,
    pub outcome: Outcome,
    /// Who answered, in their own words.
    pub by: Option<String>,
    /// The id of the key that they used, which unlike the name is checked.
    pub key_id: Option<String>,
    pub at: Timestamp,
    /// The reason, the grant, the answers, or why it was withdrawn.
    pub note: Option<String>,
    /// Whether it was answered in the agent's own terminal.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_terminal: bool,
}

impl Decision {
    /// One that names nobody and adds nothing.
    pub fn new(approval: impl Into<String>, outcome: Outcome, at: Timestamp) -> Self {
        Self {
            approval: approval.into(),
            outcome,
            by: None,
            key_id: None,
            at,
            note: None,
            in_terminal: false,
        }
    }

    /// The state that it puts the call in. A refusal in a terminal is left to the agent's own report, which
    /// has the reason.
    pub fn state(&self) -> Option<CallState> {
        self.outcome.state().filter(|state| state.is_open() || !self.in_terminal)
    }
}

/// A call that waits for a person, as a room's summary lists it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Waiting {
    /// The sequence number of the record that asked.
    pub seq: u64,
    /// The request's id, if it could be answered when it was made.
    pub approval: Option<String>,
    pub agent: String,
    /// The tool and its arguments, or the question, in a few words.
    pub summary: String,
    /// The same by its action, such as "Wants to run make", which reads alike for every agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wish: Option<String>,
    /// Whether it is a question rather than a request for permission.
    pub is_question: bool,
    pub since: Timestamp,
}
