//! Carries out the client's requests, the same way on the desktop and in the browser.

mod follow;

use autopilot_protocol::access::{NewLink, Role};
use autopilot_protocol::client::{Reply, Request, RoomNews};
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::NewMessage;
use futures::channel::mpsc::{self, Sender};
use futures::future::{AbortHandle, Abortable, join};
use futures::{FutureExt, SinkExt, StreamExt};
use serde_json::Value;

use crate::backoff::{Backoff, persist};
use crate::runtime::spawn;
use crate::{Client, Error, Kind, rooms};

/// Starts requests and sends their replies to one channel.
pub struct Session {
    worker: Worker,
    exploration: Option<AbortHandle>,
    room: Option<AbortHandle>,
    older_page: Option<AbortHandle>,
}

impl Session {
    /// A session with the user's own `hub`, and perhaps a `remote` backend that stands in for what it offers.
    /// Relative paths start from `folder`, or else from the hub's own folder.
    pub fn new(hub: Client, remote: Option<Client>, folder: Option<String>, replies: Sender<Reply>) -> Self {
        Self {
            worker: Worker { hub, remote, folder, replies },
            exploration: None,
            room: None,
            older_page: None,
        }
    }

    /// Starts `request` in the background.
    pub fn start(&mut self, request: Request) {
        let (handle, registration) = AbortHandle::new_pair();
        let superseded = match request {
            Request::Explore(..) => [self.exploration.replace(handle), None],
            Request::FollowRoom(_) => [self.room.replace(handle), self.older_page.take()],
            Request::Older(..) => [self.older_page.replace(handle), None],
            _ => [None, None],
        };
        superseded.iter().flatten().for_each(AbortHandle::abort);
        spawn(Abortable::new(self.worker.clone().perform(request), registration).map(drop));
    }
}

#[derive(Clone)]
struct Worker {
    hub: Client,
    remote: Option<Client>,
    folder: Option<String>,
    replies: Sender<Reply>,
}

fn told<T>(outcome: Result<T, Error>) -> Result<T, String> {
    outcome.map_err(|error| error.to_string())
}

impl Worker {
    async fn perform(mut self, request: Request) {
        let reply = match request {
            Request::User { offline } => {
                let client = if offline { &self.hub } else { self.github() };
                // The greeting can do without a name, and the next request names any failure.
                Reply::User(client.user(offline).await.unwrap_or_default())
            }
            Request::Places => Reply::Places(told(self.hub.places(self.folder.as_deref()).await)),
            Request::OwnRepos => Reply::OwnRepos(told(self.github().own_repos().await)),
            Request::Explore(number, target) => return self.explore(number, &target).await,
            // The list of recent repositories is not worth a message of its own.
            Request::Remember(target) => return drop(self.hub.remember(&target).await),
            Request::FollowLobby => return self.follow_lobby().await,
            Request::FollowRoom(None) => return,
            Request::FollowRoom(Some(room)) => return self.follow_room(&room).await,
            Request::Older(room, seq) => {
                let page = persist(|| async { self.rooms().await?.page(&room, Some(seq)).await }).await;
                Reply::Room(room, RoomNews::Older(told(page)))
            }
            Request::CreateRoom(name) => {
                Reply::RoomCreated(told(async { self.rooms().await?.create_room(&name).await }.await))
            }
            Request::Send { room, key, message } => self.send(&room, key, &message).await,
            Request::Share(room, role) => self.share(room, role).await,
            Request::Links => Reply::Links(told(async { self.rooms().await?.links().await }.await)),
            Request::Revoke(id) => {
                let revoke = async {
                    let client = self.rooms().await?;
                    client.revoke(&id).await?;
                    client.links().await
                };
                Reply::Links(told(revoke.await))
            }
        };
        self.reply(reply).await;
    }

    async fn reply(&mut self, reply: Reply) {
        // This fails only once the interface has closed.
        let _ = self.replies.send(reply).await;
    }

    fn github(&self) -> &Client {
        self.remote.as_ref().unwrap_or(&self.hub)
    }

    /// An Autopilot worker has no rooms, so beside one the hub's are shown.
    async fn rooms(&self) -> Result<Client, Error> {
        Ok(match &self.remote {
            Some(remote) if remote.kind().await? == Kind::Rooms => remote.clone(),
            _ => self.hub.clone(),
        })
    }

    async fn explore(&self, number: u64, target: &Target) {
        let client = if matches!(target, Target::Folder(_)) { &self.hub } else { self.github() };
        let (sender, findings) = mpsc::channel(0);
        let forward =
            findings.map(|finding| Ok(Reply::Finding(number, finding))).forward(self.replies.clone());
        let _ = join(client.explore(target, self.folder.as_deref(), sender), forward).await;
    }

    async fn send(&mut self, room: &str, key: String, message: &NewMessage) -> Reply {
        let mut backoff = Backoff::new();
        loop {
            let post = async {
                let client = self.rooms().await?;
                let stored: Value = client.post(&["rooms", room, "messages"], &key, message).await?;
                rooms::record(&stored).ok_or_else(|| Error::Malformed(client.host()))
            };
            match post.await {
                Err(error) if error.is_transient() => {
                    self.reply(Reply::SendDelayed(key.clone())).await;
                    backoff.wait(&error).await;
                }
                outcome => return Reply::Sent(key, told(outcome)),
            }
        }
    }

    async fn share(&self, room: String, role: Role) -> Reply {
        let link = NewLink { room_id: Some(room), role: Some(role), expires_in_s: None };
        Reply::Shared(role, told(async { self.rooms().await?.share(&link).await }.await))
    }
}
