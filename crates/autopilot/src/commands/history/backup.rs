use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use autopilot_hub::is_backup;
use autopilot_net::Client;
use futures::TryStreamExt;
use tempfile::NamedTempFile;

use crate::output;

/// The file appears whole or not at all, and only its user can read it.
pub(super) async fn run(client: &Client, file: &Path) -> Result<()> {
    let is_free = file.metadata().map_or(true, |there| there.is_file() && there.len() == 0);
    ensure!(is_free || is_backup(file), "{file:?} exists and is not an earlier backup. Choose another name");
    let unwritable = || format!("cannot write {file:?}");
    let file = file.canonicalize().or_else(|_| std::path::absolute(file)).with_context(unwritable)?;
    let folder = file.parent().unwrap_or(&file);
    ensure!(folder.is_dir(), "{}, since there is no folder {folder:?}", unwritable());
    let mut draft = NamedTempFile::new_in(folder)
        .map_err(|error| std::io::Error::from(error.kind()))
        .with_context(unwritable)?;

    let mut chunks = std::pin::pin!(client.backup().await?);
    let mut bytes = 0;
    while let Some(chunk) = chunks.try_next().await? {
        draft.write_all(chunk.as_ref()).with_context(unwritable)?;
        bytes += chunk.as_ref().len();
    }
    draft.as_file().sync_all().with_context(unwritable)?;
    draft.persist(&file).with_context(unwritable)?;
    output::text(format_args!("Wrote {:.1} MB to {}.", bytes as f64 / 1e6, file.display()))
}
