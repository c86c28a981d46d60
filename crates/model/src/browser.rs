//! Going from place to place in a repository: the page that shows, and those that Back leads to.

mod change;
mod file;
mod page;
pub(crate) mod seed;

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::browse::ListQuery;
use autopilot_protocol::client::{BrowseRequest, Browsed, Request};

pub use change::ChangePage;
pub use file::{File, FileSearch};
pub use page::{Content, Listing, Page};

pub use crate::location::{Address, InnerLink, LineRange, Location};

use crate::action::Action;
use crate::context::Context;
use crate::cycle;
use crate::effect::{Effect, FocusTarget, ScrollTarget};
use crate::stores::reviews::{ReviewMessage, SearchMessage};
use crate::stores::task_draft::TaskContext;
use crate::toast::ToastKind;

const TRAIL_LENGTH: usize = 50;
/// Only the latest pages of the trail keep what was read, since a file can be large.
const KEPT_PAGES: usize = 8;

/// What the user does on the page that shows.
#[derive(Clone, Debug, PartialEq)]
pub enum PageMessage {
    Reload,
    /// Reads a list's next page, or tries again whatever failed.
    ReadOn,
    FilterChanged(String),
    /// Narrows a list to the filter, or opens the first entry that it leaves of a folder.
    ApplyFilter,
    ShowClosed(bool),
    ShowSource(bool),
    /// Opening it on a folder or a list goes to the filter.
    Search(SearchMessage),
    /// A click on a line's number. A second marks all the lines between the two.
    MarkLine(u32),
    /// Moves the mark down by this many lines.
    MoveMark(i32),
    /// Moves only the mark's last line.
    ExtendMark(i32),
    ClearMark,
    /// Copies the marked lines, or else the whole file.
    Copy,
    OpenInEditor,
    /// With the marked lines, the issue or the pull request.
    StartTask,
    /// With the check at this index.
    FixCheck(usize),
    Change(ReviewMessage),
}

#[derive(Debug, Default)]
pub struct Browser {
    page: Page,
    /// Oldest first.
    trail: Vec<Page>,
    /// The last number that a page or a request was given.
    numbers: u64,
    /// The ticket of the request to start an editor.
    editing: Option<u64>,
}

impl Browser {
    pub fn page(&self) -> &Page {
        &self.page
    }

    pub(crate) fn previous(&self) -> Option<&Location> {
        self.trail.last().map(|page| &page.location)
    }

    /// Goes to the overview, with nothing to go back to.
    pub(crate) fn reset(&mut self) {
        *self = Self { numbers: self.numbers, ..Self::default() };
    }

    pub(crate) fn forget_trail(&mut self) {
        self.trail.clear();
    }

    pub(crate) fn open(&mut self, location: Location, cx: &mut Context<'_>) {
        let page = Page::new(self.take_number(), location);
        let left = std::mem::replace(&mut self.page, page);
        if !left.location.is_same_page(&self.page.location) {
            self.trail.push(left);
            self.trail.drain(..self.trail.len().saturating_sub(TRAIL_LENGTH));
        }
        for page in self.trail.iter_mut().rev().skip(KEPT_PAGES) {
            page.content = None;
        }
        self.read(cx);
    }

    /// Says whether there was a page to go back to. A file may have changed meanwhile, and is read again.
    pub(crate) fn go_back(&mut self, cx: &mut Context<'_>) -> bool {
        let Some(page) = self.trail.pop() else { return false };
        self.page = page;
        self.refresh(cx);
        true
    }

    /// Reads the page again if it is missing, or is of files that an agent may have changed.
    pub(crate) fn refresh(&mut self, cx: &mut Context<'_>) {
        if self.page.content.is_none() || matches!(self.page.location, Location::Path { at: None, .. }) {
            self.read(cx);
        }
    }

