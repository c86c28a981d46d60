//! A request that is answered in its terminal. No hook says so, but the call then runs or is refused.
//! It may also run because an answer from here came too late.

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::{Decision, Outcome, Waiting};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::Origin;

use crate::calls::{self, Source};
use crate::error::Result;
use crate::ids::AgentRef;
use crate::transaction::Transaction;
use crate::{messages, sessions, tables};

/// Records the answer that the agent's `report` shows, if its call still waited for one.
pub(crate) fn record(
    tx: &mut Transaction,
    agent: &AgentRef,
    report: &CallReport,
    now: Timestamp,
) -> Result<()> {
    let was_allowed = match report.state {
        Some(CallState::Running | CallState::Completed) => true,
        // A call can also fail without being let through, so only a status shows that it ran.
        Some(CallState::Failed) if report.exit_code.is_some() => true,
        Some(CallState::Denied) => false,
        _ => return Ok(()),
    };
    let waiting = tables::calls::get(tx.db, agent, &report.run_id, &report.id)?.and_then(|call| call.waiting);
    let Some(Waiting { approval, is_question, .. }) = waiting else { return Ok(()) };
    // A request that only the terminal could answer has no id of its own.
    let approval = approval.unwrap_or_else(|| report.id.clone());
    if sessions::get(tx.db, agent)?.origin != Origin::Terminal {
        return Ok(());
    }
    let outcome = match was_allowed {
        true if is_question => Outcome::Answered,
        true => Outcome::Allowed,
        false => Outcome::Denied,
    };
    let still_waits = tables::approvals::ids_of_call(tx.db, agent, report)?.contains(&approval);
    let decision = Decision { in_terminal: true, ..Decision::new(approval, outcome, now) };
    if still_waits {
        return calls::settle(tx, agent, decision, None);
    }
    // Its hook could not wait, or had given up, and left it to the terminal.
    let decided = CallReport {
        id: report.id.clone(),
        run_id: report.run_id.clone(),
        state: decision.state(),
        decision: Some(decision),
        ..CallReport::default()
    };
    calls::append(tx, agent, decided, Source::Hub, now).map(drop)
}

/// Tells the thread if `report` is the outcome of a call that was denied here, since its card keeps the denial.
pub(crate) fn note_missed_denial(
    tx: &mut Transaction,
    agent: &AgentRef,
    report: &CallReport,
    now: Timestamp,
) -> Result<()> {
    let has_run = report.state == Some(CallState::Completed)
        || (report.state == Some(CallState::Failed) && report.exit_code.is_some());
    if !has_run {
        return Ok(());
    }
    let call = tables::calls::get(tx.db, agent, &report.run_id, &report.id)?;
    let Some(call) = call.filter(|call| call.state == CallState::Denied) else { return Ok(()) };
    let decision = tables::records::decision(tx.db, agent.room, call.state_seq)?;
    if decision.is_none_or(|decision| decision.in_terminal)
        || sessions::get(tx.db, agent)?.origin != Origin::Terminal
    {
        return Ok(());
    }
    let tool = call.name.as_deref().unwrap_or("a tool");
    let text = format!(
        "A call of {tool} that shows as denied ran after all, as the denial did not reach it in time. See its terminal."
    );
    messages::append(tx, agent, MessageKind::Error, text, now)
}
