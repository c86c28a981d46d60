//! Carries out the client's requests, the same way on the desktop and in the browser.

mod agents;
mod backends;
mod fleet;
mod follow;
mod replay;
mod supervisor;
mod worker;

use std::collections::HashMap;

use autopilot_protocol::access::NewLink;
use autopilot_protocol::backend::{Kind, locate};
use autopilot_protocol::client::{FleetRequest, Reply, Request, RoomNews};
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::{NewMessage, Record};
use autopilot_protocol::session::Steering;
use futures::channel::mpsc::{self, Sender};
use futures::future::{AbortHandle, Abortable, join};
use futures::{FutureExt, SinkExt, StreamExt};
use reqwest::Method;

use crate::backoff::{Backoff, persist};
use crate::delivery::Delivery;
use crate::runtime::spawn;
use crate::{Client, Error, rooms};

/// Work of which there is one at a time: starting it ends the one before.
#[derive(PartialEq, Eq, Hash)]
enum Slot {
    Exploration,
    Replay,
    Room,
    OlderPage,
    Preview,
    Lobby(String),
}

/// Starts requests and sends their replies to one channel.
pub struct Session {
    errand: RequestContext,
    running: HashMap<Slot, AbortHandle>,
}

impl Session {
    /// A session with the user's own `hub`, the connections that it keeps, and perhaps one more `remote` backend.
    /// Relative paths start from `folder`, or else from the hub's own folder.
    pub fn new(hub: Client, remote: Option<Client>, folder: Option<String>, replies: Sender<Reply>) -> Self {
        let errand =
            RequestContext { hub, remote, folder, replies, supervisors: supervisor::Supervisors::default() };
        Self { errand, running: HashMap::new() }
    }

    /// Starts `request` in the background.
    pub fn start(&mut self, request: Request) {
        let slot = match &request {
            Request::Explore(..) => Some(Slot::Exploration),
            Request::Replay(..) => Some(Slot::Replay),
            Request::FollowRoom(_) | Request::FollowSupervisor(..) => Some(Slot::Room),
            Request::Older(..) => Some(Slot::OlderPage),
            Request::Fleet(FleetRequest::Preview(..)) => Some(Slot::Preview),
            Request::FollowLobby(backend) | Request::RemoveBackend(backend) => {
                Some(Slot::Lobby(backend.clone()))
            }
            _ => None,
        };
        if slot == Some(Slot::Room) {
            self.running.remove(&Slot::OlderPage).inspect(AbortHandle::abort);
        }
        let (handle, registration) = AbortHandle::new_pair();
        slot.and_then(|slot| self.running.insert(slot, handle)).inspect(AbortHandle::abort);
        spawn(Abortable::new(self.errand.clone().perform(request), registration).map(drop));
    }
}

/// What one request needs.
#[derive(Clone)]
struct RequestContext {
    hub: Client,
    remote: Option<Client>,
    folder: Option<String>,
    replies: Sender<Reply>,
    supervisors: supervisor::Supervisors,
}

fn told<T>(outcome: Result<T, Error>) -> Result<T, String> {
    outcome.map_err(|error| error.to_string())
}