    pub(crate) fn update(&mut self, message: PageMessage, cx: &mut Context<'_>) -> Option<Action> {
        let page = &mut self.page;
        match message {
            PageMessage::Reload if matches!(page.content, Some(Content::List(_) | Content::Image)) => {
                self.open(self.page.location.clone(), cx);
            }
            PageMessage::Reload | PageMessage::ReadOn => self.read(cx),
            PageMessage::FilterChanged(filter) => page.filter = filter,
            PageMessage::ApplyFilter => match page.entries().first() {
                Some(first) => {
                    let location = page.child(&first.name)?;
                    self.open(location, cx);
                }
                None => self.narrow_list(None, cx),
            },
            PageMessage::ShowClosed(closed) => self.narrow_list(Some(closed), cx),
            PageMessage::ShowSource(shows_source) => {
                page.prefers_source = shows_source;
                page.search = None;
                self.mark(None);
            }
            PageMessage::Search(message) => self.update_search(message, cx),
            PageMessage::MarkLine(line) => {
                let lines = match page.lines() {
                    Some(marked) if marked == LineRange::one(line) => None,
                    Some(LineRange { first, last }) if first == last => Some(LineRange::between(first, line)),
                    _ => Some(LineRange::one(line)),
                };
                self.mark(lines);
            }
            PageMessage::MoveMark(step) => self.step_mark(step, false, cx),
            PageMessage::ExtendMark(step) => self.step_mark(step, true, cx),
            PageMessage::ClearMark => {
                page.prefers_source = true;
                self.mark(None);
            }
            PageMessage::Copy => {
                let file = page.file().filter(|file| !file.is_start || page.lines().is_some())?;
                let text = page.lines().map_or_else(|| file.text().to_owned(), |lines| file.excerpt(lines));
                return Some(Action::Copy(text));
            }
            PageMessage::OpenInEditor => {
                let Location::Path { path, lines, .. } = &page.location else { return None };
                let request = BrowseRequest::Edit(path.clone(), lines.map_or(1, |lines| lines.first));
                self.editing = ask(&mut self.numbers, request, cx);
            }
            PageMessage::StartTask => return self.context().map(Action::StartTask),
            PageMessage::FixCheck(index) => return self.context_of_check(index).map(Action::StartTask),
            PageMessage::Change(message) => return self.update_change(&message, cx),
        }
        None
    }

    /// Closes the search or else takes the mark away. A Markdown file stays as lines.
    pub(crate) fn dismiss(&mut self) {
        self.page.prefers_source = self.page.shows_source();
        if self.page.search.take().is_none() {
            self.mark(None);
        }
    }

    pub(crate) fn on_reply(&mut self, ticket: u64, result: ApiResult<Browsed>, cx: &mut Context<'_>) {
        if self.editing.take_if(|editing| *editing == ticket).is_some() {
            return match result {
                Ok(Browsed::Editor(name)) => cx.toast(ToastKind::Success, format!("Opened in {name}")),
                Ok(_) => {}
                Err(error) => cx.toast(ToastKind::Warning, error.message),
            };
        }
        let is_shown = self.page.awaited == Some(ticket);
        let was_empty = self.page.content.is_none();
        for page in self.trail.iter_mut().chain([&mut self.page]) {
            if page.awaited == Some(ticket) {
                page.on_read(ticket, result);
                break;
            }
            if let Some(Content::Change(change)) = &mut page.content
                && change.awaits(ticket)
            {
                match result {
                    Ok(Browsed::Diff(diff)) => change.on_diff(ticket, Ok(diff)),
                    Ok(_) => {}
                    Err(error) => change.on_diff(ticket, Err(error)),
                }
                break;
            }
        }
        let has_read = is_shown && self.page.failure.is_none();
        if has_read && matches!(&self.page.content, Some(Content::List(listing)) if listing.should_read_on())
        {
            self.read(cx);
        }
        if let Some(file) = self.page.file().filter(|_| is_shown && was_empty) {
            if file.is_start {
                self.read(cx);
            } else if let Some(lines) = self.page.lines() {
                self.center((lines.first as usize - 1, 0), cx);
            }
        }
    }

    /// Has a diff read the files near its reader.
    pub(crate) fn follow(&mut self, cx: &mut Context<'_>) {
        let Some(Content::Change(change)) = &mut self.page.content else { return };
        change.load(|query| ask(&mut self.numbers, BrowseRequest::Diff(query), cx));
        for destination in change.document.take_destinations() {
            cx.emit(Effect::Scroll(ScrollTarget::Commit(self.page.id, destination)));
        }
    }

    fn take_number(&mut self) -> u64 {
        self.numbers += 1;
        self.numbers
    }

    fn read(&mut self, cx: &mut Context<'_>) {
        self.page.failure = None;
        self.page.awaited = self.page.request().and_then(|request| ask(&mut self.numbers, request, cx));
    }

