//! A Rooms worker's recorded traffic.

use autopilot_protocol::Timestamp;
use autopilot_protocol::recording::{RecordedThread, Recording};
use serde::Deserialize;
use serde_json::Value;

use super::{Observation, Traffic, route};
use crate::worker::Decoder;

#[derive(Default)]
struct Rooms(Vec<(RecordedThread, Decoder)>);

impl Rooms {
    fn room(&mut self, id: &str) -> &mut (RecordedThread, Decoder) {
        let index = self.0.iter().position(|(thread, _)| thread.id == id).unwrap_or_else(|| {
            self.0.push((
                RecordedThread { id: id.to_owned(), title: id.to_owned(), ops: Vec::new() },
                Decoder::default(),
            ));
            self.0.len() - 1
        });
        &mut self.0[index]
    }

    fn name(&mut self, room: &Value) {
        if let Some((id, name)) = room["id"].as_str().zip(room["name"].as_str()) {
            name.clone_into(&mut self.room(id).0.title);
        }
    }
}

/// The recording and its count of skipped frames, if the traffic names any room.
pub(super) fn read(observations: Vec<Observation>) -> Option<(Recording, usize)> {
    let began_at = began_at(&observations);
    let (mut rooms, mut open_socket, mut ended_at, mut torn) = (Rooms::default(), None, began_at, 0);
    for Observation { t, traffic, .. } in observations {
        ended_at = ended_at.max(began_at.shifted(t));
        match traffic {
            Traffic::Http { path, status: Some(101), .. } => {
                open_socket =
                    if let ["rooms", id, "ws"] = route(&path).0[..] { Some(id.to_owned()) } else { None };
            }
            Traffic::Http { path, status: Some(200 | 201), body: Some(body), .. } => {
                match &route(&path).0[..] {
                    ["rooms"] | ["rooms", _] => {
                        autopilot_protocol::items(&body).chain([&body]).for_each(|room| rooms.name(room))
                    }
                    ["rooms", id, rest @ ..] => {
                        let (thread, decoder) = rooms.room(id);
                        thread.ops.extend(decoder.reply(rest, body, ended_at).ops);
                    }
                    _ => {}
                }
            }
            Traffic::Ws { data } => match serde_json::from_str::<Value>(&data) {
                Ok(frame) => match frame["room_id"].as_str().or(open_socket.as_deref()) {
                    Some(id) => {
                        let (thread, decoder) = rooms.room(id);
                        thread.ops.extend(decoder.frame(frame, ended_at).ops);
                    }
                    // The lobby's socket.
                    None => rooms.name(&frame),
                },
                Err(_) => torn += 1,
            },
            Traffic::Http { .. } | Traffic::Sse { .. } => {}
        }
    }
    let skipped = torn + rooms.0.iter().map(|(_, decoder)| decoder.skipped).sum::<usize>();
    let threads: Vec<_> = rooms.0.into_iter().map(|(thread, _)| thread).collect();
    (!threads.is_empty()).then_some((Recording { threads, ended_at, warnings: Vec::new() }, skipped))
}

/// A recording's own times count from its start. Nothing is seen before it is made, so the
/// freshest row in any reply tells when that start was.
fn began_at(observations: &[Observation]) -> Timestamp {
    let starts = observations.iter().filter_map(|observation| {
        let Traffic::Http { body: Some(body), .. } = &observation.traffic else { return None };
        let rows = autopilot_protocol::items(body).chain([body]);
        Some(
            rows.filter_map(|row| Timestamp::deserialize(&row["created_at"]).ok())
                .max()?
                .shifted(observation.t.saturating_neg()),
        )
    });
    starts.max().unwrap_or_default()
}
