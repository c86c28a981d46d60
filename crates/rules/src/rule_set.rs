//! The entries of a rules file, of which some may be wrong.

use std::path::Path;

use autopilot_protocol::repo::Target;
use autopilot_protocol::rule::{Effect, Flag, Rule};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::allow::Needs;
use crate::case::Case;
use crate::check::{check, corrected};
use crate::deny::Deed;
use crate::judge::holds_in;
use crate::obstacle::Obstacle;

/// Entries are kept as they were written, so that saving a rule loses none that is wrong.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Value>", into = "Vec<Value>")]
pub struct RuleSet {
    entries: Vec<Value>,
    /// Those that read as rules.
    rules: Vec<Rule>,
}

impl From<Vec<Value>> for RuleSet {
    fn from(entries: Vec<Value>) -> Self {
        Self { rules: entries.iter().filter_map(|entry| Rule::deserialize(entry).ok()).collect(), entries }
    }
}

impl From<RuleSet> for Vec<Value> {
    fn from(set: RuleSet) -> Self {
        set.entries
    }
}

impl RuleSet {
    /// In the file's order, with those that are flagged.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn flags(&self) -> Vec<Flag> {
        let flag = |(index, entry): (usize, &Value)| {
            let (rule, problem) = match Rule::deserialize(entry) {
                Ok(rule) => (Some(rule.clone()), check(&rule).err()?.to_string()),
                Err(error) => (None, error.to_string()),
            };
            Some(Flag { position: index + 1, rule, problem })
        };
        self.entries.iter().enumerate().filter_map(flag).collect()
    }

    pub fn add(&mut self, rule: &Rule) {
        if !self.rules.contains(rule) {
            self.entries.push(json!(rule));
            self.rules.push(rule.clone());
        }
    }

    pub fn remove(&mut self, rule: &Rule) {
        self.entries.retain(|entry| Rule::deserialize(entry).ok().as_ref() != Some(rule));
        self.rules.retain(|kept| kept != rule);
    }

    /// As [`Case::judge`], but what a flagged deny rule was meant to stop is not allowed.
    pub fn judge(&self, case: &Case) -> Option<(Effect, Vec<&Rule>)> {
        case.judge(&self.rules).filter(|(effect, _)| *effect == Effect::Deny || !self.was_meant_to_deny(case))
    }

    pub fn propose(&self, case: &Case) -> Result<Vec<Rule>, Obstacle> {
        let rules = case.propose(&self.rules)?;
        if self.was_meant_to_deny(case) { Err(Obstacle::FlaggedDenial) } else { Ok(rules) }
    }

    fn was_meant_to_deny(&self, case: &Case) -> bool {
        let mut flawed = self.entries.iter().filter_map(flawed_denial);
        flawed.any(|rule| {
            let rule = corrected(&rule);
            let deed = Deed::of(case);
            let may_be_denied = || Needs::of(case).is_ok_and(|needs| deed.may_be_denied_by(&rule, &needs));
            could_mean(&rule, case.repository) && (deed.is_denied_by(&rule) || may_be_denied())
        })
    }
}

/// What can be read of a flagged entry, unless that says `allow`.
fn flawed_denial(entry: &Value) -> Option<Rule> {
    let field = |name: &str| entry[name].as_str().unwrap_or_default().to_owned();
    let is_sound =
        Rule::deserialize(entry).is_ok_and(|rule| rule.effect == Effect::Allow || check(&rule).is_ok());
    (!is_sound && !field("effect").trim().eq_ignore_ascii_case("allow")).then(|| Rule {
        effect: Effect::Deny,
        tool: field("tool"),
        pattern: field("pattern"),
        repository: field("repository"),
    })
}

/// Whether the rule's repository could be a slip for `repository`, as `shop` and `~/shop` are for `/home/me/shop`.
fn could_mean(rule: &Rule, repository: &str) -> bool {
    let written =
        rule.repository.parse().map_or_else(|_| rule.repository.clone(), |target: Target| target.to_string());
    let written = Path::new(written.trim());
    if written.is_absolute() {
        let rule = Rule { repository: written.display().to_string(), ..rule.clone() };
        return holds_in(&rule, repository);
    }
    written.file_name().is_none_or(|name| Path::new(repository).file_name() == Some(name))
}
