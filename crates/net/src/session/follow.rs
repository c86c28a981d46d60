//! Keeps the room list and the open room up to date.

use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{Connection, Reply, RoomNews};
use autopilot_protocol::room::{Frame, Notice};

use super::Worker;
use crate::backoff::Backoff;
use crate::{Error, Event, Feed};

/// A smaller change in the clocks' difference is only the network's delay, and not worth a frame.
const CLOCK_TOLERANCE_MS: u64 = 1_500;

impl Worker {
    pub(super) async fn follow_lobby(&mut self) {
        let mut backoff = Backoff::new();
        let failure = loop {
            match self.read_lobby().await {
                error if error.is_transient() => {
                    self.reply(Reply::LobbyConnection(Connection::Reconnecting(error.to_string()))).await;
                    backoff.wait(&error).await;
                }
                error => break error,
            }
        };
        self.reply(Reply::LobbyConnection(Connection::Closed(failure.to_string()))).await;
    }

    async fn read_lobby(&mut self) -> Error {
        let client = match self.rooms().await {
            Ok(client) => client,
            Err(error) => return error,
        };
        let (mut feed, mut offset) = (Feed::lobby(client.clone()), None);
        loop {
            let reply = match feed.next().await {
                Err(error) => return error,
                // The socket first and the list second, so that no change falls between them.
                Ok(Event::Opened) => match client.rooms().await {
                    Ok(rooms) => {
                        self.reply(Reply::Rooms(rooms)).await;
                        Reply::LobbyConnection(Connection::Live)
                    }
                    Err(error) if error.is_transient() => {
                        feed.restart(error);
                        continue;
                    }
                    Err(error) => return error,
                },
                Ok(Event::Lost(error)) => Reply::LobbyConnection(Connection::Reconnecting(error.to_string())),
                Ok(Event::Frame(_, Some(Frame::Notice(notice)))) => match notice {
                    Notice::RoomCreated(room) | Notice::RoomUpdated(room) => Reply::RoomChanged(room),
                    Notice::RoomDeleted { id } => Reply::RoomDeleted(id),
                    Notice::Clock { now } => {
                        self.set_clock(&mut offset, now).await;
                        continue;
                    }
                },
                Ok(Event::Frame(..)) => continue,
            };
            self.reply(reply).await;
        }
    }

    pub(super) async fn follow_room(&mut self, room: &str) {
        let mut backoff = Backoff::new();
        let mut feed = loop {
            match self.load_room(room).await {
                Ok(feed) => break feed,
                Err(error) if error.is_transient() => {
                    self.connection(room, Connection::Reconnecting(error.to_string())).await;
                    backoff.wait(&error).await;
                }
                Err(error) => return self.connection(room, Connection::Closed(error.to_string())).await,
            }
        };
        loop {
            match feed.next().await {
                Ok(Event::Opened) => self.connection(room, Connection::Live).await,
                Ok(Event::Frame(_, Some(Frame::Record(record)))) => {
                    self.reply(Reply::Room(room.to_owned(), RoomNews::Record(record))).await
                }
                Ok(Event::Frame(..)) => {}
                Ok(Event::Lost(error)) => {
                    self.connection(room, Connection::Reconnecting(error.to_string())).await
                }
                Err(error) => return self.connection(room, Connection::Closed(error.to_string())).await,
            }
        }
    }

    async fn load_room(&mut self, room: &str) -> Result<Feed, Error> {
        let client = self.rooms().await?;
        let page = client.page(room, None).await?;
        let feed = Feed::room(client, room, Some(page.last_seq));
        self.set_clock(&mut None, page.now).await;
        self.reply(Reply::Room(room.to_owned(), RoomNews::Latest(page))).await;
        Ok(feed)
    }

    async fn connection(&mut self, room: &str, connection: Connection) {
        self.reply(Reply::Room(room.to_owned(), RoomNews::Connection(connection))).await;
    }

    async fn set_clock(&mut self, known: &mut Option<i64>, backend_now: Timestamp) {
        let offset = backend_now.0.saturating_sub(Timestamp::now().0);
        if known.is_none_or(|known| known.abs_diff(offset) > CLOCK_TOLERANCE_MS) {
            self.reply(Reply::ClockOffset(*known.insert(offset))).await;
        }
    }
}
