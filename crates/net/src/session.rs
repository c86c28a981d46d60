//! Carries out the client's requests, the same way on the desktop and in the browser.

mod agents;
mod backends;
mod browse;
mod composer;
mod context;
mod dispatch;
mod fleet;
mod follow;
mod history;
mod inbox;
mod replay;
mod review;
mod send;
mod supervisor;
mod supervisor_state;
mod tasks;
mod worker;

use std::collections::HashMap;

use autopilot_protocol::client::{FleetRequest, Reply, Request, ReviewRequest, TaskRequest};
use autopilot_protocol::ids::{BackendId, RoomId};
use futures::FutureExt;
use futures::channel::mpsc::Sender;
use futures::future::{AbortHandle, Abortable};

use crate::Client;
use crate::runtime::spawn;
use context::RequestContext;

/// Work of which there is one at a time: starting it ends the one before.
#[derive(PartialEq, Eq, Hash)]
enum Slot {
    Exploration,
    Replay,
    Preview,
    Lobby(BackendId),
    Room(RoomId),
    OlderPage(RoomId),
    TaskSearch(BackendId),
    ChangesSearch,
    CheckOutput,
}

/// Starts requests and sends their replies to one channel.
pub struct Session {
    context: RequestContext,
    running: HashMap<Slot, AbortHandle>,
}

impl Session {
    /// A session with the user's own `hub`, the connections that it keeps, and perhaps one more `remote`
    /// backend. Relative paths start from `folder`, or else from the hub's own folder.
    pub fn new(hub: Client, remote: Option<Client>, folder: Option<String>, replies: Sender<Reply>) -> Self {
        let context = RequestContext { hub, remote, folder, replies, supervisors: Default::default() };
        Self { context, running: HashMap::new() }
    }

    /// Starts `request` in the background.
    pub fn start(&mut self, request: Request) {
        let slot = match &request {
            Request::UnfollowRoom(room) => return self.unfollow(room),
            Request::FollowRoom(room) | Request::FollowSupervisor(room, _) => {
                self.unfollow(room);
                Some(Slot::Room(room.clone()))
            }
            Request::Older(room, _) => Some(Slot::OlderPage(room.clone())),
            Request::Task(TaskRequest::Search(backend, _)) => Some(Slot::TaskSearch(backend.clone())),
            Request::Review(_, ReviewRequest::Find(..)) => Some(Slot::ChangesSearch),
            Request::Review(_, ReviewRequest::CheckOutput { .. }) => Some(Slot::CheckOutput),
            Request::Explore(..) => Some(Slot::Exploration),
            Request::Replay(..) => Some(Slot::Replay),
            Request::Fleet(FleetRequest::Preview(..)) => Some(Slot::Preview),
            Request::FollowLobby(backend) | Request::RemoveBackend(backend) => {
                Some(Slot::Lobby(backend.clone()))
            }
            _ => None,
        };
        let (handle, registration) = AbortHandle::new_pair();
        if let Some(slot) = slot {
            self.abort(&slot);
            self.running.insert(slot, handle);
        }
        spawn(Abortable::new(self.context.clone().perform(request), registration).map(drop));
    }

    fn unfollow(&mut self, room: &RoomId) {
        self.abort(&Slot::Room(room.clone()));
        self.abort(&Slot::OlderPage(room.clone()));
    }

    fn abort(&mut self, slot: &Slot) {
        if let Some(handle) = self.running.remove(slot) {
            handle.abort();
        }
    }
}
