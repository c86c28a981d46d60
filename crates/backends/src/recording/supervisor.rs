//! A Supervisor's recorded traffic.

use autopilot_protocol::recording::{Masking, RecordedThread, Recording};

use super::traffic::{Observation, Traffic, route};
use crate::supervisor::Decoder;

/// The recording and its count of skipped frames, if the traffic is a Supervisor's.
pub(super) fn read(observations: &[Observation], masking: Masking) -> Option<(Recording, usize)> {
    let mut decoder = Decoder::new(masking);
    let mut ops = Vec::new();
    let mut is_supervisor = false;
    for observation in observations {
        match &observation.traffic {
            Traffic::Sse { event, id, data } => {
                is_supervisor |= event.starts_with("supervisor_");
                ops.extend(decoder.event(event, id.as_ref().and_then(|id| id.parse().ok()), data));
            }
            Traffic::Http { method, path, status: Some(200), body } => {
                let (segments, query) = route(path);
                is_supervisor |= segments.first() == Some(&"jarvis");
                match (method.as_str(), &segments[..], body) {
                    ("POST", ["jarvis", "chat"], _) => decoder.open_stream(None),
                    ("GET", ["stream", "runs", run] | ["jarvis", "runs", run, "stream"], _) => {
                        decoder.open_stream(run.parse().ok())
                    }
                    ("GET", ["jarvis", "history"], Some(body)) => {
                        ops.extend(decoder.history(body, history_offset(query).unwrap_or(0).into()));
                    }
                    _ => {}
                }
            }
            Traffic::Http { .. } | Traffic::Ws { .. } => {}
        }
    }
    ops.extend(decoder.close());
    let threads = vec![RecordedThread { id: "supervisor".to_owned(), title: "Supervisor".to_owned(), ops }];
    is_supervisor
        .then(|| (Recording { threads, ended_at: decoder.now(), warnings: Vec::new() }, decoder.skipped))
}

fn history_offset(query: &str) -> Option<u32> {
    let (_, offset) = url::form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "offset")?;
    offset.parse().ok()
}
