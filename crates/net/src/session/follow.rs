//! Keeps each backend's rooms and tasks, and each open room, up to date.

use autopilot_backends::worker::not_understood;
use autopilot_protocol::Timestamp;
use autopilot_protocol::about::{About, Capability, Terms};
use autopilot_protocol::backend::Kind;
use autopilot_protocol::client::{Connection, LobbyEvent, Reply, RoomEvent};
use autopilot_protocol::ids::{BackendId, RoomId};
use autopilot_protocol::room::{Frame, Notice, Room};
use futures::future::try_join3;

use super::context::RequestContext;
use super::tasks::first_tasks;
use crate::backoff::retry_transient;
use crate::{Client, Error, Event, Feed};

/// A smaller change in the clocks' difference is only the network's delay, and not worth a frame.
const CLOCK_TOLERANCE_MS: u64 = 1_500;

impl RequestContext {
    /// Reads again after each failure that may pass, and reports every failure.
    pub(super) async fn follow<Reading: Future<Output = Result<(), Error>>>(
        &self,
        read: impl Fn(Self) -> Reading,
        to_reply: impl Fn(Connection) -> Reply,
    ) {
        let attempt = || async {
            let outcome = read(self.clone()).await;
            if let Err(error) = &outcome {
                self.clone().reply(to_reply(error.to_connection())).await;
            }
            outcome
        };
        let _already_reported = retry_transient(attempt).await;
    }

    pub(super) async fn follow_lobby(&self, backend: &BackendId) {
        let to_reply = |state| Reply::Lobby(backend.clone(), LobbyEvent::Connection(state));
        self.follow(|mut context| async move { context.read_lobby(backend).await }, to_reply).await;
    }

    async fn read_lobby(&mut self, backend: &BackendId) -> Result<(), Error> {
        let client = self.client(backend).await?;
        let rooms = match client.kind().await? {
            Kind::Hub => return self.read_hub_lobby(backend, &client).await,
            Kind::RoomsWorker => return self.poll_worker_rooms(backend, &client).await,
            Kind::Supervisor => vec![Room {
                id: backend.supervisor_room().name.to_string(),
                name: "Conversation".to_owned(),
                ..Room::default()
            }],
            Kind::AutopilotWorker => Vec::new(),
        };
        // Listed first, so that a draft can still be reached when the key has expired.
        self.send_lobby_event(backend, LobbyEvent::Rooms(rooms)).await;
        client.check_key().await?;
        self.send_lobby_event(backend, LobbyEvent::Connection(Connection::Live)).await;
        Ok(())
    }

    async fn read_hub_lobby(&mut self, backend: &BackendId, client: &Client) -> Result<(), Error> {
        let mut feed = Feed::lobby(client.clone());
        let mut offset = None;
        loop {
            let event = match feed.next().await? {
                // The socket first and the list second, so that no change falls between them.
                Event::Opened => {
                    let (about, rooms, tasks) =
                        try_join3(client.about(), client.rooms_beside_tasks(), first_tasks(client)).await?;
                    self.report_terms(backend, client, about).await?;
                    self.send_lobby_event(backend, LobbyEvent::Rooms(rooms)).await;
                    self.send_lobby_event(backend, tasks).await;
                    Some(LobbyEvent::Connection(Connection::Live))
                }
                Event::Lost(error) => Some(LobbyEvent::Connection(error.to_connection())),
                Event::Frame(_, Some(Frame::Notice(notice))) => match notice {
                    Notice::RoomCreated(room) | Notice::RoomUpdated(room) => Some(LobbyEvent::Changed(room)),
                    Notice::RoomDeleted { id } => Some(LobbyEvent::Deleted(id)),
                    Notice::Clock { now } => clock_event(&mut offset, now),
                    Notice::TaskUpdated { task } => Some(LobbyEvent::TaskChanged(task)),
                    Notice::PushDevices { count } => Some(LobbyEvent::PushDevices(count)),
                    Notice::TaskDeleted { id } => Some(LobbyEvent::TaskDeleted(id)),
                },
                Event::Frame(..) => None,
            };
            if let Some(event) = event {
                self.send_lobby_event(backend, event).await;
            }
        }
    }

    async fn report_terms(
        &mut self,
        backend: &BackendId,
        client: &Client,
        about: About,
    ) -> Result<(), Error> {
        let About { version, capabilities, .. } = about;
        // A page outlives an upgrade of its hub.
        if backend.is_local() && version != env!("CARGO_PKG_VERSION") {
            self.reply(Reply::OtherRelease(version)).await;
        }
        let mut terms = Terms { capabilities, ..Terms::default() };
        if !backend.is_local() || terms.capabilities.contains(&Capability::PublishedRooms) {
            let user = client.user(true).await?;
            (terms.role, terms.member) = (user.role, user.member);
        }
        self.send_lobby_event(backend, LobbyEvent::Terms(terms)).await;
        Ok(())
    }

    pub(super) async fn follow_room(&self, room: &RoomId) {
        let to_reply = |state| Reply::Room(room.clone(), RoomEvent::Connection(state));
        self.follow(|mut context| async move { context.read_room(room).await }, to_reply).await;
    }

    async fn read_room(&mut self, room: &RoomId) -> Result<(), Error> {
        let RoomId { backend, name } = room;
        let client = self.client(backend).await?;
        if client.kind().await? != Kind::Hub {
            return self.read_worker_room(&client, room).await;
        }
        let page = client.page(name, None).await?;
        let mut feed = Feed::room(client, name, Some(page.last_seq));
        let mut unknown_frames = 0;
        if let Some(event) = clock_event(&mut None, page.now) {
            self.send_lobby_event(backend, event).await;
        }
        self.send_room_event(room, RoomEvent::Latest(page)).await;
        loop {
            let event = match feed.next().await? {
                Event::Opened => RoomEvent::Connection(Connection::Live),
                Event::Lost(error) => RoomEvent::Connection(error.to_connection()),
                Event::Frame(_, Some(Frame::Record(record))) => RoomEvent::Record(record),
                Event::Frame(text, _) => {
                    unknown_frames += 1;
                    RoomEvent::Decoded(not_understood(&text, unknown_frames, Timestamp::now()))
                }
            };
            self.send_room_event(room, event).await;
        }
    }
}

fn clock_event(known: &mut Option<i64>, backend_now: Timestamp) -> Option<LobbyEvent> {
    let offset = backend_now.0.saturating_sub(Timestamp::now().0);
    known
        .is_none_or(|known| known.abs_diff(offset) > CLOCK_TOLERANCE_MS)
        .then(|| LobbyEvent::ClockOffset(*known.insert(offset)))
}
