//! Reads the bytes of a checkout's files and patches, which a connector sends in Base64.

use autopilot_hub_core::{Error, Result};
use autopilot_protocol::checkout::{Base64, ReadFile};
use autopilot_protocol::review::ObjectId;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::TaskReview;

pub(crate) async fn file_content(review: &TaskReview, tree: &ObjectId, path: &str) -> Result<Vec<u8>> {
    decode(&review.ask(ReadFile { tree: tree.clone(), path: path.to_owned() }).await?)
}

pub(crate) fn decode(Base64(text): &Base64) -> Result<Vec<u8>> {
    BASE64_STANDARD
        .decode(text)
        .map_err(|error| Error::Upstream(format!("The connector's answer is damaged ({error}).")))
}
