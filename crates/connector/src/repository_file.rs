//! Reads a repository's `.autopilot.toml`. The hub gives it its meaning.

use std::io::ErrorKind;
use std::path::Path;

use autopilot_git::command::git;
pub use autopilot_protocol::repo::REPOSITORY_FILE as NAME;
use autopilot_text::unicode;

/// In bytes. The user is to read all of it.
const SIZE_LIMIT: u64 = 64 * 1024;

/// The file in `folder`, as it is on disk. A bare repository has it in `HEAD`. An error is the rest of a sentence.
pub async fn read(folder: &Path) -> Result<Option<String>, String> {
    let path = folder.join(NAME);
    let too_large = || format!("it must be a file of at most {} KiB", SIZE_LIMIT >> 10);
    let bytes = match tokio::fs::metadata(&path).await {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            if !folder.join("HEAD").is_file() || folder.join(".git").exists() {
                return Ok(None);
            }
            let Ok(bytes) = git(folder, &["cat-file", "blob", &format!("HEAD:{NAME}")]).await else {
                return Ok(None);
            };
            bytes
        }
        Ok(metadata) if !metadata.is_file() || metadata.len() > SIZE_LIMIT => return Err(too_large()),
        _ => tokio::fs::read(&path).await.map_err(|error| error.to_string())?,
    };
    if bytes.len() as u64 > SIZE_LIMIT {
        return Err(too_large());
    }
    Ok(Some(unicode::decode(&bytes).replace("\r\n", "\n")))
}
