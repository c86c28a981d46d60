//! The files that a message may mention, and the images of a thread.

use std::sync::Arc;

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::files::{FileIndex, FileListing, FileSource};
use autopilot_protocol::ids::RoomId;
use reqwest::Method;

use super::context::RequestContext;
use crate::backoff::retry_transient;

impl RequestContext {
    /// The index is built here, which on the desktop is not the thread that draws.
    pub(super) async fn files(
        &self,
        source: &FileSource,
        known: Option<&str>,
    ) -> ApiResult<Option<Arc<FileIndex>>> {
        let (client, request) = match source {
            FileSource::Folder(path) => {
                let request = self.hub.request(Method::GET, &["local", "files"]).query(&[("path", path)]);
                (self.hub.clone(), request)
            }
            FileSource::Agent(room, agent) => {
                let client = self.client(&room.backend).await?;
                let request = client.request(Method::GET, &["rooms", &room.name, "agents", agent, "files"]);
                (client, request)
            }
        };
        let FileListing { revision, paths, is_cut } = client.json(request.query(&[("known", known)])).await?;
        Ok(paths.map(|paths| Arc::new(FileIndex::new(revision, paths, is_cut))))
    }

    pub(super) async fn image(&self, room: &RoomId, id: &str) -> ApiResult<Arc<[u8]>> {
        let fetch = || async {
            let client = self.client(&room.backend).await?;
            let response =
                client.send(client.request(Method::GET, &["rooms", &room.name, "images", id])).await?;
            client.body(response).await
        };
        Ok(retry_transient(fetch).await?.into())
    }
}
