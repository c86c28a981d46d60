//! Paths inside a repository.

use std::path::{Component, Path};

use autopilot_hub_core::{Error, Result};

/// `path` from the top of the repository, with no `.` in it. A whole path is taken if it lies in `root`.
pub fn within(root: Option<&Path>, path: &str) -> Result<String> {
    let outside = || Error::Unusable(format!("{path:?} is not a path inside the repository."));
    let whole = Path::new(path);
    let resolved = root.filter(|root| whole.is_absolute() && !whole.starts_with(root)).and_then(|_| {
        // An agent may know its folder by way of a link.
        Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?))
    });
    let whole = resolved.as_deref().unwrap_or(whole);
    let relative = root.and_then(|root| whole.strip_prefix(root).ok()).unwrap_or(whole);
    let mut names = Vec::new();
    for component in relative.components() {
        match component {
            Component::CurDir => {}
            Component::Normal(name) if is_gits_own(name.as_ref()) => {
                return Err(Error::Unusable(format!(
                    "{path:?} is among git's own files, which do not open here."
                )));
            }
            Component::Normal(name) if !path.contains('\0') => {
                names.push(name.to_str().ok_or_else(outside)?);
            }
            _ => return Err(outside()),
        }
    }
    Ok(names.join("/"))
}

pub fn is_gits_own(path: &Path) -> bool {
    path.iter().any(|name| name.eq_ignore_ascii_case(".git"))
}