impl RequestContext {
    async fn perform(mut self, request: Request) {
        let reply = match request {
            Request::User { offline } => {
                let client = if offline { self.hub.clone() } else { self.explorer().await };
                // The greeting can do without a name, and the next request names any failure.
                Reply::User(client.user(offline).await.unwrap_or_default())
            }
            Request::Places => Reply::Places(told(self.hub.places(self.folder.as_deref()).await)),
            Request::OwnRepos => Reply::OwnRepos(told(self.explorer().await.own_repos().await)),
            Request::Explore(number, target) => return self.explore(number, &target).await,
            // The list of recent repositories is not worth a message of its own.
            Request::Remember(target) => return drop(self.hub.remember(&target).await),
            Request::Backends => Reply::Backends(persist(|| self.backends()).await.unwrap_or_default()),
            Request::AddBackend(backend) => Reply::BackendAdded(told(self.add_backend(&backend).await)),
            Request::RemoveBackend(id) => {
                Reply::BackendRemoved(told(self.remove_backend(&id).await.map(|()| id)))
            }
            Request::FollowLobby(backend) => return self.follow_lobby(&backend).await,
            Request::FollowRoom(None) => return,
            Request::FollowRoom(Some(room)) => return self.follow_room(&room).await,
            Request::FollowSupervisor(room, runs) => return self.follow_supervisor(&room, &runs).await,
            Request::Older(room, seq) => {
                let page =
                    persist(|| async { self.client_of(&room).await?.page(locate(&room).1, Some(seq)).await })
                        .await;
                Reply::Room(room, RoomNews::Older(told(page)))
            }
            Request::CreateRoom(name) => Reply::RoomCreated(told(self.hub.create_room(&name).await)),
            Request::Send { room, key, message } => return self.send(&room, key, &message).await,
            Request::Stop(room, run) => {
                let outcome = async { self.client_of(&room).await?.cancel_run(run).await }.await;
                return self.tell_if_refused(&room, outcome).await;
            }
            Request::Inquire(number, target, inquiry) => {
                let (sender, clues) = mpsc::channel(0);
                let forward = clues.map(|clue| Ok(Reply::Clue(number, clue))).forward(self.replies.clone());
                return drop(join(self.hub.inquire(&target, &inquiry, sender), forward).await);
            }
            Request::Terminals => Reply::Terminals(told(
                self.hub.json(self.hub.request(Method::GET, &["local", "claude"])).await,
            )),
            Request::InstallHooks => Reply::Terminals(told(
                self.hub.json(self.hub.request(Method::POST, &["local", "claude", "hooks"])).await,
            )),
            Request::Replay(number, source) => return self.replay(number, source).await,
            Request::Fleet(request) => Reply::Fleet(self.fleet(request).await),
            Request::Programs => Reply::Programs(told(self.programs().await)),
            Request::StartAgent(agent) => Reply::AgentStarted(told(self.start_agent(&agent).await)),
            Request::Steer { room, agent, steering } => match self.steer(&room, &agent, &steering).await {
                Ok(started) if steering == Steering::Resume => Reply::AgentStarted(Ok(started)),
                outcome => return self.tell_if_refused(&room, outcome.map(drop)).await,
            },
            Request::Decide { room, approval, verdict } => {
                match self.decide(&room, &approval, &verdict).await {
                    // The room's stream tells what came of it, whoever was first.
                    Ok(()) | Err(Error::Refused { status: 404 | 409, .. }) => return,
                    Err(error) => Reply::Room(room, RoomNews::Undecided(approval, error.to_string())),
                }
            }
            Request::Share(room, role) => {
                let link = NewLink {
                    room_id: Some(locate(&room).1.to_owned()),
                    role: Some(role),
                    expires_in_s: None,
                };
                Reply::Shared(role, told(async { self.client_of(&room).await?.share(&link).await }.await))
            }
            Request::Links(room) => {
                Reply::Links(told(async { self.client_of(&room).await?.links().await }.await))
            }
            Request::Revoke(room, id) => {
                let revoke = async {
                    let client = self.client_of(&room).await?;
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

    async fn news(&mut self, room: &str, news: RoomNews) {
        self.reply(Reply::Room(room.to_owned(), news)).await;
    }

    async fn explore(&self, number: u64, target: &Target) {
        let client =
            if matches!(target, Target::Folder(_)) { self.hub.clone() } else { self.explorer().await };
        let (sender, findings) = mpsc::channel(0);
        let forward =
            findings.map(|finding| Ok(Reply::Finding(number, finding))).forward(self.replies.clone());
        let _ = join(client.explore(target, self.folder.as_deref(), sender), forward).await;
    }

    /// For a command whose success the room's stream tells. A 404 means that it was settled already.
    async fn tell_if_refused(&mut self, room: &str, outcome: Result<(), Error>) {
        if let Some(error) = outcome.err().filter(|error| !error.is_not_found()) {
            self.news(room, RoomNews::Refused(error.to_string())).await;
        }
    }

    async fn send(&mut self, room: &str, key: String, message: &NewMessage) {
        let (delivery, mut backoff) = (Delivery::new(locate(room).1, &key, message), Backoff::default());
        loop {
            let outcome = match self.client_of(room).await {
                Ok(client) if client.known_kind() == Some(Kind::Supervisor) => {
                    self.ask_supervisor(&client, room, &key, &message.content).await
                }
                Ok(client) => self.post_message(&client, room, &key, &delivery).await,
                Err(error) => Err(error),
            };
            match outcome {
                Ok(()) => return,
                Err(error) if error.is_transient() => {
                    self.reply(Reply::SendDelayed(key.clone())).await;
                    backoff.wait(&error).await;
                }
                Err(error) => return self.reply(Reply::Sent(key.clone(), Err(error.to_string()))).await,
            }
        }
    }

    async fn post_message(
        &mut self,
        client: &Client,
        room: &str,
        key: &str,
        delivery: &Delivery<'_>,
    ) -> Result<(), Error> {
        let Some(Record::Message(mut stored)) = rooms::record(&delivery.attempt(client).await?) else {
            return Err(Error::Malformed(client.host()));
        };
        room.clone_into(&mut stored.room_id);
        self.reply(Reply::Sent(key.to_owned(), Ok(Some(Record::Message(stored))))).await;
        Ok(())
    }
}
