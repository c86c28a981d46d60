//! A request, and where it was made.

use std::path::Path;

use autopilot_agents::programs;
use autopilot_protocol::action::{Argument, Invocation, names};
use autopilot_protocol::approval::Approval;

use crate::arguments::{self, Role};
use crate::obstacle::Obstacle;
use crate::scope::CheckoutScope;

/// The argument that says where a command runs.
const WORKING_FOLDER: &str = "cwd";

/// A request, and where it was made.
pub struct Case<'a> {
    pub tool: &'a str,
    /// The request, with its secrets.
    pub request: &'a Approval,
    /// The repository of the agent's room.
    pub repository: &'a str,
    /// Whether the agent is on this machine. Elsewhere links cannot be followed, so nothing is allowed.
    pub is_local: bool,
    /// Autopilot's own, which no rule can open to an agent.
    pub data_folder: &'a Path,
}

impl<'a> Case<'a> {
    /// A remote agent's requests have no action, since the hub does not take its word for one.
    pub(crate) fn invocation(&self) -> Invocation<'a> {
        let Approval { action, input, .. } = self.request;
        let mut action = action.clone().unwrap_or_else(|| programs::action(self.tool, input));
        // It is checked as a path instead.
        action.harmless.extend(Argument::first(input, &[WORKING_FOLDER]));
        Invocation::from_action(action, input)
    }

    /// The tool that a rule for it names. Agents spell their shells and file tools differently, and one rule is
    /// to hold for them all.
    pub(crate) fn rule_tool(&self) -> &'a str {
        names::for_rules(self.tool, self.invocation().kind())
    }

    /// Whether it is a question or a plan, which no rule answers either way.
    pub(crate) fn is_for_a_person(&self) -> bool {
        !self.request.questions.is_empty() || self.invocation().is_plan() || names::is_for_a_person(self.tool)
    }

    pub(crate) fn scope(&self) -> Result<CheckoutScope, Obstacle> {
        if !self.is_local {
            return Err(Obstacle::Remote);
        }
        let folder = self.request.folder.as_deref().ok_or(Obstacle::NoCheckout)?;
        CheckoutScope::find(Path::new(self.repository), Path::new(folder), self.data_folder)
    }

    /// Where it says that its command runs.
    pub(crate) fn working_folder(&self) -> Option<&'a str> {
        self.request.input.get(WORKING_FOLDER)?.as_str()
    }

    pub(crate) fn diff_paths(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.request.diffs.iter().map(|diff| diff.path.as_str())
    }

    /// The files that its action, its diffs and the names of its arguments point to.
    pub(crate) fn paths(&self) -> Vec<&'a str> {
        let named =
            arguments::with_role(&self.request.input, Role::Path).into_iter().flat_map(arguments::strings);
        self.invocation().paths().chain(self.diff_paths()).chain(named).collect()
    }

    pub(crate) fn host(&self) -> Option<String> {
        self.invocation().url().and_then(host)
    }
}

pub(crate) fn host(address: &str) -> Option<String> {
    Some(url::Url::parse(address).ok()?.host_str()?.trim_end_matches('.').to_owned())
}
