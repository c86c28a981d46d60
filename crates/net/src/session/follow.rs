//! Keeps each backend's room list, and the open room, up to date.

use autopilot_backends::worker::not_understood;
use autopilot_protocol::Timestamp;
use autopilot_protocol::backend::{Kind, SUPERVISOR_ROOM, locate, qualify};
use autopilot_protocol::client::{Connection, LobbyNews, Reply, RoomNews};
use autopilot_protocol::room::{Frame, Notice, Room};

use super::RequestContext;
use crate::backoff::persist;
use crate::{Client, Error, Event, Feed};

/// A smaller change in the clocks' difference is only the network's delay, and not worth a frame.
const CLOCK_TOLERANCE_MS: u64 = 1_500;

/// What a failure means for a connection.
pub(super) fn after(error: &Error) -> Connection {
    if error.is_transient() {
        Connection::Reconnecting(error.to_string())
    } else {
        Connection::Closed(error.to_string())
    }
}

impl RequestContext {
    pub(super) async fn lobby(&mut self, backend: &str, mut news: LobbyNews) {
        let rooms = match &mut news {
            LobbyNews::Rooms(rooms) => rooms.as_mut_slice(),
            LobbyNews::Changed(room) => std::slice::from_mut(room),
            _ => &mut [],
        };
        rooms.iter_mut().for_each(|room| room.id = qualify(backend, &room.id));
        self.reply(Reply::Lobby(backend.to_owned(), news)).await;
    }

    /// Reads again after each failure that may pass, and tells of every failure.
    pub(super) async fn follow<Reading: Future<Output = Result<(), Error>>>(
        &self,
        read: impl Fn(Self) -> Reading,
        tell: impl Fn(Connection) -> Reply,
    ) {
        let attempt = || async {
            let outcome = read(self.clone()).await;
            if let Err(error) = &outcome {
                self.clone().reply(tell(after(error))).await;
            }
            outcome
        };
        let _already_told = persist(attempt).await;
    }

    pub(super) async fn follow_lobby(&self, backend: &str) {
        let tell = |state| Reply::Lobby(backend.to_owned(), LobbyNews::Connection(state));
        self.follow(|mut errand| async move { errand.read_lobby(backend).await }, tell).await;
    }

    async fn read_lobby(&mut self, backend: &str) -> Result<(), Error> {
        let client = self.client(backend).await?;
        let rooms = match client.kind().await? {
            Kind::Hub => return self.read_hub_lobby(backend, &client).await,
            Kind::RoomsWorker => return self.poll_worker_rooms(backend, &client).await,
            Kind::Supervisor => vec![Room {
                id: SUPERVISOR_ROOM.to_owned(),
                name: "Conversation".to_owned(),
                ..Room::default()
            }],
            Kind::AutopilotWorker => Vec::new(),
        };
        // Listed first, so that a draft can still be reached when the key has expired.
        self.lobby(backend, LobbyNews::Rooms(rooms)).await;
        client.check_key().await?;
        self.lobby(backend, LobbyNews::Connection(Connection::Live)).await;
        Ok(())
    }

    async fn read_hub_lobby(&mut self, backend: &str, client: &Client) -> Result<(), Error> {
        let (mut feed, mut offset) = (Feed::lobby(client.clone()), None);
        loop {
            let news = match feed.next().await? {
                // The socket first and the list second, so that no change falls between them.
                Event::Opened => {
                    self.lobby(backend, LobbyNews::Rooms(client.rooms().await?)).await;
                    if backend.is_empty() {
                        self.compare_releases().await?;
                    }
                    Some(LobbyNews::Connection(Connection::Live))
                }
                Event::Lost(error) => Some(LobbyNews::Connection(after(&error))),
                Event::Frame(_, Some(Frame::Notice(notice))) => match notice {
                    Notice::RoomCreated(room) | Notice::RoomUpdated(room) => Some(LobbyNews::Changed(room)),
                    Notice::RoomDeleted { id } => Some(LobbyNews::Deleted(qualify(backend, &id))),
                    Notice::Clock { now } => clock_news(&mut offset, now),
                },
                Event::Frame(..) => None,
            };
            if let Some(news) = news {
                self.lobby(backend, news).await;
            }
        }
    }

    /// A page outlives an upgrade of its hub.
    async fn compare_releases(&mut self) -> Result<(), Error> {
        let about: serde_json::Value =
            self.hub.json(self.hub.request(reqwest::Method::GET, &["hub"])).await?;
        if let Some(other) = about["version"].as_str().filter(|version| *version != env!("CARGO_PKG_VERSION"))
        {
            self.reply(Reply::OtherRelease(other.to_owned())).await;
        }
        Ok(())
    }

    pub(super) async fn follow_room(&self, room: &str) {
        let tell = |state| Reply::Room(room.to_owned(), RoomNews::Connection(state));
        self.follow(|mut errand| async move { errand.read_room(room).await }, tell).await;
    }

    async fn read_room(&mut self, room: &str) -> Result<(), Error> {
        let ((backend, id), client) = (locate(room), self.client_of(room).await?);
        if client.kind().await? != Kind::Hub {
            return self.read_worker_room(&client, room).await;
        }
        let page = client.page(id, None).await?;
        let (mut feed, mut unknown_frames) = (Feed::room(client, id, Some(page.last_seq)), 0);
        if let Some(news) = clock_news(&mut None, page.now) {
            self.lobby(backend, news).await;
        }
        self.news(room, RoomNews::Latest(page)).await;
        loop {
            let news = match feed.next().await? {
                Event::Opened => RoomNews::Connection(Connection::Live),
                Event::Lost(error) => RoomNews::Connection(after(&error)),
                Event::Frame(_, Some(Frame::Record(record))) => RoomNews::Record(record),
                Event::Frame(text, _) => {
                    unknown_frames += 1;
                    RoomNews::Decoded(not_understood(&text, unknown_frames, Timestamp::now()))
                }
            };
            self.news(room, news).await;
        }
    }
}

fn clock_news(known: &mut Option<i64>, backend_now: Timestamp) -> Option<LobbyNews> {
    let offset = backend_now.0.saturating_sub(Timestamp::now().0);
    known
        .is_none_or(|known| known.abs_diff(offset) > CLOCK_TOLERANCE_MS)
        .then(|| LobbyNews::ClockOffset(*known.insert(offset)))
}
