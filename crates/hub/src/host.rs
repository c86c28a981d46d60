//! What `hub-core` needs from this machine: randomness, and the rules and prices in the data folder.

use std::sync::Arc;

use autopilot_hub_core::prices::PriceTable;
use autopilot_hub_core::sql::Database;
use autopilot_hub_core::{Host, PermissionRequest, Result, RuleMatch, rules};
use autopilot_protocol::approval::ChoiceKind;
use autopilot_protocol::rule::{Preview, Rule, RuleBook};
use autopilot_rules::{Case, Obstacle, RuleSet, check, holds_in};

use crate::data_dir::DataDir;
use crate::prices::Prices;

#[derive(Clone)]
pub(crate) struct NativeHost {
    data_dir: DataDir,
    pub prices: Prices,
}

impl NativeHost {
    pub(crate) fn new(data_dir: DataDir) -> Self {
        Self { prices: Prices::new(data_dir.clone()), data_dir }
    }

    pub(crate) fn rule_book(&self) -> Result<RuleBook> {
        Ok(self.book_of(&self.data_dir.rules()?))
    }

    /// Call this only on the writer thread, so that two changes of the file never cross.
    pub(crate) fn change_rules(&self, added: &[Rule], removed: &[Rule]) -> Result<RuleBook> {
        added.iter().try_for_each(check)?;
        let mut rules = self.data_dir.rules()?;
        removed.iter().for_each(|rule| rules.remove(rule));
        added.iter().for_each(|rule| rules.add(rule));
        let book = self.book_of(&rules);
        self.data_dir.store_rules(rules)?;
        Ok(book)
    }

    /// What adding `new` to the saved rules would have changed for past requests.
    pub(crate) fn preview_rules(&self, db: &dyn Database, new: &[Rule]) -> Result<Preview> {
        let mut all = self.data_dir.rules()?;
        new.iter().try_for_each(check)?;
        new.iter().for_each(|rule| all.add(rule));
        rules::preview(
            db,
            |repository| new.iter().any(|rule| holds_in(rule, repository)),
            |request| {
                let (effect, used) = all.judge(&self.case(request))?;
                used.iter().any(|rule| new.contains(rule)).then_some(effect)
            },
        )
    }

    fn book_of(&self, rules: &RuleSet) -> RuleBook {
        let file = self.data_dir.rules_file().display().to_string();
        RuleBook { file, rules: rules.rules().to_vec(), flagged: rules.flags() }
    }

    fn case<'a>(&'a self, request: &PermissionRequest<'a>) -> Case<'a> {
        let &PermissionRequest { tool, approval, repository, is_local } = request;
        Case { tool, request: approval, repository, is_local, data_folder: self.data_dir.root() }
    }
}

impl Host for NativeHost {
    fn random_uuid(&self) -> String {
        uuid::Uuid::new_v4().to_string()
    }

    fn match_rules(&self, request: &PermissionRequest) -> Result<RuleMatch> {
        let rules = self.data_dir.rules()?;
        let case = self.case(request);
        if let Some((effect, used)) = rules.judge(&case) {
            return Ok(RuleMatch::Matched { effect, rules: used.into_iter().cloned().collect() });
        }
        // Proposing can go through whole folders, and every call of some terminals passes here.
        if request.approval.choices.iter().all(|choice| choice.kind == ChoiceKind::Deny) {
            return Ok(RuleMatch::Unmatched { proposed: Vec::new() });
        }
        Ok(match rules.propose(&case) {
            Ok(proposed) => RuleMatch::Unmatched { proposed },
            // Nobody expects a rule for a question or a plan.
            Err(Obstacle::ForAPerson) => RuleMatch::Unmatched { proposed: Vec::new() },
            Err(obstacle) => RuleMatch::AlwaysAsks { cause: obstacle.to_string() },
        })
    }

    fn prices(&self) -> Arc<PriceTable> {
        self.prices.table()
    }

    fn add_rules(&self, rules: &[Rule]) -> Result<()> {
        self.change_rules(rules, &[]).map(drop)
    }
}
