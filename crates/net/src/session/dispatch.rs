//! Which call serves each request, and which reply it gives.

use autopilot_protocol::access::{Link, MadeLink, NewLink, Role};
use autopilot_protocol::api_error::{ApiError, ApiResult, ErrorKind};
use autopilot_protocol::client::{Reply, Request, RoomEvent};
use autopilot_protocol::ids::{BackendId, RoomId, Seq};
use autopilot_protocol::inquiry::Inquiry;
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::Page;
use autopilot_protocol::session::Steering;
use autopilot_protocol::terminal::Terminals;
use futures::StreamExt;
use futures::channel::mpsc;
use futures::future::join;
use reqwest::Method;

use super::context::RequestContext;
use crate::Error;
use crate::backoff::retry_transient;

impl RequestContext {
    pub(super) async fn perform(mut self, request: Request) {
        let reply = match request {
            Request::User { offline } => {
                let client = if offline { self.hub.clone() } else { self.explorer().await };
                // The greeting can do without a name, and the next request names any failure.
                Reply::User(client.user(offline).await.unwrap_or_default())
            }
            Request::RepoSuggestions => Reply::RepoSuggestions(
                self.hub.repo_suggestions(self.folder.as_deref()).await.map_err(ApiError::from),
            ),
            Request::OwnRepos => {
                Reply::OwnRepos(self.explorer().await.own_repos().await.map_err(ApiError::from))
            }
            Request::Explore(number, target) => return self.explore(number, &target).await,
            // The list of recent repositories is not worth a message of its own.
            Request::Remember(target) => return drop(self.hub.remember(&target).await),
            Request::Inquire(number, target, inquiry) => {
                return self.inquire(number, &target, &inquiry).await;
            }
            Request::Browse(number, target, request) => {
                Reply::Browsed(number, self.browse(&target, request).await.map_err(ApiError::from))
            }
            Request::RepositoryImage(number, target, query) => {
                Reply::Image(number, self.repository_image(&target, &query).await.map_err(ApiError::from))
            }
            Request::Terminals => {
                Reply::Terminals(self.terminals(Method::GET, &["local", "terminals"]).await)
            }
            Request::InstallHooks => {
                Reply::Terminals(self.terminals(Method::POST, &["local", "terminals", "hooks"]).await)
            }
            Request::OrderHub(order) => {
                Reply::HubOrdered(self.hub.order_hub(order).await.map_err(ApiError::from))
            }
            Request::Replay(number, source, masking) => return self.replay(number, source, masking).await,

            Request::Backends => {
                Reply::Backends(retry_transient(|| self.backends()).await.unwrap_or_default())
            }
            Request::AddBackend(backend) => {
                Reply::BackendAdded(self.hub.add_connection(&backend).await.map_err(ApiError::from))
            }
            Request::RemoveBackend(id) => {
                Reply::BackendRemoved(self.remove_backend(id).await.map_err(ApiError::from))
            }
            Request::FollowLobby(backend) => return self.follow_lobby(&backend).await,

            Request::CreateRoom(name) => {
                Reply::RoomCreated(self.hub.create_room(&name).await.map_err(ApiError::from))
            }
            Request::RenameRoom(room, name) => {
                let result =
                    async { self.client(&room.backend).await?.rename_room(&room.name, &name).await }.await;
                Reply::RoomRenamed(room, result.map(|renamed| renamed.name).map_err(ApiError::from))
            }
            Request::DeleteRoom(room) => {
                let result = async { self.client(&room.backend).await?.delete_room(&room.name).await }.await;
                Reply::RoomDeleted(room, result.map_err(ApiError::from))
            }
            Request::FollowRoom(room) => return self.follow_room(&room).await,
            Request::FollowSupervisor(room, runs) => return self.follow_supervisor(&room, &runs).await,
            // The session ends the task that follows the room, and that is all there is to do.
            Request::UnfollowRoom(_) => return,
            Request::Older(room, seq) => {
                let page = self.older_page(&room, seq).await;
                Reply::Room(room, RoomEvent::Older(page))
            }
            Request::OlderOfTask(room, task, seq) => {
                let page = self.older_of_task(&room, &task, seq).await;
                Reply::Room(room, RoomEvent::OlderOfTask(task, seq, page))
            }
            Request::Send { room, key, message } => return self.send(&room, key, &message).await,
            Request::CancelRun(room, run) => {
                let result = async { self.client(&room.backend).await?.cancel_run(run).await }.await;
                return self.report_refusal(&room, result).await;
            }

            Request::Programs => Reply::Programs(self.programs().await.map_err(ApiError::from)),
            Request::StartAgent(agent) => {
                Reply::AgentStarted(BackendId::Local, self.start_agent(&agent).await.map_err(ApiError::from))
            }
            Request::Steer { room, agent, steering } => match self.steer(&room, &agent, &steering).await {
                Ok(started) if steering == Steering::Resume => Reply::AgentStarted(room.backend, Ok(started)),
                result => return self.report_refusal(&room, result.map(drop)).await,
            },
            Request::ChangeQueue { room, agent, message, action } => {
                match self.change_queue(&room, &agent, message, action).await {
                    Ok(Some(prompt)) => Reply::TakenBack(room, agent, prompt),
                    result => return self.report_refusal(&room, result.map(drop)).await,
                }
            }
            Request::Menus(room, agent) => {
                let menus = self.menus(&room, &agent).await.map_err(ApiError::from);
                Reply::Menus(room, agent, menus)
            }
            Request::Files(source, known) => {
                let files = self.files(&source, known.as_deref()).await;
                Reply::Files(source, files)
            }
            Request::Image(number, room, id) => Reply::Image(number, self.image(&room, &id).await),
            Request::PastSessions { program, path } => {
                let sessions = self.past_sessions(&program, &path).await.map_err(ApiError::from);
                Reply::PastSessions(program, sessions)
            }
            Request::Decide { room, approval, verdict } => {
                match self.decide(&room, &approval, &verdict).await {
                    // The room's stream tells what came of it, whoever was first.
                    Ok(()) | Err(Error::Refused { status: 404 | 409, .. }) => return,
                    Err(error) => Reply::Room(room, RoomEvent::Undecided(approval, error.into())),
                }
            }
            Request::MarkInboxItem(room, mark) => {
                let result = self.mark_inbox_item(&room, mark).await;
                Reply::Marked(room, mark, result)
            }

            Request::Share(room, role) => Reply::Shared(role, self.share(&room, role).await),
            Request::SignOut => Reply::SignedOut(self.sign_out().await),
            Request::Links(backend) => Reply::Links(self.links(&backend).await),
            Request::Revoke(backend, id) => {
                let result = self.revoke(&backend, &id).await;
                Reply::Revoked(id, result)
            }

            Request::Fleet(request) => Reply::Fleet(self.fleet(request).await),
            Request::History(request) => Reply::History(self.serve_history_request(request).await),
            Request::Push(request) => Reply::Push(self.hub.push_setup(request).await.map_err(ApiError::from)),
            // A report that is lost costs at most one notification too many.
            Request::ReportPresence(backend) => {
                return drop(async { self.client(&backend).await?.report_presence().await }.await);
            }
            Request::Runners(request) => Reply::Runners(self.hub.serve_runner_request(request).await),
            Request::Task(request) => Reply::Task(self.serve_task_request(request).await),
            Request::Review(task, request) => self.serve_review_request(task, request).await,
        };
        self.reply(reply).await;
    }

