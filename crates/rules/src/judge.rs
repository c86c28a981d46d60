//! Puts deny rules, allow rules and doubt together.

use std::path::Path;

use autopilot_protocol::rule::{Effect, Rule};

use crate::allow::Needs;
use crate::case::Case;
use crate::check::check;
use crate::deny::Deed;
use crate::obstacle::Obstacle;
use crate::scope;

impl Case<'_> {
    /// The rules that answer it: one that denies, or else one that allows for each part.
    pub fn judge<'r>(&self, rules: &'r [Rule]) -> Option<(Effect, Vec<&'r Rule>)> {
        if self.is_for_a_person() {
            return None;
        }
        let denying = self.in_force(rules, Effect::Deny);
        let deed = Deed::of(self);
        if let Some(rule) = denying.iter().find(|rule| deed.is_denied_by(rule)) {
            return Some((Effect::Deny, vec![rule]));
        }
        let mut allowing = self.in_force(rules, Effect::Allow);
        allowing.retain(|rule| rule.tool == self.tool || rule.tool == self.rule_tool());
        if allowing.is_empty() {
            return None;
        }
        let needs = Needs::of(self).ok()?;
        let parts = needs.parts.iter();
        let used: Option<Vec<_>> = parts
            .map(|part| allowing.iter().copied().find(|rule| part.is_allowed_by(&rule.pattern)))
            .collect();
        let used = used?;
        check_doubts(&deed, &needs, &denying).ok()?;
        Some((Effect::Allow, used))
    }

    /// The narrowest rules that would allow it beside the `saved` ones: a command exactly, a file, a host.
    pub fn propose(&self, saved: &[Rule]) -> Result<Vec<Rule>, Obstacle> {
        let needs = Needs::of(self)?;
        check_doubts(&Deed::of(self), &needs, &self.in_force(saved, Effect::Deny))?;
        let mut rules = Vec::new();
        for part in &needs.parts {
            let rule = Rule {
                effect: Effect::Allow,
                tool: self.rule_tool().to_owned(),
                pattern: part.narrowest_pattern(),
                repository: self.repository.to_owned(),
            };
            if check(&rule).is_err() || !part.is_allowed_by(&rule.pattern) {
                return Err(Obstacle::Unwritable);
            }
            if !rules.contains(&rule) {
                rules.push(rule);
            }
        }
        Ok(rules)
    }

    fn in_force<'r>(&self, rules: &'r [Rule], effect: Effect) -> Vec<&'r Rule> {
        rules.iter().filter(|rule| rule.effect == effect && holds_in(rule, self.repository)).collect()
    }
}

fn check_doubts(deed: &Deed, needs: &Needs, denying: &[&Rule]) -> Result<(), Obstacle> {
    needs.check_folders()?;
    let is_in_doubt = denying.iter().any(|rule| deed.may_be_denied_by(rule, needs));
    if is_in_doubt { Err(Obstacle::MayBeDenied) } else { Ok(()) }
}

/// Whether `rule` is for the room of `repository`. A deny rule also holds where that is spelled otherwise.
pub fn holds_in(rule: &Rule, repository: &str) -> bool {
    let (own, other) = (Path::new(&rule.repository), Path::new(repository));
    match rule.effect {
        _ if own == other => true,
        Effect::Allow => false,
        Effect::Deny if own.is_absolute() => scope::is_checkout_of(other, own),
        // GitHub's names ignore case.
        Effect::Deny => rule.repository.eq_ignore_ascii_case(repository),
    }
}