    fn narrow_list(&mut self, closed: Option<bool>, cx: &mut Context<'_>) {
        let Location::List(query) = &self.page.location else { return };
        let filter = self.page.filter.trim().to_owned();
        self.open(
            Location::List(ListQuery { kind: query.kind, closed: closed.unwrap_or(query.closed), filter }),
            cx,
        );
    }

    fn mark(&mut self, marked: Option<LineRange>) {
        // Taking a mark away must not swap the lines for Markdown under the reader.
        self.page.prefers_source |= marked.is_some();
        if let Location::Path { lines, .. } = &mut self.page.location {
            *lines = marked;
        }
    }

    fn step_mark(&mut self, step: i32, keeps_first: bool, cx: &mut Context<'_>) {
        let Some(count) = self.page.file().map(|file| file.line_count() as u32).filter(|count| *count > 0)
        else {
            return;
        };
        let marked = self.page.lines();
        let found = self.page.search.as_ref().and_then(|search| search.matches.get(search.current));
        let start = found.map_or(1, |(index, _)| *index as u32 + 1);
        let line = marked.map_or(start, |lines| lines.last.saturating_add_signed(step)).clamp(1, count);
        let first = marked.filter(|_| keeps_first).map_or(line, |lines| lines.first);
        self.mark(Some(LineRange::between(first, line)));
        cx.emit(Effect::Scroll(ScrollTarget::Line {
            page: self.page.id,
            index: line as usize - 1,
            piece: None,
        }));
    }

    fn update_search(&mut self, message: SearchMessage, cx: &mut Context<'_>) {
        let page = &mut self.page;
        match (message, &mut page.search) {
            (SearchMessage::Open, search) => {
                if matches!(page.content, Some(Content::File(_))) {
                    search.get_or_insert_default();
                }
                return cx.emit(Effect::Focus(FocusTarget::PageField));
            }
            (SearchMessage::Close, _) => self.dismiss(),
            (SearchMessage::QueryChanged(query), search) => {
                *search = Some(FileSearch { query, ..FileSearch::default() });
                page.search_again();
            }
            (SearchMessage::Step(step), Some(search)) => {
                let count = search.matches.len();
                search.current = cycle::step(search.current, step, count);
            }
            (SearchMessage::Step(_), None) => {}
        }
        if let Some(found) = self.page.search.as_ref().and_then(|search| search.matches.get(search.current)) {
            self.center(*found, cx);
        }
    }

    fn center(&self, (index, piece): (usize, usize), cx: &mut Context<'_>) {
        cx.emit(Effect::Scroll(ScrollTarget::Line { page: self.page.id, index, piece: Some(piece) }));
    }

    fn update_change(&mut self, message: &ReviewMessage, cx: &mut Context<'_>) -> Option<Action> {
        let Some(Content::Change(change)) = &mut self.page.content else { return None };
        if let ReviewMessage::Copy(excerpt) = message {
            return Some(Action::CopyChanges(change.document.excerpt(*excerpt)));
        }
        let file = change.update(message)?;
        self.open(file, cx);
        None
    }

    fn context(&self) -> Option<TaskContext> {
        match (self.page.content.as_ref()?, &self.page.location) {
            (Content::Discussion(discussion, _), _) => Some(seed::of_discussion(discussion)),
            (Content::File(file), Location::Path { path, at, lines }) => {
                Some(seed::of_lines(file, path, at.as_deref(), (*lines)?))
            }
            _ => None,
        }
    }

    fn context_of_check(&self, index: usize) -> Option<TaskContext> {
        let (checks, owner) = match self.page.content.as_ref()? {
            Content::Discussion(pull, _) => (&pull.checks, format!("pull request #{}", pull.number)),
            Content::Checks(all) => (&all.checks, format!("commit {}", all.commit.as_ref()?.short_sha())),
            _ => return None,
        };
        Some(seed::of_check(checks.get(index)?, &owner))
    }
}

/// Gives the request's ticket.
fn ask(numbers: &mut u64, request: BrowseRequest, cx: &mut Context<'_>) -> Option<u64> {
    let target = cx.repository.as_ref()?.target.clone();
    *numbers += 1;
    cx.emit(Request::Browse(*numbers, target, request));
    Some(*numbers)
}
