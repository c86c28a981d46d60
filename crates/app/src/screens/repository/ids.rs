//! The ids by which a page's list is scrolled and its field is focused.

use wgpui::Id;

/// Each page has its own list, and so keeps its own position.
pub(crate) fn list_id(page: u64) -> Id {
    Id::new(("repository page", page))
}

pub(crate) fn field_id() -> Id {
    Id::new("repository field")
}
