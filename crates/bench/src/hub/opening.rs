//! Opens a small room and a huge one as the client does: the latest page, the model, and a live socket.

use std::time::Duration;

use autopilot_model::{ConversationId, Effect, Launch, Message, Model, Opening};
use autopilot_net::{Client, Session};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{Connection, Request};
use autopilot_protocol::ids::RoomId;
use futures::StreamExt;
use futures::channel::mpsc;
use rusqlite::{Connection as Database, params};
use tokio::time::Instant;

use super::Bench;
use super::load::event;
use crate::Result;

const SIZES: [u64; 2] = [1_000, 1_000_000];
const ROUNDS: usize = 31;

/// The times for each size, taken in turns.
pub(super) async fn times(bench: &Bench) -> Result<[Vec<Duration>; 2]> {
    let rooms = [fill(bench, SIZES[0]).await?, fill(bench, SIZES[1]).await?];
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (room, times) in rooms.iter().zip(&mut times) {
            let (elapsed, entries) = open(&bench.client, room).await?;
            if entries != 200 {
                return Err(format!("the room opened with {entries} entries").into());
            }
            times.push(elapsed);
        }
    }
    Ok(times)
}

/// Posts one event and copies its row, since posting a million would take minutes.
async fn fill(bench: &Bench, size: u64) -> Result<String> {
    let room = bench.client.create_room("history").await?.id;
    bench.client.push_event(&room, &event(0)).await?;
    let db = Database::open(bench.home.path().join("hub.db"))?;
    db.execute_batch(
        "PRAGMA synchronous = OFF; PRAGMA cache_size = -500000; PRAGMA wal_autocheckpoint = 0;",
    )?;
    let number: i64 = db.query_row(
        "UPDATE rooms SET last_seq = ?2, indexed_seq = ?2 WHERE id = ?1 RETURNING number",
        params![room, size],
        |row| row.get(0),
    )?;
    let (frame, created_at): (String, i64) =
        db.query_row("SELECT frame, created_at FROM records WHERE room = ?1", [number], |row| {
            row.try_into()
        })?;
    db.execute(
        "WITH RECURSIVE copies (seq) AS (SELECT 2 UNION ALL SELECT seq + 1 FROM copies WHERE seq < ?2)
         INSERT INTO records (room, seq, kind, author, event_type, created_at, frame)
         SELECT ?1, seq, 'event', 'agent-0', 'tool_use', ?3, ?4 || seq || '}}' FROM copies",
        params![number, size, created_at, frame.strip_suffix("1}}").ok_or("a frame ends with its number")?],
    )?;
    db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
    Ok(room)
}

/// The time that it took, and the entries that the room then shows.
pub(crate) async fn open(client: &Client, room: &str) -> Result<(Duration, usize)> {
    let start = Instant::now();
    let (sender, mut replies) = mpsc::channel(16);
    let mut session = Session::new(client.clone(), None, None, sender);
    let mut model = Model::new(Launch { opening: Opening::Room(room.to_owned()), ..Launch::default() });
    for effect in model.update(Message::Started, Timestamp::now()) {
        if let Effect::Request(request @ Request::FollowRoom(_)) = effect {
            session.start(request);
        }
    }
    let id = RoomId::local(room);
    while let Some(open) =
        model.stores.rooms.open_room(&id).filter(|open| open.connection != Connection::Live)
    {
        if open.connection != Connection::Connecting {
            return Err(format!("the room did not open: {:?}", open.connection).into());
        }
        model.update(replies.next().await.ok_or("the session ended")?.into(), Timestamp::now());
    }
    let elapsed = start.elapsed();
    session.start(Request::UnfollowRoom(id.clone()));
    let channel =
        model.stores.rooms.conversation(&ConversationId::channel(id)).ok_or("the room has no channel")?;
    Ok((elapsed, channel.thread.entries().len()))
}
