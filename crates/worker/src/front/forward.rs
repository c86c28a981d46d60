//! Passes a request on to the one object that it is for. Its body streams through without entering this module.

use autopilot_hub_api::extract::credential;
use autopilot_hub_core::{Caller, Error, Result};
use axum::http::{HeaderMap, Uri};
use worker::{Method, Request, Response};

use super::state::Front;
use crate::calls::{LobbyCall, name_caller};
use crate::http::{self, CALLER, platform_error};

#[derive(Clone, Copy)]
pub(super) enum Destination<'a> {
    Lobby,
    /// A runner has no key, and the lobby checks its code or its signature.
    Pairing,
    Room {
        id: &'a str,
        is_event: bool,
    },
    Task(&'a str),
    TunnelStatus(&'a str),
    /// Its own token lets it in.
    TunnelSocket(&'a str),
}

impl<'a> Destination<'a> {
    pub(super) fn of(method: &Method, path: &'a str) -> Option<Self> {
        Some(match path.strip_prefix("/api/")?.split('/').collect::<Vec<_>>()[..] {
            ["lobby", "ws"] | ["fleet", "budget"] | ["push" | "runners", ..] => Self::Lobby,
            ["tasks"] if *method == Method::Post => Self::Lobby,
            ["pairings", ..] => Self::Pairing,
            ["rooms", _, "publisher"] => return None,
            ["rooms", id, "events" | "tool-calls"] => Self::Room { id, is_event: true },
            ["rooms", id, ..] => Self::Room { id, is_event: false },
            ["tasks", id, ..] => Self::Task(id),
            ["tunnel", "status", id] => Self::TunnelStatus(id),
            ["tunnel", id, "ws"] => Self::TunnelSocket(id),
            _ => return None,
        })
    }
}

pub(super) async fn serve(
    front: &Front,
    request: Request,
    destination: Destination<'_>,
) -> worker::Result<Response> {
    let (caller, room_id) = match resolve(front, &request, destination).await {
        Ok(resolved) => resolved,
        Err(error) => return http::refuse(request, error).await,
    };
    let passed = Request::from(web_sys::Request::new_with_request(request.inner())?);
    let object = room_id.as_deref().map_or_else(|| front.lobby(), |id| front.room(id));
    let response = async {
        match &caller {
            Some(caller) => name_caller(passed.headers(), caller)?,
            None => passed.headers().delete(CALLER).map_err(platform_error)?,
        }
        object.fetch(passed).await
    };
    match response.await {
        Ok(response) => Ok(response),
        Err(error) => http::refuse(request, error).await,
    }
}

/// Gives who asks, and the id of the room.
async fn resolve(
    front: &Front,
    request: &Request,
    destination: Destination<'_>,
) -> Result<(Option<Caller>, Option<String>)> {
    let admit = async |is_event: bool| -> Result<Option<Caller>> {
        let uri: Uri = request.inner().url().parse().map_err(|_| Error::NotFound("route"))?;
        let credential = credential(&HeaderMap::from(request.headers()), &uri)?;
        let is_event = is_event && request.method() == Method::Post;
        front.lobby().call(&LobbyCall::Admit { credential, is_event }).await.map(Some)
    };
    Ok(match destination {
        Destination::Lobby => (admit(false).await?, None),
        Destination::Pairing => (None, None),
        Destination::Room { id, is_event } => (admit(is_event).await?, Some(id.to_owned())),
        Destination::Task(id) => {
            (admit(false).await?, Some(front.directory()?.place_of_task(id).await?.room_id))
        }
        Destination::TunnelStatus(id) => {
            let caller = admit(false).await?;
            (caller, Some(front.directory()?.room_of_tunnel(id).await?.ok_or(Error::NotFound("tunnel"))?))
        }
        Destination::TunnelSocket(id) => {
            (None, Some(front.directory()?.room_of_tunnel(id).await?.ok_or(Error::InvalidKey)?))
        }
    })
}
