//! Standing answers to requests for permission. The hub keeps and applies them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fleet::CallSummary;

/// What a rule answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// The call runs unasked.
    #[default]
    Allow,
    /// It is refused unasked, whatever another rule says.
    Deny,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub effect: Effect,
    pub tool: String,
    /// A command, a path, a host or `*`, as the tool calls for.
    pub pattern: String,
    /// The repository's folder, or its `owner/name`.
    pub repository: String,
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}({})", self.tool, self.pattern)
    }
}

/// The reply of `GET /api/rules`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RuleBook {
    /// The file that holds them.
    pub file: String,
    /// In its order.
    pub rules: Vec<Rule>,
    /// The entries of the file that can never match.
    #[serde(default)]
    pub flagged: Vec<Flag>,
}

/// What is wrong with one entry of the rules' file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Flag {
    /// The entry's place in the file, counted from 1.
    pub position: usize,
    /// The same as in [`RuleBook::rules`]. It is absent if the entry does not read as a rule.
    pub rule: Option<Rule>,
    /// The cause and the remedy, as the rest of a sentence.
    pub problem: String,
}

/// The reply of `POST /api/rules/preview`: what some rules would have done to past requests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Preview {
    /// How many requests were looked at.
    pub considered: usize,
    /// Those that the rules would have answered, and no person answered otherwise. Latest first.
    pub agreed: Vec<CallSummary>,
    /// Those where a person gave the opposite answer.
    pub contradicted: Vec<CallSummary>,
}
