//! `/deps`: the manifests nearest the top of a repository.

use autopilot_hub_core::Result;
use autopilot_protocol::inquiry::{InquiryEvent, LISTED_MANIFESTS};
use futures::StreamExt;

use super::reporter::Reporter;
use crate::manifests::{self, Workspaces};
use crate::source::Source;

const PARTIAL_LIST: &str = "GitHub lists only part of a repository this large, so there may be more.";

pub(super) async fn run(source: &Source, reporter: &mut Reporter) -> Result<()> {
    let (mut paths, is_whole) = source.files().await?;
    paths.retain(|path| manifests::is_manifest(path));
    paths.sort_by_cached_key(|path| (path.matches('/').count(), path.clone()));
    let total = paths.len();
    reporter.step(format!("Manifests found: {total}")).await;
    paths.truncate(LISTED_MANIFESTS);
    let mut files = source.read_all(paths);
    let mut workspaces = Workspaces::default();
    while let Some((path, content)) = files.next().await {
        reporter.step(format!("Read {path}")).await;
        reporter.send(InquiryEvent::Manifest(workspaces.resolve(manifests::read(path, content)))).await;
    }
    if total > LISTED_MANIFESTS {
        reporter
            .remark(format!("These are the {LISTED_MANIFESTS} manifests nearest the top, of {total}."))
            .await;
    }
    if !is_whole {
        reporter.remark(PARTIAL_LIST.to_owned()).await;
    }
    Ok(())
}
