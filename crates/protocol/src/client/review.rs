//! What the client asks about a task's changes, and what it hears back.

use crate::api_error::ApiResult;
use crate::browse::Step;
use crate::digest::Digest;
use crate::review::{
    Changes, CheckOffer, CheckOutput, Comment, DiffQuery, FileDiff, HunkRef, Matches, ObjectId, Range,
    Review, ReviewEdit, Span,
};

/// Pairs a reply with its request, where asking the same twice can give two answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ticket(pub u64);

/// Each is answered by the [`ReviewReply`] of the same name.
#[derive(Clone, Debug, PartialEq)]
pub enum ReviewRequest {
    Review(Ticket),
    /// It is tried once.
    Edit(Ticket, ReviewEdit),
    Changes(Ticket, Range),
    Diff(DiffQuery),
    /// A file of a tree. It is answered by [`Reply::Image`](super::Reply::Image), with the same number.
    Image(u64, ObjectId, String),
    Comments(Ticket, Span),
    /// It ends any search before it.
    Find(Span, String),
    /// The turns that made a hunk.
    Origin(HunkRef),
    CheckOffer,
    /// What the files in this folder suggest as a check.
    CheckSuggestion(String),
    CheckOutput {
        number: u64,
        offset: u64,
    },
    Report,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ReviewReply {
    Review(Ticket, ApiResult<Box<Review>>),
    Edit(Ticket, ApiResult<Box<Review>>),
    Changes(Ticket, ApiResult<Changes>),
    Diff(DiffQuery, ApiResult<FileDiff>),
    Comments(Ticket, ApiResult<Vec<Comment>>),
    Find(Span, String, ApiResult<Matches>),
    Origin(HunkRef, ApiResult<Vec<u64>>),
    CheckOffer(ApiResult<Option<CheckOffer>>),
    /// `None` also if the files could not be read.
    CheckSuggestion(Option<Step>),
    CheckOutput {
        number: u64,
        offset: u64,
        output: ApiResult<CheckOutput>,
    },
    Report(ApiResult<Digest>),
}
