//! People's answers to requests. The answer that deletes a request's row wins, and any other gets a conflict.

use autopilot_domain::mask::Mask;
use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::{Approval, Choice, ChoiceKind, Decision, Outcome, Verdict};
use autopilot_protocol::room::Invalid;
use autopilot_text::plain::first_characters;

use crate::caller::Caller;
use crate::error::{Error, Result};
use crate::ids::{AgentRef, RoomNumber};
use crate::transaction::Transaction;
use crate::{calls, rules, tables};

/// In characters.
const NAME_LENGTH: usize = 200;
const ALREADY_SETTLED: Error =
    Error::Conflict("This request is not waiting any more: it was answered or withdrawn first.");

/// Stores an operator's answer, and passes it on to the agent as it was given.
pub fn decide(
    tx: &mut Transaction,
    caller: &Caller,
    room: RoomNumber,
    id: &str,
    mut verdict: Verdict,
    now: Timestamp,
) -> Result<Decision> {
    let (agent, approval) = tables::approvals::get(tx.db, room, id)?.ok_or(ALREADY_SETTLED)?;
    let Some(choice) = approval.choices.iter().find(|choice| choice.id == verdict.choice) else {
        return Err(Invalid::new("choice", "must be the id of one of the request's choices").into());
    };
    if choice.kind != ChoiceKind::Deny && answers_nothing(&approval, &verdict) {
        return Err(Invalid::new("answers", "must answer a question, unless the choice denies").into());
    }
    let new_rules = std::mem::take(&mut verdict.rules);
    let (kind, note) = match choice.kind {
        kind if new_rules.is_empty() => (kind, note(&approval, choice, &verdict)),
        ChoiceKind::AllowOnce => {
            caller.require_host()?;
            tx.host.add_rules(&new_rules)?;
            (ChoiceKind::AllowAlways, rules::describe(&new_rules))
        }
        _ => return Err(Invalid::new("rules", "go only with the choice that allows once").into()),
    };
    if let Some(member) = &caller.member {
        verdict.by.clone_from(&member.login);
    }
    let by = match first_characters(verdict.by.trim(), NAME_LENGTH) {
        "" => "an operator",
        name => name,
    };
    let mut decision = Decision {
        by: Some(by.to_owned()),
        key_id: Some(caller.key_id.clone()),
        note: Some(note).filter(|note| !note.is_empty()),
        ..Decision::new(id, Outcome::of(kind, !approval.questions.is_empty()), now)
    };
    decision.mask();
    calls::settle(tx, &agent, decision.clone(), Some(verdict))?;
    if !new_rules.is_empty() {
        rules::answer_waiting(tx, room, now)?;
    }
    Ok(decision)
}

/// A program may leave some questions blank, but an agent can do nothing with no answer at all.
fn answers_nothing(approval: &Approval, verdict: &Verdict) -> bool {
    let mut answers = approval.questions.iter().filter_map(|question| verdict.answers.get(&question.id));
    answers.all(|answer| answer.is_blank())
        && approval.questions.iter().any(|question| question.is_unanswered(verdict))
}

fn note(approval: &Approval, choice: &Choice, verdict: &Verdict) -> String {
    match choice.kind {
        ChoiceKind::Deny => verdict.reason.trim().to_owned(),
        ChoiceKind::AllowAlways => choice.label.clone(),
        ChoiceKind::AllowOnce => {
            let answers = approval.questions.iter().filter_map(|question| verdict.answers.get(&question.id));
            answers.map(|answer| answer.words()).collect::<Vec<_>>().join("; ")
        }
    }
}

/// Takes back one of the agent's own requests, if it still waits.
pub fn withdraw(
    tx: &mut Transaction,
    agent: &AgentRef,
    id: &str,
    reason: &str,
    now: Timestamp,
) -> Result<()> {
    match tables::approvals::ids_of_agent(tx.db, agent)?.into_iter().find(|waiting| waiting == id) {
        Some(id) => calls::withdraw(tx, agent, id, reason, now),
        None => Ok(()),
    }
}

pub(crate) fn withdraw_all(
    tx: &mut Transaction,
    agent: &AgentRef,
    reason: &str,
    now: Timestamp,
) -> Result<()> {
    for id in tables::approvals::ids_of_agent(tx.db, agent)? {
        calls::withdraw(tx, agent, id, reason, now)?;
    }
    Ok(())
}
