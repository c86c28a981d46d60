//! An agent may be on another machine, so its paths are compared by their spelling alone.

use std::path::{Component, Path, PathBuf};

/// `file` as seen from `folder`, without `.` and `..`.
pub(crate) fn resolve(folder: Option<&str>, file: &str) -> String {
    let mut path = PathBuf::new();
    for component in Path::new(folder.unwrap_or_default()).join(file).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() => {
                path.pop();
            }
            component => path.push(component),
        }
    }
    path.to_string_lossy().into_owned()
}

/// `file` relative to `folder` if it is inside that, and otherwise whole.
pub(crate) fn relative(folder: Option<&str>, file: &str) -> String {
    let whole = resolve(folder, file);
    match Path::new(&whole).strip_prefix(folder.unwrap_or_default()) {
        Ok(inside) => inside.to_string_lossy().into_owned(),
        Err(_) => whole,
    }
}
