//! One location as it was read, with what the user has done there.

use std::sync::Arc;

use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::browse::{Checks, Discussion, Entry, ListItem, ListPage, Node, Opened, PathQuery};
use autopilot_protocol::client::{BrowseRequest, Browsed};
use autopilot_protocol::repo::Target;
use autopilot_protocol::review::Side;

use super::change::ChangePage;
use super::file::{File, FileSearch};
use crate::filter::Filter;
use crate::location::{LineRange, Location};
use crate::markdown::Document;
use crate::stores::pictures::{Detail, PictureRef};

#[derive(Debug, Default)]
pub struct Page {
    /// No other page of this run has it.
    pub id: u64,
    pub location: Location,
    /// `None` until it has been read.
    pub content: Option<Content>,
    /// Why the latest reading failed.
    pub failure: Option<ApiError>,
    /// What is in the field that narrows a folder or a list.
    pub filter: String,
    pub search: Option<FileSearch>,
    /// Whether the user chose the lines of a Markdown file over its text.
    pub(super) prefers_source: bool,
    pub(super) awaited: Option<u64>,
}

#[derive(Debug)]
pub enum Content {
    Folder {
        entries: Vec<Entry>,
        remark: Option<String>,
    },
    File(File),
    Image,
    Unshown {
        reason: String,
        is_file: bool,
    },
    List(Listing),
    /// With the text of each comment.
    Discussion(Arc<Discussion>, Vec<Document>),
    Change(Box<ChangePage>),
    Checks(Checks),
}

#[derive(Debug, Default)]
pub struct Listing {
    pub items: Vec<ListItem>,
    pub has_more: bool,
    pub remark: Option<String>,
    pages: u32,
    was_last_page_empty: bool,
}

impl Listing {
    /// GitHub lists pull requests among the issues, so a page can have no issue. A few such pages are read past unasked.
    pub(super) fn should_read_on(&self) -> bool {
        const PAGES_AT_ONCE: u32 = 5;
        self.has_more && self.was_last_page_empty && !self.pages.is_multiple_of(PAGES_AT_ONCE)
    }

    /// What was added since the page before pushes some of its items onto this one.
    fn append(&mut self, ListPage { mut items, has_more, remark }: ListPage) {
        items.retain(|item| self.items.iter().all(|known| known.id != item.id));
        self.was_last_page_empty = items.is_empty();
        self.items.extend(items);
        self.has_more = has_more;
        self.remark = remark;
        self.pages += 1;
    }
}

impl Page {
    pub(super) fn new(id: u64, location: Location) -> Self {
        let filter = if let Location::List(query) = &location { query.filter.clone() } else { String::new() };
        Self { id, location, filter, ..Self::default() }
    }

    pub fn is_loading(&self) -> bool {
        self.awaited.is_some()
            || matches!(&self.content, Some(Content::Change(change)) if change.document.is_loading())
    }

    pub fn file(&self) -> Option<&File> {
        if let Content::File(file) = self.content.as_ref()? { Some(file) } else { None }
    }

    /// The lines that are marked.
    pub fn lines(&self) -> Option<LineRange> {
        if let Location::Path { lines, .. } = self.location { lines } else { None }
    }

    /// Whether it is a file on disk, which an editor could open.
    pub fn can_be_edited(&self, target: &Target) -> bool {
        matches!((target, &self.location), (Target::Folder(_), Location::Path { at: None, .. }))
            && matches!(
                self.content,
                Some(Content::File(_) | Content::Image | Content::Unshown { is_file: true, .. })
            )
    }

    /// Whether a file shows as lines, and not as Markdown.
    pub fn shows_source(&self) -> bool {
        self.prefers_source
            || self.lines().is_some()
            || self.search.is_some()
            || self.file().is_none_or(|file| !file.is_markdown())
    }

    /// Those of a folder's entries that the filter leaves.
    pub fn entries(&self) -> Vec<&Entry> {
        let Some(Content::Folder { entries, .. }) = &self.content else { return Vec::new() };
        let filter = Filter::new(&self.filter);
        entries.iter().filter(|entry| self.filter.is_empty() || filter.matches(&entry.name)).collect()
    }

