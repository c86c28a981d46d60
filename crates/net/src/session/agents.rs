//! Starting, steering and answering agents.

use autopilot_protocol::approval::Verdict;
use autopilot_protocol::backend::Kind;
use autopilot_protocol::ids::{RoomId, Seq};
use autopilot_protocol::menus::{Menus, PastSession};
use autopilot_protocol::queue::{Prompt, QueueAction};
use autopilot_protocol::repo::Target;
use autopilot_protocol::session::{NewAgent, Program, Started, Steering};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::context::RequestContext;
use crate::{Client, Error};

/// An Autopilot worker's answer to registering a tunnel.
#[derive(Deserialize)]
struct WorkerTunnel {
    tunnel_url: String,
    browser_url: String,
}

impl RequestContext {
    pub(super) async fn programs(&self) -> Result<Vec<Program>, Error> {
        self.hub.json(self.hub.request(Method::GET, &["local", "agents"])).await
    }

    pub(super) async fn start_agent(&self, agent: &NewAgent) -> Result<Started, Error> {
        let register = |client: &Client| client.request(Method::POST, &["tunnel", "register"]);
        let target = match agent {
            NewAgent::Local { path, program, session } => {
                let body = json!({"path": path, "program": program, "session": session});
                return self.hub.json(self.hub.request(Method::POST, &["local", "agents"]).json(&body)).await;
            }
            NewAgent::Tunnel(target) => target,
        };
        let worker = self.explorer().await;
        if matches!(target, Target::Folder(_)) || worker.kind().await? != Kind::AutopilotWorker {
            return self.hub.json(register(&self.hub).json(&json!({"repo": target}))).await;
        }
        // The hub speaks to the worker's relay, so that this conversation is stored like any other.
        let WorkerTunnel { tunnel_url, browser_url } =
            worker.json(register(&worker).json(&json!({"repo": target}))).await?;
        let relay =
            if browser_url.starts_with("http") { browser_url.replacen("http", "ws", 1) } else { browser_url };
        let started: Started =
            self.hub.json(register(&self.hub).json(&json!({"repo": target, "relay": relay}))).await?;
        let quoted = tunnel_url.replace(char::is_control, "").replace('\'', "%27");
        Ok(Started { command: Some(format!("openagents pylon connect --tunnel-url '{quoted}'")), ..started })
    }

    pub(super) async fn steer(
        &self,
        room: &RoomId,
        agent: &str,
        steering: &Steering,
    ) -> Result<Started, Error> {
        let client = self.client(&room.backend).await?;
        client
            .json(client.request(Method::POST, &["rooms", &room.name, "agents", agent]).json(steering))
            .await
    }

    /// Gives a message that was withdrawn for editing.
    pub(super) async fn change_queue(
        &self,
        room: &RoomId,
        agent: &str,
        Seq(seq): Seq,
        action: QueueAction,
    ) -> Result<Option<Prompt>, Error> {
        let client = self.client(&room.backend).await?;
        let request = |method| {
            client.request(method, &["rooms", &room.name, "agents", agent, "queue", &seq.to_string()])
        };
        if action == QueueAction::SendNow {
            return client.send(request(Method::POST)).await.map(|_| None);
        }
        let prompt: Prompt = client.json(request(Method::DELETE)).await?;
        Ok((action == QueueAction::Edit).then_some(prompt))
    }

    pub(super) async fn menus(&self, room: &RoomId, agent: &str) -> Result<Menus, Error> {
        let client = self.client(&room.backend).await?;
        client.json(client.request(Method::GET, &["rooms", &room.name, "agents", agent, "menus"])).await
    }

    pub(super) async fn past_sessions(&self, program: &str, path: &str) -> Result<Vec<PastSession>, Error> {
        let request = self.hub.request(Method::GET, &["local", "agents", program, "sessions"]);
        self.hub.json(request.query(&[("path", path)])).await
    }

    pub(super) async fn decide(&self, room: &RoomId, approval: &str, verdict: &Verdict) -> Result<(), Error> {
        let id = &*room.name;
        let client = self.client(&room.backend).await?;
        let request = if client.kind().await? == Kind::RoomsWorker {
            let (route, body) = autopilot_backends::worker::answer(approval, verdict);
            client.request(Method::POST, &[&["rooms", id], &route[..]].concat()).json(&body)
        } else {
            client.request(Method::POST, &["rooms", id, "approvals", approval]).json(verdict)
        };
        client.send(request).await.map(drop)
    }
}
