//! The facts that decide which commands a repository's page takes.

use crate::browser::{Content, Location};
use crate::context::Shared;
use crate::screens::repository::RepositoryScreen;

/// All is false while an overlay covers the page.
#[derive(Debug, Default)]
pub(crate) struct PageSituation {
    pub can_go_back: bool,
    pub has_file: bool,
    pub has_diff: bool,
    /// Whether there is something to find or filter in.
    pub has_field: bool,
    pub can_edit: bool,
    /// Whether it has something to start a task from.
    pub has_context: bool,
}

impl PageSituation {
    pub(super) fn new(screen: &RepositoryScreen, shared: Shared<'_>) -> Self {
        let Some(repository) = shared.repository.filter(|_| screen.shows_page(shared)) else {
            return Self::default();
        };
        let page = screen.browser.page();
        let has_file = page.file().is_some();
        Self {
            can_go_back: screen.can_go_back(),
            has_file,
            has_diff: matches!(page.content, Some(Content::Change(_))),
            has_field: has_file
                || matches!(page.content, Some(Content::Folder { .. }))
                || matches!(page.location, Location::List(_)),
            can_edit: page.can_be_edited(&repository.target),
            has_context: (has_file && page.lines().is_some())
                || matches!(page.content, Some(Content::Discussion(..))),
        }
    }
}
