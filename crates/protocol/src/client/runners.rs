//! What the client asks about the runners of the user's own hub, and what it hears back.

use crate::api_error::ApiResult;
use crate::runner::{PairingCode, Runner};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunnerRequest {
    List,
    Code,
    /// By id. It is answered by the list that is left.
    Revoke(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunnerReply {
    List(ApiResult<Vec<Runner>>),
    Code(ApiResult<PairingCode>),
}
