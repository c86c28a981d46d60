//! Following a Rooms worker, which has no timeline route and may have no lobby.

use std::time::Duration;

use autopilot_backends::worker::Decoder;
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{Connection, LobbyEvent, RoomEvent};
use autopilot_protocol::decoded::Decoded;
use autopilot_protocol::ids::{BackendId, RoomId};
use reqwest::Method;
use serde_json::Value;

use super::context::RequestContext;
use crate::runtime::sleep;
use crate::{Client, Error, Event, Feed};

const DERIVED: &str = "This worker has no agent events, so status is derived from what it does send.";
const ROOMS_IN_INBOX: usize = 20;
const ROOM_LIST_GAP: Duration = Duration::from_secs(15);

/// The optional routes that have not yet answered 404.
struct OptionalRoutes {
    events: bool,
    logs: bool,
}

impl RequestContext {
    /// Reads the room list now and then, until that fails.
    pub(super) async fn poll_worker_rooms(
        &mut self,
        backend: &BackendId,
        client: &Client,
    ) -> Result<(), Error> {
        let mut known = None;
        loop {
            let mut rooms = client.rooms().await?;
            // The two versions list them in opposite orders.
            rooms.sort_by_key(|room| std::cmp::Reverse(room.created_at));
            // No route tells of all rooms at once, so the newest are asked one by one. The older worker has no reviews.
            for room in rooms.iter_mut().take(ROOMS_IN_INBOX) {
                match client
                    .json::<Value>(client.request(Method::GET, &["rooms", &room.id, "messages", "pages"]))
                    .await
                {
                    Ok(page) => room.waiting = autopilot_backends::worker::waiting(&page["messages"]),
                    Err(error) if error.is_not_found() => break,
                    Err(error) => return Err(error),
                }
            }
            if known.replace(rooms.clone()).as_ref() != Some(&rooms) {
                self.send_lobby_event(backend, LobbyEvent::Rooms(rooms)).await;
                self.send_lobby_event(backend, LobbyEvent::Connection(Connection::Live)).await;
            }
            sleep(ROOM_LIST_GAP).await;
        }
    }

    pub(super) async fn read_worker_room(&mut self, client: &Client, room: &RoomId) -> Result<(), Error> {
        let id = &*room.name;
        let mut feed = Feed::room(client.clone(), id, Some(0));
        let mut decoder = Decoder::default();
        let mut routes = OptionalRoutes { events: true, logs: true };
        loop {
            let event = match feed.next().await? {
                Event::Opened => {
                    // Messages first, since logs are placed by them.
                    let mut decoded =
                        decoder.reply(&["messages"], Value::Array(feed.take_missed()), Timestamp::now());
                    let outcome = catch_up(client, id, &mut decoder, &mut routes, &mut decoded).await;
                    self.send_room_event(room, RoomEvent::Decoded(decoded)).await;
                    self.send_room_event(
                        room,
                        RoomEvent::Remark((!routes.events).then(|| DERIVED.to_owned())),
                    )
                    .await;
                    RoomEvent::Connection(match outcome {
                        Ok(()) => Connection::Live,
                        Err(error) if error.is_transient() => {
                            feed.restart(error.clone());
                            error.to_connection()
                        }
                        Err(error) => return Err(error),
                    })
                }
                Event::Frame(text, _) => RoomEvent::Decoded(
                    decoder
                        .frame(serde_json::from_str(&text).unwrap_or(Value::String(text)), Timestamp::now()),
                ),
                Event::Lost(error) => RoomEvent::Connection(error.to_connection()),
            };
            self.send_room_event(room, event).await;
        }
    }
}

/// Reads all that a socket does not replay, besides messages.
async fn catch_up(
    client: &Client,
    room: &str,
    decoder: &mut Decoder,
    routes: &mut OptionalRoutes,
    decoded: &mut Decoded,
) -> Result<(), Error> {
    for (route, is_offered) in [("logs", &mut routes.logs), ("events", &mut routes.events)] {
        if *is_offered {
            *is_offered = read(client, room, &[route], decoder, decoded).await?;
        }
    }
    for review in decoder.pending_reviews() {
        read(client, room, &["permission-reviews", &review], decoder, decoded).await?;
    }
    Ok(())
}

/// Decodes a route's reply, and says whether the worker has that route.
async fn read(
    client: &Client,
    room: &str,
    route: &[&str],
    decoder: &mut Decoder,
    decoded: &mut Decoded,
) -> Result<bool, Error> {
    match client.json(client.request(Method::GET, &[&["rooms", room], route].concat())).await {
        Ok(body) => decoded.extend([decoder.reply(route, body, Timestamp::now())]),
        Err(error) if error.is_not_found() => return Ok(false),
        Err(error) => return Err(error),
    }
    Ok(true)
}
