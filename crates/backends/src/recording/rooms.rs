//! A Rooms worker's recorded traffic.

use autopilot_domain::mask::Mask;
use autopilot_protocol::op::ThreadOp;
use autopilot_protocol::recording::{Masking, RecordedThread, Recording};
use autopilot_protocol::{Timestamp, items};
use serde::Deserialize;
use serde_json::Value;

use super::traffic::{Observation, Traffic, route};
use crate::worker::Decoder;

struct Room {
    thread: RecordedThread,
    decoder: Decoder,
}

#[derive(Default)]
struct Rooms {
    /// In order of appearance.
    rooms: Vec<Room>,
    /// The room whose socket was opened last, since some frames name none.
    open_socket: Option<String>,
    torn_frames: usize,
    masking: Masking,
}

impl Rooms {
    fn room(&mut self, id: &str) -> &mut Room {
        let index = self.rooms.iter().position(|room| room.thread.id == id).unwrap_or(self.rooms.len());
        if index == self.rooms.len() {
            let thread = RecordedThread { id: id.to_owned(), title: id.to_owned(), ops: Vec::new() };
            self.rooms.push(Room { thread, decoder: Decoder::new(self.masking) });
        }
        &mut self.rooms[index]
    }

    fn set_title(&mut self, room: &Value) {
        if let Some((id, name)) = room["id"].as_str().zip(room["name"].as_str()) {
            name.clone_into(&mut self.room(id).thread.title);
        }
    }

    fn on_upgrade(&mut self, path: &str) {
        self.open_socket = match route(path).0[..] {
            ["rooms", id, "ws"] => Some(id.to_owned()),
            _ => None,
        };
    }

    fn on_reply(&mut self, path: &str, body: Value, at: Timestamp) {
        match &route(path).0[..] {
            ["rooms"] | ["rooms", _] => items(&body).chain([&body]).for_each(|room| self.set_title(room)),
            ["rooms", id, rest @ ..] => {
                let room = self.room(id);
                room.thread.ops.extend(room.decoder.reply(rest, body, at).ops);
            }
            _ => {}
        }
    }

    fn on_frame(&mut self, text: &str, at: Timestamp) {
        let Ok(frame) = serde_json::from_str::<Value>(text) else {
            self.torn_frames += 1;
            return;
        };
        match frame["room_id"].as_str().map(str::to_owned).or_else(|| self.open_socket.clone()) {
            Some(id) => {
                let room = self.room(&id);
                room.thread.ops.extend(room.decoder.frame(frame, at).ops);
            }
            // The lobby's socket.
            None => self.set_title(&frame),
        }
    }
}

/// The recording and its count of skipped frames, if the traffic names any room.
pub(super) fn read(observations: Vec<Observation>, masking: Masking) -> Option<(Recording, usize)> {
    let began_at = began_at(&observations);
    let mut rooms = Rooms { masking, ..Rooms::default() };
    let mut ended_at = began_at;
    for Observation { offset_ms, traffic, .. } in observations {
        ended_at = ended_at.max(began_at.shifted(offset_ms));
        match traffic {
            Traffic::Http { path, status: Some(101), .. } => rooms.on_upgrade(&path),
            Traffic::Http { path, status: Some(200 | 201), body: Some(body), .. } => {
                rooms.on_reply(&path, body, ended_at);
            }
            Traffic::Ws { data } => rooms.on_frame(&data, ended_at),
            Traffic::Http { .. } | Traffic::Sse { .. } => {}
        }
    }
    let skipped = rooms.torn_frames + rooms.rooms.iter().map(|room| room.decoder.skipped).sum::<usize>();
    let mut threads: Vec<_> = rooms.rooms.into_iter().map(|room| room.thread).collect();
    // The decoder leaves a review as it is for whoever answers it, and nobody answers a recording.
    for op in threads.iter_mut().flat_map(|thread| &mut thread.ops) {
        if let (ThreadOp::Call(_, update), Masking::On) = (op, masking) {
            update.report.mask();
        }
    }
    (!threads.is_empty()).then_some((Recording { threads, ended_at, warnings: Vec::new() }, skipped))
}

/// A recording's own times count from its start. Nothing is seen before it is made, so the
/// freshest row in any reply tells when that start was.
fn began_at(observations: &[Observation]) -> Timestamp {
    let starts = observations.iter().filter_map(|observation| {
        let Traffic::Http { body: Some(body), .. } = &observation.traffic else { return None };
        let rows = items(body).chain([body]);
        let freshest = rows.filter_map(|row| Timestamp::deserialize(&row["created_at"]).ok()).max()?;
        Some(freshest.shifted(observation.offset_ms.saturating_neg()))
    });
    starts.max().unwrap_or_default()
}
