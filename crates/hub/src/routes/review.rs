//! A task's changes, checks and operations. Only an operator reaches any of it.

use autopilot_hub_api::error::{HttpError, HttpResult, Reply};
use autopilot_hub_api::extract::{Body, Parameters};
use autopilot_hub_api::headers::INERT;
use autopilot_hub_core::review::{self as stored, comments as stored_comments};
use autopilot_hub_core::{Caller, Error, Result};
use autopilot_protocol::checkout::{Find, OutputPlace, ReadPatch};
use autopilot_protocol::review::{
    Changes, CheckOffer, CheckOutput, Comment, FileDiff, Matches, ObjectId, Operation, OperationOrder,
    Review, ReviewEdit, Span,
};
use autopilot_protocol::room::Invalid;
use autopilot_protocol::task::TaskId;
use axum::Json;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use serde::Deserialize;

use crate::detached::to_the_end;
use crate::review::{
    TaskReview, checks, comments, content, feedback, following, operations, pull_requests, ranges,
};
use crate::state::AppState;

/// In bytes, of a path or a version that is marked as viewed.
const NAME_LIMIT: usize = 16 * 1024;

#[derive(Deserialize)]
pub(super) struct Route {
    id: TaskId,
    operation: Option<String>,
}

impl FromRequestParts<AppState> for TaskReview {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, hub: &AppState) -> HttpResult<Self> {
        let caller = Caller::from_request_parts(parts, hub).await?;
        let Path(Route { id, .. }) =
            Path::from_request_parts(parts, hub).await.map_err(|_| Error::NotFound("task"))?;
        Ok(hub.reviews.open_for(caller, id).await?)
    }
}

pub(super) async fn get(review: TaskReview) -> Reply<Review> {
    Ok(Json(review.view().await?))
}

pub(super) async fn edit(
    State(hub): State<AppState>,
    review: TaskReview,
    caller: Caller,
    body: Body,
) -> Reply<Review> {
    let edit = body.parse()?;
    // That uses this machine's GitHub account, which only a runner lends to the far hub.
    let opens_pull_request =
        matches!(edit, ReviewEdit::Start { operation: OperationOrder::PullRequest { .. } });
    if opens_pull_request && hub.offers.of_caller(&caller).is_none() {
        caller.require_host()?;
    }
    Ok(Json(to_the_end(apply(review, caller, edit)).await?))
}

async fn apply(review: TaskReview, caller: Caller, edit: ReviewEdit) -> Result<Review> {
    match edit {
        ReviewEdit::Refresh => following::refresh(&review).await?,
        ReviewEdit::RefreshPullRequest => pull_requests::refresh(&review).await?,
        ReviewEdit::MarkViewed { path, version } => {
            if path.len() + version.as_ref().map_or(0, String::len) > NAME_LIMIT {
                return Err(Invalid::new("path", "is too long").into());
            }
            review.write(move |tx, task| stored::mark_viewed(tx, task, &path, version.as_deref())).await?;
        }
        ReviewEdit::FinishReview { tree } => ranges::finish_review(&review, tree).await?,
        ReviewEdit::AddComment(comment) => comments::add(&review, comment).await?,
        ReviewEdit::EditComment { id, text } => {
            review.write(move |tx, task| stored_comments::edit(tx, task, id, &text)).await?
        }
        ReviewEdit::DeleteComment { id } => {
            review.write(move |tx, task| stored_comments::delete(tx, task, &[id])).await?
        }
        ReviewEdit::StartCheck(order) => checks::start(&review, order).await?,
        ReviewEdit::StopCheck => checks::stop(&review).await?,
        ReviewEdit::Start { operation } => operations::start(&review, caller, operation).await?,
        ReviewEdit::CancelOperation => operations::cancel(&review),
        ReviewEdit::Send(about) => feedback::send(&review, caller, about).await?,
    }
    review.view().await
}

pub(super) async fn changes(review: TaskReview, caller: Caller, parameters: Parameters) -> Reply<Changes> {
    let range = parameters
        .parsed("range", "all, review, uncommitted, turn:N, undo:N or task:ID")?
        .unwrap_or_default();
    // A checkpoint that this waits for must be stored even if the client leaves.
    Ok(Json(to_the_end(async move { ranges::changes(&review, caller, range).await }).await?))
}

pub(super) async fn diff(review: TaskReview, parameters: Parameters) -> Reply<FileDiff> {
    let query = parameters.diff_query(span(&parameters)?)?;
    Ok(Json(review.ask(query).await?))
}

pub(super) async fn patch(review: TaskReview, parameters: Parameters) -> HttpResult<impl IntoResponse> {
    Ok(inert(content::decode(&review.ask(ReadPatch(span(&parameters)?)).await?)?))
}

pub(super) async fn file(review: TaskReview, parameters: Parameters) -> HttpResult<impl IntoResponse> {
    Ok(inert(
        content::file_content(&review, &tree(&parameters, "tree")?, parameters.required("path")?).await?,
    ))
}

/// Whatever a file holds, it must not run as a page of this origin.
fn inert(bytes: Vec<u8>) -> impl IntoResponse {
    ([(CONTENT_TYPE, "application/octet-stream"), INERT], bytes)
}

pub(super) async fn find(review: TaskReview, parameters: Parameters) -> Reply<Matches> {
    Ok(Json(
        review.ask(Find { span: span(&parameters)?, text: parameters.required("text")?.to_owned() }).await?,
    ))
}

pub(super) async fn origin(review: TaskReview, body: Body) -> Reply<Vec<u64>> {
    Ok(Json(ranges::origin(&review, body.parse()?).await?))
}

pub(super) async fn list_comments(review: TaskReview, parameters: Parameters) -> Reply<Vec<Comment>> {
    Ok(Json(comments::placed(&review, &span(&parameters)?).await?))
}

pub(super) async fn check_offer(review: TaskReview) -> Reply<Option<CheckOffer>> {
    Ok(Json(checks::offer(&review).await?))
}

pub(super) async fn check_output(review: TaskReview, parameters: Parameters) -> Reply<CheckOutput> {
    let number = parameters.seq("number")?.ok_or_else(|| Invalid::new("number", "is required"))?;
    let from = OutputPlace::Offset(parameters.seq("offset")?.unwrap_or(0));
    Ok(Json(to_the_end(async move { checks::output(&review, number, from).await }).await?))
}

pub(super) async fn operation(review: TaskReview, Path(route): Path<Route>) -> Reply<Operation> {
    Ok(Json(operations::wait(&review, &route.operation.unwrap_or_default()).await?))
}

fn span(parameters: &Parameters) -> Result<Span, Invalid> {
    Ok(Span { from: tree(parameters, "from")?, to: tree(parameters, "to")? })
}

fn tree(parameters: &Parameters, name: &'static str) -> Result<ObjectId, Invalid> {
    parameters.parsed(name, "the whole id of a tree")?.ok_or_else(|| Invalid::new(name, "is required"))
}
