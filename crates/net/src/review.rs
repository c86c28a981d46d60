//! The routes for reviewing and shipping a task. All need an operator's key, but the report.

use autopilot_protocol::digest::Digest;
use autopilot_protocol::review::{
    Changes, CheckOffer, CheckOutput, Comment, DiffQuery, FileDiff, HunkRef, Matches, ObjectId, Operation,
    Range, Review, ReviewEdit, Span,
};
use autopilot_protocol::task::TaskId;
use reqwest::{Method, RequestBuilder};

use crate::{Client, Error};

impl Client {
    pub async fn review(&self, id: &TaskId) -> Result<Review, Error> {
        self.json(self.get_of_task(id, &["review"])).await
    }

    /// It is not safe to send again, since the first may have counted.
    pub async fn edit_review(&self, id: &TaskId, edit: &ReviewEdit) -> Result<Review, Error> {
        self.json(self.request(Method::PATCH, &["tasks", id.as_str(), "review"]).json(edit)).await
    }

    pub async fn changes(&self, id: &TaskId, range: &Range) -> Result<Changes, Error> {
        self.json(self.get_of_task(id, &["changes"]).query(&[("range", range.to_string())])).await
    }

    pub async fn file_diff(&self, id: &TaskId, query: &DiffQuery) -> Result<FileDiff, Error> {
        let DiffQuery { span, path, old_path, context } = query;
        let request = self.get_of_task(id, &["diff"]).query(span).query(&[("path", path)]);
        self.json(request.query(&[("old_path", old_path)]).query(&[("context", context)])).await
    }

    /// What `git apply` takes.
    pub async fn patch(&self, id: &TaskId, span: &Span) -> Result<Vec<u8>, Error> {
        self.body(self.send(self.get_of_task(id, &["patch"]).query(span)).await?).await
    }

    pub async fn file_content(&self, id: &TaskId, tree: &ObjectId, path: &str) -> Result<Vec<u8>, Error> {
        let request = self.get_of_task(id, &["file"]).query(&[("tree", tree.as_str()), ("path", path)]);
        self.body(self.send(request).await?).await
    }

    /// The lines of the diff that hold `text`, in any case.
    pub async fn find_in_changes(&self, id: &TaskId, span: &Span, text: &str) -> Result<Matches, Error> {
        self.json(self.get_of_task(id, &["find"]).query(span).query(&[("text", text)])).await
    }

    /// The numbers of the turns that made the hunk, oldest first. There are none if it was made between turns.
    pub async fn hunk_turns(&self, id: &TaskId, hunk: &HunkRef) -> Result<Vec<u64>, Error> {
        self.json(self.request(Method::POST, &["tasks", id.as_str(), "origin"]).json(hunk)).await
    }

    pub async fn comments(&self, id: &TaskId, span: &Span) -> Result<Vec<Comment>, Error> {
        self.json(self.get_of_task(id, &["comments"]).query(span)).await
    }

    pub async fn check_offer(&self, id: &TaskId) -> Result<Option<CheckOffer>, Error> {
        self.json(self.get_of_task(id, &["check"])).await
    }

    /// Returns once the check with this number has printed more or has ended, or else after a while.
    pub async fn check_output(&self, id: &TaskId, number: u64, offset: u64) -> Result<CheckOutput, Error> {
        let request = self.get_of_task(id, &["check", "output"]);
        self.json(request.query(&[("number", number), ("offset", offset)])).await
    }

    /// Returns once the operation has ended or its state has changed, or else after a while.
    pub async fn wait_for_operation(&self, id: &TaskId, operation: &str) -> Result<Operation, Error> {
        self.json(self.get_of_task(id, &["operations", operation])).await
    }

    /// The report of the one task, from its start.
    pub async fn task_report(&self, id: &TaskId) -> Result<Digest, Error> {
        self.json(self.get_of_task(id, &["report"])).await
    }

    fn get_of_task(&self, id: &TaskId, route: &[&str]) -> RequestBuilder {
        self.request(Method::GET, &[&["tasks", id.as_str()], route].concat())
    }
}
