//! What the client opens in a repository, and what it hears back.

use std::sync::Arc;

use crate::browse::{Briefing, Change, Checks, Discussion, ListPage, ListQuery, Opened, PathQuery};
use crate::review::{DiffQuery, FileDiff};

#[derive(Clone, Debug, PartialEq)]
pub enum BrowseRequest {
    Path(PathQuery),
    /// The page with this number, counted from 1.
    List(ListQuery, u32),
    /// An issue or a pull request.
    Discussion(u32),
    Commit(String),
    PullChanges(u32),
    Diff(DiffQuery),
    Checks,
    Briefing,
    /// Opens a file at a line in the editor on the hub's machine.
    Edit(String, u32),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Browsed {
    Path(Opened),
    List(ListPage),
    Discussion(Arc<Discussion>),
    Change(Box<Change>),
    Diff(FileDiff),
    Checks(Checks),
    Briefing(Briefing),
    /// The name of the program that was started.
    Editor(String),
}