    /// Where an entry of this folder is.
    pub fn child(&self, name: &str) -> Option<Location> {
        let Location::Path { path, at, .. } = &self.location else { return None };
        let path = if path.is_empty() { name.to_owned() } else { format!("{path}/{name}") };
        Some(Location::Path { path, at: at.clone(), lines: None })
    }

    /// The images that show, or soon may.
    pub fn pictures<'a>(&'a self, target: &'a Target) -> Vec<PictureRef<'a>> {
        match (&self.content, &self.location) {
            (Some(Content::Image), Location::Path { path, at, .. }) => {
                vec![PictureRef::in_repository(target, path, at.as_deref(), Detail::Full)]
            }
            (Some(Content::Change(change)), _) => {
                let document = &change.document;
                let sections = document.near_sections().iter().filter(|section| section.shows_images());
                let sides = sections.flat_map(|section| [Side::Old, Side::New].map(|side| (section, side)));
                sides
                    .filter_map(|(section, side)| {
                        PictureRef::of_commit(target, &document.span, &section.change, side)
                    })
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// What reads it, or reads on in it.
    pub(super) fn request(&self) -> Option<BrowseRequest> {
        Some(match &self.location {
            Location::Overview => return None,
            Location::Path { path, at, lines } => {
                let start = self.content.is_none() && lines.is_none();
                BrowseRequest::Path(PathQuery { path: path.clone(), at: at.clone(), start })
            }
            Location::List(query) => {
                let read = if let Some(Content::List(listing)) = &self.content { listing.pages } else { 0 };
                BrowseRequest::List(query.clone(), read + 1)
            }
            Location::Issue(number) | Location::Pull(number) => BrowseRequest::Discussion(*number),
            Location::PullChanges(number) => BrowseRequest::PullChanges(*number),
            Location::Commit(revision) => BrowseRequest::Commit(revision.clone()),
            Location::Checks => BrowseRequest::Checks,
        })
    }

    /// What was read before stays if this failed.
    pub(super) fn on_read(&mut self, ticket: u64, result: ApiResult<Browsed>) {
        self.awaited = None;
        let browsed = match result {
            Ok(browsed) => browsed,
            Err(error) => return self.failure = Some(error),
        };
        self.content = Some(match browsed {
            Browsed::Path(opened) => self.content_of(opened, ticket),
            Browsed::List(page) => {
                let mut listing = if let Some(Content::List(listing)) = self.content.take() {
                    listing
                } else {
                    Listing::default()
                };
                listing.append(page);
                Content::List(listing)
            }
            Browsed::Discussion(discussion) => {
                let texts = discussion.comments.iter().map(|comment| Document::parse_comment(&comment.text));
                let texts = texts.collect();
                Content::Discussion(discussion, texts)
            }
            Browsed::Change(change) => Content::Change(Box::new(ChangePage::new(*change))),
            Browsed::Checks(checks) => Content::Checks(checks),
            Browsed::Diff(_) | Browsed::Briefing(_) | Browsed::Editor(_) => return,
        });
        self.search_again();
    }

    pub(super) fn search_again(&mut self) {
        if let (Some(search), Some(Content::File(file))) = (&mut self.search, &self.content) {
            search.matches = file.find(&search.query);
            search.current = search.current.min(search.matches.len().saturating_sub(1));
        }
    }

    fn content_of(&mut self, opened: Opened, version: u64) -> Content {
        let mut revision = None;
        if let Location::Path { path, at, .. } = &mut self.location {
            // A card names a file by its whole path.
            path.clone_from(&opened.path);
            revision.clone_from(at);
        }
        match opened.node {
            Node::Folder { entries, remark } => Content::Folder { entries, remark },
            Node::Text { text, is_start } => {
                Content::File(File::new(opened.path, revision, text, is_start, version))
            }
            Node::Image => Content::Image,
            Node::Unshown { reason, is_file } => Content::Unshown { reason, is_file },
        }
    }
}
