//! What one request needs, and how it answers.

use autopilot_protocol::client::{LobbyEvent, Reply, RoomEvent};
use autopilot_protocol::ids::{BackendId, RoomId};
use futures::SinkExt;
use futures::channel::mpsc::Sender;

use super::supervisor_state::Supervisors;
use crate::Client;

#[derive(Clone)]
pub(super) struct RequestContext {
    pub hub: Client,
    /// The backend that `--url` named.
    pub remote: Option<Client>,
    /// Where relative paths start from.
    pub folder: Option<String>,
    pub replies: Sender<Reply>,
    pub supervisors: Supervisors,
}

impl RequestContext {
    pub(super) async fn reply(&mut self, reply: Reply) {
        // This fails only once the interface has closed.
        let _ = self.replies.send(reply).await;
    }

    pub(super) async fn send_room_event(&mut self, room: &RoomId, event: RoomEvent) {
        self.reply(Reply::Room(room.clone(), event)).await;
    }

    pub(super) async fn send_lobby_event(&mut self, backend: &BackendId, event: LobbyEvent) {
        self.reply(Reply::Lobby(backend.clone(), event)).await;
    }
}
