//! Serves the client's requests about a task's changes.
//!
//! None is tried again here: the hub answers a failure of git with its cause, and the user should see that.

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::{BrowseRequest, Browsed, Reply, ReviewReply, ReviewRequest};
use autopilot_protocol::ids::TaskKey;
use autopilot_protocol::repo::Target;

use super::context::RequestContext;
use crate::{Client, Error};

impl RequestContext {
    pub(super) async fn serve_review_request(&self, task: TaskKey, request: ReviewRequest) -> Reply {
        let client = self.client(&task.backend).await;
        let id = &task.id;
        let reply = match request {
            ReviewRequest::Review(ticket) => {
                ReviewReply::Review(ticket, ask(client, async |hub| hub.review(id).await).await.map(Box::new))
            }
            ReviewRequest::Edit(ticket, edit) => {
                let review = ask(client, async |hub| hub.edit_review(id, &edit).await).await;
                ReviewReply::Edit(ticket, review.map(Box::new))
            }
            ReviewRequest::Changes(ticket, range) => {
                ReviewReply::Changes(ticket, ask(client, async |hub| hub.changes(id, &range).await).await)
            }
            ReviewRequest::Diff(query) => {
                let diff = ask(client, async |hub| hub.file_diff(id, &query).await).await;
                ReviewReply::Diff(query, diff)
            }
            ReviewRequest::Image(number, tree, path) => {
                let bytes = ask(client, async |hub| hub.file_content(id, &tree, &path).await).await;
                return Reply::Image(number, bytes.map(Into::into));
            }
            ReviewRequest::Comments(ticket, span) => {
                ReviewReply::Comments(ticket, ask(client, async |hub| hub.comments(id, &span).await).await)
            }
            ReviewRequest::Find(span, text) => {
                let matches = ask(client, async |hub| hub.find_in_changes(id, &span, &text).await).await;
                ReviewReply::Find(span, text, matches)
            }
            ReviewRequest::Origin(hunk) => {
                let turns = ask(client, async |hub| hub.hunk_turns(id, &hunk).await).await;
                ReviewReply::Origin(hunk, turns)
            }
            ReviewRequest::CheckOffer => {
                ReviewReply::CheckOffer(ask(client, async |hub| hub.check_offer(id).await).await)
            }
            ReviewRequest::CheckSuggestion(folder) => {
                let folder = Target::Folder(folder);
                let reply =
                    ask(client, async |hub| hub.browse(&folder, None, BrowseRequest::Briefing).await).await;
                ReviewReply::CheckSuggestion(if let Ok(Browsed::Briefing(briefing)) = reply {
                    briefing.check
                } else {
                    None
                })
            }
            ReviewRequest::CheckOutput { number, offset } => {
                let output = ask(client, async |hub| hub.check_output(id, number, offset).await).await;
                ReviewReply::CheckOutput { number, offset, output }
            }
            ReviewRequest::Report => {
                ReviewReply::Report(ask(client, async |hub| hub.task_report(id).await).await)
            }
        };
        Reply::Review(task, reply)
    }
}

/// A backend that is gone fails the request as the request itself would.
async fn ask<T>(
    client: Result<Client, Error>,
    request: impl AsyncFnOnce(Client) -> Result<T, Error>,
) -> ApiResult<T> {
    Ok(request(client?).await?)
}
