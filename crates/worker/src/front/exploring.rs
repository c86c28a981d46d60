//! Exploring GitHub with each member's own token.

use std::path::Path;
use std::sync::Arc;

use autopilot_explore::{Location, Source, while_read};
use autopilot_hub_api::error::{HttpResult, Reply};
use autopilot_hub_api::extract::Parameters;
use autopilot_hub_api::hosts::{Api, RepositoryHost};
use autopilot_hub_api::replies;
use autopilot_hub_core::{Caller, Error, Result};
use autopilot_net::runtime::sendable;
use autopilot_protocol::access::User;
use autopilot_protocol::explore::OwnRepo;
use autopilot_protocol::repo::Target;
use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;

use super::state::Front;
use crate::github;

const NO_FOLDERS: &str =
    "A team hub has no folders. Give owner/name, or open the folder in Autopilot on its own computer.";

impl RepositoryHost for Front {
    async fn open(&self, caller: &Caller, target: Target, _: &Path) -> Result<Source> {
        let Target::GitHub(name) = target else { return Err(Error::Unusable(NO_FOLDERS.to_owned())) };
        let github = sendable(github::client_of(&self.env, caller)).await?;
        Ok(Source { github: Arc::new(github), location: Location::GitHub(name) })
    }
}

/// It gives no `name`, since only the login is checked, and so is what a member signs with.
pub(super) async fn user(caller: Caller) -> Json<User> {
    let github_username = caller.member.as_ref().map(|member| member.login.clone());
    Json(User { github_username, name: None, role: Some(caller.role), member: caller.member })
}

pub(super) async fn own_repos(State(front): State<Api<Front>>, caller: Caller) -> Reply<Vec<OwnRepo>> {
    caller.require_host()?;
    let github = sendable(github::client_of(&front.env, &caller)).await?;
    Ok(Json(github.own_repos().await.map_err(|error| Error::Upstream(error.to_string()))?))
}

pub(super) async fn explore(
    State(front): State<Api<Front>>,
    caller: Caller,
    parameters: Parameters,
    headers: HeaderMap,
) -> HttpResult<Response> {
    caller.require_host()?;
    let source = front.open(&caller, parameters.repository_on_github()?, parameters.folder()).await;
    let findings = while_read(|findings| autopilot_explore::explore(source, findings));
    Ok(replies::exploration(findings, &headers).await)
}
