//! Recorded ACP traffic: a thread for each session.

use std::collections::HashMap;

use autopilot_agents::acp::Decoder;
use autopilot_protocol::Timestamp;
use autopilot_protocol::recording::{RecordedThread, Recording};
use serde_json::Value;

use super::journal::Journal;

/// The recording, if the lines are JSON-RPC messages that name a session.
pub(super) fn read(lines: &[Value]) -> Option<Recording> {
    let began_at = began_at(lines);
    let mut sessions: Vec<(String, Decoder, Journal)> = Vec::new();
    // A response names no session, so it goes where its request went. Each direction has its own ids.
    let mut requests: HashMap<(bool, String), &Value> = HashMap::new();
    let (mut agent, mut ended_at) = ("agent".to_owned(), began_at);
    for line in lines.iter().filter(|line| line["msg"].is_object()) {
        let (message, is_sent) = (&line["msg"], line["dir"] == "send");
        ended_at = ended_at.max(began_at.shifted(line["t"].as_f64().unwrap_or(0.0) as i64));
        let request = match (message.get("method"), message.get("id").or(message["params"].get("requestId")))
        {
            (Some(_), Some(id)) => *requests
                .entry((is_sent, id.to_string()))
                .and_modify(|known| *known = if message.get("id").is_some() { message } else { known })
                .or_insert(message),
            (None, Some(id)) => requests.remove(&(!is_sent, id.to_string())).unwrap_or(message),
            (_, None) => message,
        };
        if let Some(name) = message["result"]["agentInfo"]["name"].as_str() {
            agent = if name.contains("claude") { "claude" } else { name }.to_owned();
        }
        let is_opened = request["method"] == "session/new" && !is_sent;
        let Some(id) =
            (if is_opened { &message["result"] } else { &request["params"] })["sessionId"].as_str()
        else {
            continue;
        };
        let index = sessions.iter().position(|(known, ..)| known == id).unwrap_or_else(|| {
            sessions.push((
                id.to_owned(),
                Decoder::new("acp", false),
                Journal::new(&super::numbered(&agent, sessions.len())),
            ));
            sessions.len() - 1
        });
        let (_, decoder, journal) = &mut sessions[index];
        let mut reports = if is_opened { decoder.sent(request, ended_at) } else { Vec::new() };
        reports.extend(if is_sent { decoder.sent(message, ended_at) } else { decoder.received(message) });
        reports.into_iter().for_each(|report| journal.file(report, ended_at));
    }
    let thread = |(id, mut decoder, mut journal): (String, Decoder, Journal)| {
        decoder.finish().into_iter().for_each(|report| journal.file(report, ended_at));
        journal.finish();
        RecordedThread { title: journal.session.title.unwrap_or_else(|| id.clone()), id, ops: journal.ops }
    };
    let threads: Vec<_> = sessions.into_iter().map(thread).collect();
    (!threads.is_empty()).then_some(Recording { threads, ended_at, warnings: Vec::new() })
}

/// A line's own time counts from the start. Only a session's title comes with a date.
fn began_at(lines: &[Value]) -> Timestamp {
    let dated = |line: &Value| {
        let at: Timestamp = line["msg"]["params"]["update"]["updatedAt"].as_str()?.parse().ok()?;
        Some(at.shifted(line["t"].as_i64()?.saturating_neg()))
    };
    lines.iter().find_map(dated).unwrap_or_default()
}
