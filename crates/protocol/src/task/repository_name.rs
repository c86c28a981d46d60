//! How clones of one repository know each other, on different machines.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct RepositoryName {
    /// The last part of the address of its `origin`, or else its folder's name.
    pub name: String,
    /// It tells two repositories of one name apart. A shallow clone does not know it.
    pub first_commit: Option<String>,
}

impl RepositoryName {
    pub fn matches(&self, other: &Self) -> bool {
        let commits = self.first_commit.as_ref().zip(other.first_commit.as_ref());
        self.name == other.name && commits.is_none_or(|(own, other)| own == other)
    }
}
