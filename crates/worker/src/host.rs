//! What `hub-core` needs besides SQL. A team hub has the shipped prices, and no rules.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use autopilot_hub_core::prices::PriceTable;
use autopilot_hub_core::{Error, Host, PermissionRequest, Result, RuleMatch};
use autopilot_protocol::rule::Rule;
use autopilot_protocol::usage::PriceSource;

static PRICES: LazyLock<Arc<PriceTable>> = LazyLock::new(|| Arc::new(PriceTable::new(BTreeMap::new())));

pub(crate) struct TeamHost;

pub(crate) fn price_source() -> PriceSource {
    PriceSource { as_of: PRICES.as_of.clone(), credit: PRICES.credit.clone(), file: None, problem: None }
}

impl Host for TeamHost {
    fn random_uuid(&self) -> String {
        uuid::Uuid::new_v4().to_string()
    }

    fn match_rules(&self, request: &PermissionRequest) -> Result<RuleMatch> {
        // Nobody expects a rule for a question or a plan.
        if !request.approval.questions.is_empty() || request.approval.is_plan() {
            return Ok(RuleMatch::Unmatched { proposed: Vec::new() });
        }
        Ok(RuleMatch::AlwaysAsks { cause: "a team hub keeps no rules".to_owned() })
    }

    fn prices(&self) -> Arc<PriceTable> {
        Arc::clone(&PRICES)
    }

    fn add_rules(&self, _: &[Rule]) -> Result<()> {
        Err(Error::Conflict("A team hub keeps no rules. Answer without one."))
    }
}