    async fn explore(&self, number: u64, target: &Target) {
        let client =
            if matches!(target, Target::Folder(_)) { self.hub.clone() } else { self.explorer().await };
        let (sender, findings) = mpsc::channel(0);
        let forward =
            findings.map(|finding| Ok(Reply::Finding(number, finding))).forward(self.replies.clone());
        // Forwarding fails only once the interface has closed.
        let _ = join(client.explore(target, self.folder.as_deref(), sender), forward).await;
    }

    async fn inquire(&self, number: u64, target: &Target, inquiry: &Inquiry) {
        let (sender, events) = mpsc::channel(0);
        let forward = events.map(|event| Ok(Reply::Inquiry(number, event))).forward(self.replies.clone());
        let _ = join(self.hub.inquire(target, inquiry, sender), forward).await;
    }

    async fn terminals(&self, method: Method, route: &[&str]) -> ApiResult<Terminals> {
        Ok(self.hub.json(self.hub.request(method, route)).await?)
    }

    async fn older_page(&self, room: &RoomId, Seq(before): Seq) -> ApiResult<Page> {
        Ok(retry_transient(|| async {
            self.client(&room.backend).await?.page(&room.name, Some(before)).await
        })
        .await?)
    }

    async fn share(&self, room: &RoomId, role: Role) -> ApiResult<MadeLink> {
        let link = NewLink { room_id: Some(room.name.to_string()), role: Some(role), expires_in_s: None };
        Ok(self.client(&room.backend).await?.share(&link).await?)
    }

    async fn links(&self, backend: &BackendId) -> ApiResult<Vec<Link>> {
        Ok(self.client(backend).await?.links().await?)
    }

    async fn sign_out(&self) -> ApiResult<()> {
        let own = self.links(&BackendId::Local).await?.into_iter().find(|link| link.is_current);
        let own =
            own.ok_or_else(|| ApiError::new(ErrorKind::Refused, "This browser's key is from no link."))?;
        self.revoke(&BackendId::Local, &own.id).await
    }

    async fn revoke(&self, backend: &BackendId, id: &str) -> ApiResult<()> {
        match self.client(backend).await?.revoke(id).await {
            // It has expired, or another screen was first.
            Err(error) if error.is_not_found() => Ok(()),
            result => Ok(result?),
        }
    }

    /// For a command whose success the room's stream tells. A 404 means that it was settled already.
    async fn report_refusal(&mut self, room: &RoomId, result: Result<(), Error>) {
        if let Err(error) = result
            && !error.is_not_found()
        {
            self.send_room_event(room, RoomEvent::Refused(error.into())).await;
        }
    }
}
