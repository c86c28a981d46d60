//! What `hub-core` needs from this machine: randomness, and the rules in the data folder.

use autopilot_hub_core::sql::Database;
use autopilot_hub_core::{Host, PermissionRequest, Result, RuleMatch, rules};
use autopilot_protocol::rule::{Preview, Rule, RuleBook};
use autopilot_rules::{Case, check, is_same_repository};

use crate::data_dir::DataDir;

#[derive(Clone)]
pub(crate) struct NativeHost {
    data_dir: DataDir,
}

impl NativeHost {
    pub(crate) fn new(data_dir: DataDir) -> Self {
        Self { data_dir }
    }

    /// Call this only on the writer thread, so that two changes of the file never cross.
    pub(crate) fn change_rules(&self, added: &[Rule], removed: &[Rule]) -> Result<RuleBook> {
        added.iter().try_for_each(check)?;
        let mut book = self.data_dir.rules()?;
        book.rules.retain(|rule| !removed.contains(rule));
        for rule in added {
            if !book.rules.contains(rule) {
                book.rules.push(rule.clone());
            }
        }
        self.data_dir.store_rules(book.rules.clone())?;
        Ok(book)
    }

    /// What adding `new` to the saved rules would have changed for past requests.
    pub(crate) fn preview_rules(&self, db: &dyn Database, new: &[Rule]) -> Result<Preview> {
        let mut all = self.data_dir.rules()?.rules;
        new.iter().try_for_each(check)?;
        all.extend_from_slice(new);
        rules::preview(
            db,
            |repository| new.iter().any(|rule| is_same_repository(&rule.repository, repository)),
            |request| {
                let (effect, used) = self.case(request).judge(&all)?;
                used.iter().any(|rule| new.contains(rule)).then_some(effect)
            },
        )
    }

    fn case<'a>(&'a self, request: &PermissionRequest<'a>) -> Case<'a> {
        let &PermissionRequest { tool, approval, repository, is_local } = request;
        Case { tool, request: approval, repository, is_local, data_folder: self.data_dir.path() }
    }
}

impl Host for NativeHost {
    fn random_uuid(&self) -> String {
        uuid::Uuid::new_v4().to_string()
    }

    fn match_rules(&self, request: &PermissionRequest) -> Result<RuleMatch> {
        let book = self.data_dir.rules()?;
        let case = self.case(request);
        Ok(match case.judge(&book.rules) {
            Some((effect, used)) => RuleMatch::Matched { effect, rules: used.into_iter().cloned().collect() },
            None => RuleMatch::Unmatched { proposed: case.propose() },
        })
    }

    fn add_rules(&self, rules: &[Rule]) -> Result<()> {
        self.change_rules(rules, &[]).map(drop)
    }
}
