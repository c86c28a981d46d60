//! The marks of the inbox, which only a hub keeps.

use autopilot_protocol::api_error::{ApiError, ApiResult, ErrorKind};
use autopilot_protocol::backend::Kind;
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::inbox::Mark;
use autopilot_protocol::room::Room;
use reqwest::Method;

use super::context::RequestContext;
use crate::Error;

impl RequestContext {
    pub(super) async fn mark_inbox_item(&self, room: &RoomId, mark: Mark) -> ApiResult<Option<Room>> {
        let client = self.client(&room.backend).await?;
        if client.kind().await? != Kind::Hub {
            return Err(ApiError::new(ErrorKind::NotFound, "Only a hub keeps what is cleared or snoozed."));
        }
        let request = client.request(Method::POST, &["rooms", &room.name, "inbox"]).query(&[("tasks", true)]);
        match client.json(request.json(&mark)).await {
            Err(Error::Refused { status: 409, .. }) => Ok(None),
            result => Ok(Some(result?)),
        }
    }
}
