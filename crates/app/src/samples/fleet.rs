//! What a hub says of a small fleet.

use autopilot_model::Message;
use autopilot_model::command::Command;
use autopilot_model::screens::ScreenKind;
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{FleetReply, Reply};
use autopilot_protocol::digest::{AgentDigest, ChangedFile, Digest, Run, TestResult, TestRun};
use autopilot_protocol::fleet::{CallSummaries, CallSummary};
use autopilot_protocol::op::{CallState, Diff};

use super::basics::START;

const MINUTE: i64 = 60_000;

/// A call in the sample's room that began so many milliseconds before the start, and took so many.
pub fn summary(seq: u64, agent: &str, state: CallState, ago: i64, length: i64) -> CallSummary {
    let began_at = Timestamp(START.0 - ago);
    CallSummary {
        room_id: "r".to_owned(),
        seq,
        agent: agent.to_owned(),
        depth: 0,
        name: "Bash".to_owned(),
        preview: format!("step {seq}"),
        state,
        began_at,
        ended_at: (!state.is_open()).then(|| began_at.shifted(length)),
        asked_at: None,
        answered_at: None,
    }
}

/// What leads to a timeline of `calls`.
pub fn timeline_of(calls: Vec<CallSummary>) -> Vec<Message> {
    let summaries = CallSummaries { revision: calls.len() as u64, calls, has_more: false };
    vec![Command::Show(ScreenKind::Timeline).into(), Reply::Fleet(FleetReply::Calls(Ok(summaries))).into()]
}

pub(super) fn timeline() -> Vec<Message> {
    let done =
        |seq, agent, ago, length| summary(seq, agent, CallState::Completed, ago * MINUTE, length * MINUTE);
    let waiting = summary(9, "claude", CallState::AwaitingApproval, 8 * MINUTE, 0);
    timeline_of(vec![
        done(1, "reviewer", 50, 3),
        summary(2, "reviewer", CallState::Failed, 40 * MINUTE, 20),
        summary(3, "reviewer", CallState::Running, 15 * MINUTE, 0),
        CallSummary { name: "Agent".to_owned(), ..done(4, "claude", 45, 25) },
        CallSummary { depth: 1, ..done(5, "claude", 43, 9) },
        CallSummary { depth: 1, ..done(6, "claude", 38, 12) },
        CallSummary { asked_at: Some(waiting.began_at), ..waiting },
    ])
}

/// One agent's changed file and failing test.
pub fn digest() -> Digest {
    let diff = Diff {
        path: "cart.rs".to_owned(),
        old: Some("ten\n".to_owned()),
        new: "twelve\n".to_owned(),
        line: Some(3),
    };
    let account = AgentDigest {
        agent: "claude".to_owned(),
        call_count: 2,
        files: vec![ChangedFile {
            path: diff.path.clone(),
            calls: vec![2],
            diffs: vec![diff],
            has_all_diffs: true,
            git: None,
        }],
        last_test: Some(TestRun {
            run: Run { command: "cargo test".to_owned(), state: CallState::Failed, error: None, call: 2 },
            exit_code: Some(101),
            result: TestResult::Failed,
        }),
        ..AgentDigest::default()
    };
    Digest { since: Some(Timestamp(START.0)), agents: vec![account], ..Digest::default() }
}
