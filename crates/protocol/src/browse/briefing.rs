//! How a repository is built and tested, and what looks worth doing in it, as its own files say.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Briefing {
    pub steps: Vec<Step>,
    /// The step that is best suited to check a task.
    pub check: Option<Step>,
    pub leads: Vec<Lead>,
    /// What could not be read.
    pub remarks: Vec<String>,
}

impl Briefing {
    pub fn has_findings(&self) -> bool {
        !self.steps.is_empty() || !self.leads.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    pub purpose: Purpose,
    /// One line for a shell, at the top of the repository.
    pub command: String,
    /// The path of the file that it follows from.
    pub source: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Build,
    Test,
    Lint,
}

impl Purpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Build => "Build",
            Self::Test => "Test",
            Self::Lint => "Lint",
        }
    }
}

/// Something that looks worth doing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Lead {
    /// What the files show, as a sentence.
    pub finding: String,
    /// What to ask of an agent.
    pub prompt: String,
    pub path: Option<String>,
    pub line: Option<u32>,
}
