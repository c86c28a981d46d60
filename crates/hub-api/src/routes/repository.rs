//! What can be opened in a repository. It reaches the hub's machine or a GitHub account, so other owners' keys cannot.

use autopilot_explore::Source;
use autopilot_hub_core::{Caller, Error};
use autopilot_protocol::bodies::NewInquiry;
use autopilot_protocol::browse::{
    Briefing, Change, Checks, Discussion, ListKind, ListPage, ListQuery, Opened, PathQuery,
};
use autopilot_protocol::inquiry::QUERY_LIMIT;
use autopilot_protocol::repo::Target;
use autopilot_protocol::review::{FileDiff, ObjectId, Span};
use autopilot_protocol::room::Invalid;
use axum::Json;
use axum::extract::{FromRequestParts, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};

use crate::error::{HttpError, HttpResult, Reply};
use crate::extract::{Body, Parameters};
use crate::hosts::{Api, RepositoryHost};
use crate::replies::event_stream;

/// A request of the host's that names a repository.
pub(super) struct Asked {
    caller: Caller,
    target: Target,
    parameters: Parameters,
}

impl<Hub: RepositoryHost> FromRequestParts<Api<Hub>> for Asked {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, hub: &Api<Hub>) -> HttpResult<Self> {
        let caller = Caller::from_request_parts(parts, hub).await?;
        caller.require_host()?;
        let parameters = Parameters::of(&parts.uri);
        let target = parameters.repository()?;
        Ok(Self { caller, target, parameters })
    }
}

impl Asked {
    async fn source(&self, hub: &Api<impl RepositoryHost>) -> Result<Source, Error> {
        hub.open(&self.caller, self.target.clone(), self.parameters.folder()).await
    }

    fn path_query(&self) -> Result<PathQuery, Invalid> {
        Ok(PathQuery {
            path: self.parameters.text("path").unwrap_or_default().to_owned(),
            at: self.parameters.text("at").map(str::to_owned),
            start: self.parameters.flag("start")?,
        })
    }

    fn number(&self) -> Result<u32, Invalid> {
        self.parameters.positive("number")?.ok_or_else(|| Invalid::new("number", "is required"))
    }

    fn commit(&self, name: &'static str) -> Result<ObjectId, Invalid> {
        self.parameters.required(name)?.parse().map_err(|_| Invalid::new(name, "must be a whole hash"))
    }
}

pub(super) async fn path(State(hub): State<Api<impl RepositoryHost>>, asked: Asked) -> Reply<Opened> {
    Ok(Json(asked.source(&hub).await?.path(&asked.path_query()?).await?))
}

pub(super) async fn image(State(hub): State<Api<impl RepositoryHost>>, asked: Asked) -> HttpResult<Response> {
    let (kind, bytes) = asked.source(&hub).await?.image(asked.path_query()?).await?;
    Ok(([(CONTENT_TYPE, kind.mime_type())], bytes).into_response())
}

pub(super) async fn list(State(hub): State<Api<impl RepositoryHost>>, asked: Asked) -> Reply<ListPage> {
    let name = asked.parameters.required("kind")?;
    let kind = ListKind::ALL.into_iter().find(|kind| kind.name() == name);
    let filter = asked.parameters.text("filter").unwrap_or_default();
    if filter.chars().count() > QUERY_LIMIT || filter.contains('\0') {
        return Err(
            Invalid::new("filter", format!("must be text of at most {QUERY_LIMIT} characters")).into()
        );
    }
    let query = ListQuery {
        kind: kind.ok_or_else(|| Invalid::new("kind", "must be issues, pulls or commits"))?,
        closed: asked.parameters.flag("closed")?,
        filter: filter.to_owned(),
    };
    Ok(Json(asked.source(&hub).await?.list(&query, asked.parameters.positive("page")?.unwrap_or(1)).await?))
}

pub(super) async fn discussion(
    State(hub): State<Api<impl RepositoryHost>>,
    asked: Asked,
) -> Reply<Discussion> {
    Ok(Json(asked.source(&hub).await?.discussion(asked.number()?).await?))
}

pub(super) async fn pull_changes(State(hub): State<Api<impl RepositoryHost>>, asked: Asked) -> Reply<Change> {
    Ok(Json(asked.source(&hub).await?.pull_changes(asked.number()?).await?))
}

pub(super) async fn commit(State(hub): State<Api<impl RepositoryHost>>, asked: Asked) -> Reply<Change> {
    Ok(Json(asked.source(&hub).await?.commit(asked.parameters.required("at")?).await?))
}

pub(super) async fn diff(State(hub): State<Api<impl RepositoryHost>>, asked: Asked) -> Reply<FileDiff> {
    let query = asked.parameters.diff_query(Span { from: asked.commit("from")?, to: asked.commit("to")? })?;
    Ok(Json(asked.source(&hub).await?.diff(&query).await?))
}

pub(super) async fn checks(State(hub): State<Api<impl RepositoryHost>>, asked: Asked) -> Reply<Checks> {
    Ok(Json(asked.source(&hub).await?.checks().await?))
}

pub(super) async fn briefing(State(hub): State<Api<impl RepositoryHost>>, asked: Asked) -> Reply<Briefing> {
    Ok(Json(asked.source(&hub).await?.briefing().await?))
}

pub(super) async fn inquire(
    State(hub): State<Api<impl RepositoryHost>>,
    caller: Caller,
    body: Body,
) -> HttpResult<Response> {
    caller.require_host()?;
    let NewInquiry { repo, inquiry } = body.parse()?;
    let source = hub.open(&caller, repo, ".".as_ref()).await;
    Ok(event_stream(
        "clue",
        autopilot_explore::while_read(async move |events| {
            autopilot_explore::inquire(source, &inquiry, events).await
        }),
    ))
}
