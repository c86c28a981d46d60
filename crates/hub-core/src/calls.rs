//! The life of a tool call: its reports land on one card, its request opens and settles, and the end of its
//! run closes it.

use std::sync::Arc;

use autopilot_domain::call::Lifecycle;
use autopilot_domain::mask::OriginalRequest;
use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::{Decision, Outcome, Verdict, Waiting};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::{CallRecord, Record};
use autopilot_protocol::tunnel::AgentCommand;

use crate::change::Change;
use crate::error::Result;
use crate::ids::AgentRef;
use crate::log::Extras;
use crate::sql::Database;
use crate::tables::calls::TrackedCall;
use crate::transaction::Transaction;
use crate::{call_index, commands, images, log, tables};

/// Who makes a report. The hub's own are no sign that the agent lives.
pub(crate) enum Source<'a> {
    Agent { color: Option<String>, extras: Extras<'a> },
    Hub,
}

pub(crate) fn append(
    tx: &mut Transaction,
    agent: &AgentRef,
    mut report: CallReport,
    source: Source,
    now: Timestamp,
) -> Result<Record> {
    let request = OriginalRequest::take_from(&mut report);
    if report.state.is_some_and(|state| !state.is_open()) {
        for id in tables::approvals::ids_of_call(tx.db, agent, &report)? {
            withdraw(tx, agent, id, "The call ended first.", now)?;
        }
    }
    let (room_id, seq) = tables::rooms::advance(tx.db, agent.room, false)?;
    let detached = images::detach(&mut report.images, seq);
    let tracked = track(tx.db, agent, &mut report, seq, now)?;
    let by_hub = matches!(source, Source::Hub);
    let (color, extras) = match source {
        Source::Agent { color, extras } => (color, extras),
        Source::Hub => (None, Extras::default()),
    };
    let mut call = Box::new(CallRecord {
        room_id,
        seq,
        call_seq: tracked.call_seq,
        root_seq: tracked.root_seq,
        agent: agent.name.clone(),
        color,
        created_at: now,
        open_calls: tables::calls::count_open(tx.db, agent)?,
        by_hub,
        repeat: None,
        report,
    });
    let indexed = call_index::index_call(tx.db, agent, &call)?;
    if call.is_outcome() {
        call.repeat = call_index::find_repeat(tx.db, agent, &indexed)?;
    }
    let original = request.filter(|_| call.report.approval.is_some()).map(|request| {
        let mut call = call.clone();
        request.restore_in(&mut call.report);
        Record::ToolCall { call }
    });
    let record = Record::ToolCall { call };
    log::append_masked(tx, agent.room, &record, original.as_ref(), extras)?;
    detached.store(tx.db, agent.room)?;
    call_index::emit_edit(tx, agent, indexed, now)?;
    Ok(record)
}

/// Applies the report in the record `seq` to its call, and completes the report from what is known.
pub(crate) fn track(
    db: &dyn Database,
    agent: &AgentRef,
    report: &mut CallReport,
    seq: u64,
    now: Timestamp,
) -> Result<TrackedCall> {
    let mut call = match tables::calls::get(db, agent, &report.run_id, &report.id)? {
        Some(call) => call,
        None => TrackedCall {
            call_seq: seq,
            name: None,
            state: CallState::Running,
            state_seq: 0,
            root_seq: root_seq(db, agent, report)?,
            waiting: None,
        },
    };
    let mut lifecycle = Lifecycle::resume(call.state, call.state_seq, None);
    if lifecycle.apply(seq, now, report).state {
        call.state = lifecycle.state();
        call.state_seq = seq;
    }
    // Every record names its tool, since a page of history may begin halfway through a call.
    call.name = report.name.take().or(call.name);
    report.name.clone_from(&call.name);

    let is_waiting = call.state == CallState::AwaitingApproval;
    // A request whose id is taken is dropped, so what a card shows is never swapped.
    if let Some(approval) = &report.approval
        && !(is_waiting && tables::approvals::insert(db, agent, &approval.id, report, seq)?)
    {
        report.approval = None;
    }
    if is_waiting {
        call.waiting.get_or_insert_with(|| Waiting::of(&agent.name, report, seq, now));
    } else {
        call.waiting = None;
    }
    tables::calls::put(db, agent, &report.run_id, &report.id, &call)?;
    Ok(call)
}

fn root_seq(db: &dyn Database, agent: &AgentRef, report: &CallReport) -> Result<Option<u64>> {
    let Some(parent) = &report.parent else { return Ok(None) };
    let parent = tables::calls::get(db, agent, &report.run_id, parent)?;
    Ok(parent.map(|parent| parent.root_seq.unwrap_or(parent.call_seq)))
}

/// Ends the open calls of an agent that will say no more of them. An outcome that comes later still stands.
pub(crate) fn close_open(tx: &mut Transaction, agent: &AgentRef, reason: &str, now: Timestamp) -> Result<()> {
    for (run_id, id, state) in tables::calls::open(tx.db, agent)? {
        // Behind a tunnel, a call that waits can start only on the hub's answer. Any other may have run.
        let has_not_run =
            state == CallState::AwaitingApproval && tables::tunnels::of_agent(tx.db, agent)?.is_some();
        let report = CallReport {
            id,
            run_id,
            state: Some(if has_not_run { CallState::Cancelled } else { CallState::Lost }),
            error: Some(reason.to_owned()),
            ..CallReport::default()
        };
        append(tx, agent, report, Source::Hub, now)?;
    }
    Ok(())
}

/// Ends a request that waits without an answer.
pub(crate) fn withdraw(
    tx: &mut Transaction,
    agent: &AgentRef,
    approval: String,
    reason: &str,
    now: Timestamp,
) -> Result<()> {
    let decision =
        Decision { note: Some(reason.to_owned()), ..Decision::new(approval, Outcome::Withdrawn, now) };
    settle(tx, agent, decision, None)
}

/// Ends a request that waits, and tells its agent and its card.
pub(crate) fn settle(
    tx: &mut Transaction,
    agent: &AgentRef,
    decision: Decision,
    verdict: Option<Verdict>,
) -> Result<()> {
    let approval = decision.approval.clone();
    let now = decision.at;
    let (run_id, id) = tables::approvals::delete(tx.db, agent.room, &approval)?;
    tx.announce(Change::Settled { approval: approval.clone(), verdict: verdict.clone().map(Arc::new) });
    commands::enqueue(tx, agent, &AgentCommand::Settle { approval, verdict }, None)?;
    let state = decision.state();
    let report = CallReport { id, run_id, state, decision: Some(decision), ..CallReport::default() };
    append(tx, agent, report, Source::Hub, now)?;
    Ok(())
}
