//! Reads the files that a request would change, on the machine where its agent runs.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use autopilot_agents::file_changes::{self, FILE_LIMIT, FileState, Obstacle};
use autopilot_protocol::approval::Approval;
use autopilot_protocol::op::Diff;

/// Adds to the diffs of `approval` what the files hold now. The files of `data_folder` are never read, since
/// whoever can read the room would see the keys in them.
pub fn compare_with_files(approval: &mut Approval, data_folder: Option<&Path>) {
    let folder = approval.folder.clone().unwrap_or_default();
    file_changes::complete(approval, |path| {
        read(Path::new(&folder), path, data_folder)
            .unwrap_or_else(|error| FileState::Unknown(Obstacle::Unreadable(error.kind())))
    });
}

/// Whether there are `diffs`, and the files have all that they add and nothing that they replace.
pub(crate) fn are_in_files(diffs: &[Diff], folder: &Path) -> bool {
    let is_in_file = |diff: &Diff| match (read(folder, &diff.path, None), &diff.old) {
        (Ok(FileState::Text(text)), None) => text == diff.new,
        // What was replaced may be a part of what replaced it.
        (Ok(FileState::Text(text)), Some(old)) => {
            text.contains(&diff.new) && (diff.new.contains(old) || !text.contains(old))
        }
        (Ok(FileState::Absent), Some(_)) => diff.new.is_empty(),
        _ => false,
    };
    !diffs.is_empty() && diffs.iter().all(is_in_file)
}

/// Whether `path` is in `folder` once its links are followed, or would be if it were made.
pub(crate) fn lies_in(folder: &Path, path: &str) -> bool {
    let real = folder.join(path).ancestors().find_map(|start| start.canonicalize().ok());
    real.is_some_and(|real| real.starts_with(folder))
}

fn read(folder: &Path, path: &str, data_folder: Option<&Path>) -> io::Result<FileState> {
    // An agent in a container has other files, and may have another home.
    if !folder.is_absolute() || !folder.is_dir() || path.starts_with('~') {
        return Ok(FileState::Unknown(Obstacle::Elsewhere));
    }
    let path = folder.join(path);
    let real_path = match path.canonicalize() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let is_here = path.starts_with(folder) || path.parent().is_some_and(Path::is_dir);
            return Ok(if is_here { FileState::Absent } else { FileState::Unknown(Obstacle::Elsewhere) });
        }
        other => other?,
    };
    let data_folder = data_folder.and_then(|folder| folder.canonicalize().ok());
    if data_folder.is_some_and(|folder| real_path.starts_with(folder)) {
        return Ok(FileState::Unknown(Obstacle::Private));
    }
    read_text(&real_path)
}

/// Opens only what has a size, since a pipe, a device or a file of `/proc` could block or never end.
fn read_text(path: &Path) -> io::Result<FileState> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Ok(FileState::Unknown(Obstacle::NotAFile));
    }
    let mut bytes = Vec::new();
    if metadata.len() > 0 {
        File::open(path)?.take(FILE_LIMIT as u64 + 1).read_to_end(&mut bytes)?;
    }
    if bytes.len() > FILE_LIMIT {
        return Ok(FileState::Unknown(Obstacle::TooLarge));
    }
    Ok(String::from_utf8(bytes).map_or(FileState::Unknown(Obstacle::NotText), FileState::Text))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::{Diff, FILE_LIMIT, FileState, Obstacle, are_in_files, read};

    #[test]
    fn an_edit_counts_as_made_only_if_the_file_shows_all_of_it() {
        let shop = tempfile::tempdir().unwrap();
        fs::write(shop.path().join("a"), "one\ntwo\nthree\n").unwrap();
        let cases = [
            ("a", Some("one\n2\n"), "one\ntwo\n", true),
            ("a", Some("one\n"), "one\ntwo\n", true),
            ("a", Some("one\ntwo\n"), "one\n2\n", false),
            ("a", Some("one\ntwo\n"), "one\n", false),
            ("a", None, "one\n", false),
            ("gone", Some("one\n"), "", true),
            ("gone", None, "one\n", false),
        ];
        for (path, old, new, is_made) in cases {
            let diff =
                Diff { path: path.to_owned(), old: old.map(str::to_owned), new: new.to_owned(), line: None };
            assert_eq!(are_in_files(std::slice::from_ref(&diff), shop.path()), is_made, "{diff:?}");
        }
    }

    #[test]
    fn only_a_regular_text_file_within_the_limit_and_outside_the_data_folder_is_read() {
        let home = tempfile::tempdir().unwrap();
        let (shop, data) = (home.path().join("shop"), home.path().join("data"));
        for (path, bytes) in [
            (shop.join("src/a.txt"), b"ten\n".to_vec()),
            (shop.join("logo.png"), vec![0x89, 0xff]),
            (shop.join("log"), vec![b'a'; FILE_LIMIT + 1]),
            (data.join("keys.json"), b"{}".to_vec()),
            (data.join("runner/runner.json"), b"{}".to_vec()),
        ] {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        let state = |path| read(&shop, path, Some(&data)).unwrap();

        assert_eq!(state("src/a.txt"), FileState::Text("ten\n".to_owned()));
        assert_eq!(state("docs/new.md"), FileState::Absent);
        let elsewhere = home.path().join("container/a.txt");
        for (path, obstacle) in [
            ("src", Obstacle::NotAFile),
            ("logo.png", Obstacle::NotText),
            ("log", Obstacle::TooLarge),
            ("../data/keys.json", Obstacle::Private),
            ("../data/runner/runner.json", Obstacle::Private),
            ("~/a.txt", Obstacle::Elsewhere),
            (elsewhere.to_str().unwrap(), Obstacle::Elsewhere),
        ] {
            assert_eq!(state(path), FileState::Unknown(obstacle), "{path}");
        }
    }
}
