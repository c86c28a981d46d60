//! Reads a long transcript into the model, piece by piece, as the client does.

use std::time::Duration;

use autopilot_backends::recording::Reader;
use autopilot_model::screens::replay::ReplayScreen;
use autopilot_model::{Effect, Launch, Message, Model, Opening};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{RecordingSource, ReplayEvent, Reply, Request};
use web_time::Instant;

use crate::Result;
use crate::measured::{Measured, Times};

const SESSION: &str = include_str!("../../autopilot/tests/data/claude-transcript.jsonl");
const PIECE_BYTES: usize = 256 * 1024;
const ROUNDS: usize = 3;

pub(crate) fn measure() -> Result<Measured> {
    let files = [64, 640].map(|copies| {
        let copy = |copy| {
            SESSION.replace("toolu_", &format!("toolu{copy}_")).replace("msg_", &format!("msg{copy}_"))
        };
        (0..copies).map(copy).collect::<String>()
    });
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (file, times) in files.iter().zip(&mut times) {
            times.push(open(file.as_bytes())?);
        }
    }
    let [small, large] = times.map(|times| Times::of(times).median);
    let detail = format!("{large:.0} ms for {} MB, and {small:.0} ms", files[1].len() / 1_000_000);
    Ok(Measured::at_most("time to open ten times the transcript", large / small, 11.0, detail))
}

fn open(file: &[u8]) -> Result<Duration> {
    let opening = Opening::Recording(String::new(), RecordingSource::Bytes([].into()));
    let mut model = Model::new(Launch { opening, ..Launch::default() });
    let mut reader = Reader::default();
    let asked =
        |effect| if let Effect::Request(Request::Replay(number, ..)) = effect { Some(number) } else { None };
    let number = model
        .update(Message::Started, Timestamp::now())
        .into_iter()
        .find_map(asked)
        .ok_or("nothing was asked for")?;
    let start = Instant::now();
    for piece in file.chunks(PIECE_BYTES) {
        model.update(
            Reply::Replay(number, ReplayEvent::Piece(reader.feed(piece)?, 0.5)).into(),
            Timestamp::now(),
        );
    }
    model.update(Reply::Replay(number, ReplayEvent::End(reader.finish()?)).into(), Timestamp::now());
    let elapsed = start.elapsed();
    model
        .screens
        .get::<ReplayScreen>()
        .and_then(|screen| screen.replay.as_ref())
        .filter(|replay| replay.shown().conversation.thread.entries().len() > 64)
        .ok_or("the transcript did not show")?;
    Ok(elapsed)
}
