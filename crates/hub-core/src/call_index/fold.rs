//! Keeps a few words of whichever reports [`Lifecycle`] accepts.

use autopilot_domain::call::Lifecycle;
use autopilot_protocol::action::Invocation;
use autopilot_protocol::fleet::CallSummary;
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::{Timestamp, stable_hash};
use autopilot_text::plain::{first_characters, plain};

use crate::tables::call_index::{CallDetails, IndexedCall};
use crate::test_commands::TestCommand;

/// In characters.
const PREVIEW_LENGTH: usize = 120;
/// In characters, of a command or an error.
const TEXT_LENGTH: usize = 500;

/// A call before any of its reports is applied.
pub(super) fn start(room_id: &str, agent: &str, seq: u64, at: Timestamp, report: &CallReport) -> IndexedCall {
    IndexedCall {
        summary: CallSummary {
            room_id: room_id.to_owned(),
            seq,
            agent: agent.to_owned(),
            depth: 0,
            name: "tool".to_owned(),
            preview: String::new(),
            state: CallState::Running,
            began_at: at,
            ended_at: None,
            asked_at: None,
            answered_at: None,
        },
        details: CallDetails {
            id: report.id.clone(),
            run_id: report.run_id.clone(),
            ..CallDetails::default()
        },
    }
}

pub(super) fn apply(call: &mut IndexedCall, seq: u64, at: Timestamp, report: &CallReport) {
    let mut lifecycle = Lifecycle::resume(call.summary.state, call.details.state_seq, call.details.asked_seq);
    let accepted = lifecycle.apply(seq, at, report);
    call.details.last_seq = seq;
    call.details.asked_seq = lifecycle.approval_order();
    // A resumed lifecycle takes it that a request named its tool, which it need not have.
    if (accepted.name || !call.details.has_name)
        && let Some(name) = &report.name
    {
        call.summary.name.clone_from(name);
        call.details.has_name = true;
    }
    if accepted.input
        && let Some(invocation) = report.invocation(&call.summary.name)
    {
        apply_invocation(call, &invocation);
    }
    if let Some(diffs) = report.diffs.as_ref().filter(|diffs| !diffs.is_empty()) {
        call.details.diffs_seq = Some(seq);
        call.details.files = diffs.iter().map(|diff| diff.path.clone()).collect();
    }
    call.details.files.sort();
    call.details.files.dedup();
    if let Some(decision) = &report.decision {
        call.details.outcome = Some(decision.outcome);
    }
    if accepted.state {
        call.details.state_seq = seq;
        apply_state(call, lifecycle.state(), at, report);
    }
}

fn apply_invocation(call: &mut IndexedCall, invocation: &Invocation) {
    let IndexedCall { summary, details } = call;
    let command = invocation.command().map(str::trim);
    summary.preview = first_characters(&invocation.preview(), PREVIEW_LENGTH).to_owned();
    details.fingerprint = stable_hash(&match command {
        Some(command) => format!("{} {command}", summary.name),
        None => format!("{} {}", summary.name, invocation.input()),
    });
    details.command = command.map(|command| first_characters(command, TEXT_LENGTH).to_owned());
    details.test = TestCommand::of_call(invocation);
    details.files = invocation.edited_paths().map(str::to_owned).collect();
}

fn apply_state(call: &mut IndexedCall, state: CallState, at: Timestamp, report: &CallReport) {
    let IndexedCall { summary, details } = call;
    summary.state = state;
    if state == CallState::AwaitingApproval {
        summary.asked_at.get_or_insert(at);
        summary.answered_at = None;
    } else if summary.asked_at.is_some() {
        summary.answered_at.get_or_insert(at);
    }
    if !state.is_open() {
        let duration = report.duration_ms.and_then(|duration| i64::try_from(duration).ok()).unwrap_or(0);
        summary.began_at = summary.began_at.min(at.shifted(-duration).max(Timestamp(0)));
        summary.ended_at = Some(at);
        details.exit_code = report.exit_code;
        details.error =
            report.error.as_deref().map(|error| plain(first_characters(error, TEXT_LENGTH)).into_owned());
    }
}
