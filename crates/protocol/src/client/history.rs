//! What the client asks of a hub's history as a whole, and what it hears back.

use crate::api_error::ApiResult;
use crate::ids::BackendId;
use crate::import::{ImportOffer, ImportRun};
use crate::search::{SearchQuery, SearchResults};
use crate::storage::{Retention, Storage};
use crate::usage::{UsageQuery, UsageReport};

/// Each is answered by the [`HistoryReply`] of the same name.
#[derive(Clone, Debug, PartialEq)]
pub enum HistoryRequest {
    Search(BackendId, SearchQuery),
    Usage(UsageQuery),
    /// The hub walks the agents' folders for it.
    ImportOffer,
    StartImport,
    /// While a run is under way, the hub takes a moment to answer.
    ImportRun,
    /// It also ends the following of sessions.
    StopImport,
    Storage,
    SetRetention(Retention),
}

#[derive(Clone, Debug, PartialEq)]
pub enum HistoryReply {
    Search(BackendId, SearchQuery, ApiResult<SearchResults>),
    Usage(UsageQuery, ApiResult<Box<UsageReport>>),
    ImportOffer(ApiResult<ImportOffer>),
    StartImport(ApiResult<ImportRun>),
    ImportRun(ApiResult<Option<ImportRun>>),
    StopImport(ApiResult<ImportOffer>),
    Storage(ApiResult<Storage>),
    SetRetention(ApiResult<Storage>),
}
