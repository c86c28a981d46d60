//! Files on the desktop, and the system's dialog for choosing them.

use std::path::Path;
use std::time::Duration;

use web_time::Instant;

use super::file::{File, NoDialog, check_size};

/// A missing dialog gives the same answer as a cancelled one, but sooner than a person could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(300);

/// Opens the platform's dialog for choosing files with these extensions. It gives none if the user cancels.
///
/// Call it in [`Host::run`](crate::Host::run), since macOS opens the dialog only from the main thread.
pub fn pick(extensions: &[&str]) -> impl Future<Output = Result<Vec<File>, NoDialog>> + Send + use<> {
    // A portal's patterns tell capitals apart, and cameras write them.
    let spellings: Vec<_> =
        extensions.iter().flat_map(|one| [one.to_lowercase(), one.to_uppercase()]).collect();
    let opened = Instant::now();
    let choice = rfd::AsyncFileDialog::new().add_filter(extensions.join(", "), &spellings).pick_files();
    async move {
        match choice.await {
            Some(files) => Ok(files.iter().map(|file| read(file.path())).collect()),
            None if opened.elapsed() < QUICKEST_CANCEL => Err(NoDialog),
            None => Ok(Vec::new()),
        }
    }
}

pub(crate) fn read(path: &Path) -> File {
    let content = match path.metadata() {
        Ok(file) if file.is_file() => {
            check_size(file.len()).and_then(|()| std::fs::read(path).map_err(|error| error.to_string()))
        }
        Ok(_) => Err("it is not a file".to_owned()),
        Err(error) => Err(error.to_string()),
    };
    File { name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(), content }
}
