//! Applies the user's rules to requests, past and present. The [`Host`](crate::Host) keeps and matches them.

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::{Approval, ChoiceKind, Decision, Outcome, Verdict};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::rule::{Effect, Preview, Rule};
use autopilot_protocol::session::Origin;
use autopilot_text::redact::{holds_mask, redact};

use crate::error::{Error, Result};
use crate::host::{PermissionRequest, RuleMatch};
use crate::ids::{AgentRef, Owner, RoomNumber};
use crate::sql::Database;
pub use crate::tables::approvals::rooms as rooms_with_requests;
use crate::tables::call_index::IndexedCall;
use crate::transaction::Transaction;
use crate::{calls, sessions, tables};

/// The most requests of a repository that a preview goes through.
const PREVIEW_LIMIT: usize = 2_000;

pub(crate) struct RuleDecision {
    decision: Decision,
    verdict: Verdict,
}

/// Matches the request in `report`, which still has its secrets. If no rule answers, it proposes some, or says
/// why there are none.
///
/// Rules are the host's own, so they apply only in the rooms of the host's repositories.
pub(crate) fn evaluate(
    tx: &Transaction,
    agent: &AgentRef,
    report: &mut CallReport,
    now: Timestamp,
) -> Result<Option<RuleDecision>> {
    let Some(approval) = report.approval.as_deref_mut() else { return Ok(None) };
    approval.rules.clear();
    approval.why_no_rule = None;
    let Some(repository) = tables::rooms::repository(tx.db, Owner::HOST, agent.room)? else {
        let could_have_rule = approval.questions.is_empty() && !approval.is_plan();
        approval.why_no_rule = could_have_rule.then(|| why_no_rule("rules are only for the hub's own user"));
        return Ok(None);
    };
    let tool = match &report.name {
        Some(name) => Some(name.clone()),
        None => tables::calls::get(tx.db, agent, &report.run_id, &report.id)?.and_then(|call| call.name),
    };
    let request = PermissionRequest {
        tool: tool.as_deref().unwrap_or_default(),
        approval,
        repository: &repository,
        is_local: is_local(tx.db, agent)?,
    };
    match tx.host.match_rules(&request) {
        Ok(RuleMatch::Matched { effect, rules }) => return Ok(decide(approval, effect, &rules, now)),
        // A secret must not reach the file, or the card, by way of a rule.
        Ok(RuleMatch::Unmatched { proposed }) if proposed.iter().any(holds_secret) => {
            approval.why_no_rule = Some("No rule is offered, because it would hold a secret.".to_owned());
        }
        Ok(RuleMatch::Unmatched { proposed }) => approval.rules = proposed,
        Ok(RuleMatch::AlwaysAsks { cause }) => approval.why_no_rule = Some(why_no_rule(&cause)),
        Err(Error::DataDir(cause)) => approval.remark = Some(format!("No rule applies, as the hub {cause}.")),
        Err(error) => return Err(error),
    }
    Ok(None)
}

fn holds_secret(rule: &Rule) -> bool {
    redact(&rule.pattern) != rule.pattern
}

fn why_no_rule(cause: &str) -> String {
    format!("No rule can allow this, because {cause}.")
}

fn decide(approval: &Approval, effect: Effect, rules: &[Rule], now: Timestamp) -> Option<RuleDecision> {
    let note = describe(rules);
    let (kind, reason) = match effect {
        Effect::Allow => (ChoiceKind::AllowOnce, String::new()),
        Effect::Deny => (ChoiceKind::Deny, format!("The user's rule {note} denies this.")),
    };
    let choice = approval.choices.iter().find(|choice| choice.kind == kind)?;
    Some(RuleDecision {
        verdict: Verdict { choice: choice.id.clone(), reason, ..Verdict::default() },
        decision: Decision {
            by: Some("rule".to_owned()),
            note: Some(note),
            ..Decision::new(&approval.id, Outcome::of(kind, false), now)
        },
    })
}

/// Answers the request in the record `seq`, if that is the one that waits.
pub(crate) fn enforce(
    tx: &mut Transaction,
    agent: &AgentRef,
    seq: u64,
    decision: RuleDecision,
) -> Result<()> {
    let RuleDecision { decision, verdict } = decision;
    if tables::approvals::is_waiting(tx.db, agent.room, &decision.approval, seq)? {
        calls::settle(tx, agent, decision, Some(verdict))?;
    }
    Ok(())
}

/// Answers those of the room's waiting requests that the rules now cover.
pub fn answer_waiting(tx: &mut Transaction, room: RoomNumber, now: Timestamp) -> Result<()> {
    let Some(repository) = tables::rooms::repository(tx.db, Owner::HOST, room)? else { return Ok(()) };
    for (id, tool) in tables::approvals::with_tools(tx.db, room)? {
        // Denying one request of a call withdraws its others.
        let Some((agent, approval)) = tables::approvals::get(tx.db, room, &id)? else { continue };
        let is_local = is_local(tx.db, &agent)?;
        let request =
            PermissionRequest { tool: &tool, approval: &approval, repository: &repository, is_local };
        let RuleMatch::Matched { effect, rules } = tx.host.match_rules(&request)? else { continue };
        // There is no telling what a mask stands for.
        if effect == Effect::Allow && holds_mask(&approval.input.to_string()) {
            continue;
        }
        if let Some(RuleDecision { decision, verdict }) = decide(&approval, effect, &rules, now) {
            calls::settle(tx, &agent, decision, Some(verdict))?;
        }
    }
    Ok(())
}

pub(crate) fn describe(rules: &[Rule]) -> String {
    let mut rules: Vec<_> = rules.iter().map(Rule::to_string).collect();
    rules.dedup();
    redact(&rules.join(", ")).into_owned()
}

fn is_local(db: &dyn Database, agent: &AgentRef) -> Result<bool> {
    Ok(matches!(sessions::get(db, agent)?.origin, Origin::Local | Origin::Terminal))
}

/// Compares what new rules would answer with what came of past requests, which are stored with their secrets
/// masked. Only the repositories that the rules `apply_to` are read.
pub fn preview(
    db: &dyn Database,
    apply_to: impl Fn(&str) -> bool,
    answer: impl Fn(&PermissionRequest) -> Option<Effect>,
) -> Result<Preview> {
    let mut preview = Preview::default();
    for (room, repository) in tables::rooms::with_repository(db, Owner::HOST)? {
        if !apply_to(&repository) {
            continue;
        }
        for IndexedCall { summary, details } in tables::call_index::last_requests(db, room, PREVIEW_LIMIT)? {
            let Some(seq) = details.asked_seq else { continue };
            let Some(approval) = tables::records::approval(db, room, seq)? else { continue };
            preview.considered += 1;
            let request = PermissionRequest {
                tool: &summary.name,
                approval: &approval,
                repository: &repository,
                is_local: is_local(db, &AgentRef::new(room, &summary.agent))?,
            };
            let is_contradicted = match answer(&request) {
                Some(Effect::Allow) => summary.state == CallState::Denied,
                Some(Effect::Deny) => {
                    matches!(details.outcome, Some(Outcome::Allowed | Outcome::AlwaysAllowed))
                }
                None => continue,
            };
            if is_contradicted {
                preview.contradicted.push(summary);
            } else {
                preview.agreed.push(summary);
            }
        }
    }
    Ok(preview)
}
