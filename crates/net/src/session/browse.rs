//! Who is asked for what is in a repository.

use std::sync::Arc;

use autopilot_protocol::backend::Kind;
use autopilot_protocol::browse::PathQuery;
use autopilot_protocol::client::{BrowseRequest, Browsed};
use autopilot_protocol::queue::ImageType;
use autopilot_protocol::repo::Target;

use super::context::RequestContext;
use crate::{Client, Error};

impl RequestContext {
    /// An Autopilot worker has a route only for the text and the folders of the default branch. The hub reads the rest.
    pub(super) async fn browse(&self, target: &Target, request: BrowseRequest) -> Result<Browsed, Error> {
        if let (Target::GitHub(name), BrowseRequest::Path(PathQuery { path, at: None, .. })) =
            (target, &request)
            && is_plain_path(path)
            && name.other_host().is_none()
        {
            let explorer = self.explorer().await;
            if explorer.kind().await? == Kind::AutopilotWorker {
                return explorer.worker_contents(name, path.clone()).await.map(Browsed::Path);
            }
        }
        self.hub_for(target).await.browse(target, self.folder.as_deref(), request).await
    }

    pub(super) async fn repository_image(
        &self,
        target: &Target,
        query: &PathQuery,
    ) -> Result<Arc<[u8]>, Error> {
        self.hub_for(target).await.repository_image(target, self.folder.as_deref(), query).await
    }

    /// A hub that `--url` named explores GitHub with its own token.
    async fn hub_for(&self, target: &Target) -> &Client {
        match (&self.remote, target) {
            (Some(remote), Target::GitHub(_)) if remote.kind().await == Ok(Kind::Hub) => remote,
            _ => &self.hub,
        }
    }
}

/// A worker puts the path into GitHub's address as it is, and would send an image as text.
fn is_plain_path(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_image = ImageType::EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension));
    !is_image && !path.contains(['?', '#', '%', '\\']) && !path.split('/').any(|name| name == "..")
}
