//! An issue or a pull request, with its checks and all that was said about it.

use autopilot_model::Message;
use autopilot_model::browser::{Location, PageMessage};
use autopilot_model::markdown::{Block, Document};
use autopilot_protocol::Timestamp;
use autopilot_protocol::browse::{Branches, Comment, Discussion, State};
use wgpui::{Edges, Id, LazyRow, List, ListSource, Role, column, list, row, text};

use super::checks::check_row;
use super::ids::list_id;
use super::parts::{chip, date, facts, margin, name, open, remark, state_color};
use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look, Prehashed};
use crate::widgets::{Button, link, markdown, page_row};

/// The list's first item has the heading, the remarks and the checks. Each comment is one more.
pub(super) const FIRST_COMMENT: usize = 1;

pub(super) fn view<'a>(
    page: u64,
    discussion: &'a Discussion,
    texts: &'a [Document],
    look: Look,
) -> Element<'a> {
    list(list_id(page), List::from_source(Rows { discussion, texts, look }).take_keys())
}

struct Rows<'a> {
    discussion: &'a Discussion,
    texts: &'a [Document],
    look: Look,
}

impl ListSource<Message> for Rows<'_> {
    fn item_count(&self) -> usize {
        FIRST_COMMENT + self.texts.len()
    }

    fn row_count(&self, item: usize) -> usize {
        match item.checked_sub(FIRST_COMMENT) {
            None => 1 + self.discussion.remarks.len() + self.discussion.checks.len(),
            Some(comment) => 2 + self.texts[comment].block_count(),
        }
    }

    fn row(&self, item: usize, row: usize) -> LazyRow<'_, Message> {
        let Self { discussion, texts, look } = *self;
        let Discussion { number, title, url, state, labels, branches, remarks, checks, comments } =
            discussion;
        match (item.checked_sub(FIRST_COMMENT), row.checked_sub(1)) {
            (None, None) => {
                let heading = Heading {
                    number: *number,
                    title,
                    url,
                    state: *state,
                    labels,
                    branches: branches.as_ref(),
                    look,
                };
                LazyRow::new(heading, Heading::view)
            }
            (None, Some(index)) => match index.checked_sub(remarks.len()) {
                None => LazyRow::new((remarks[index].as_str(), look), remark),
                Some(index) => LazyRow::new((&checks[index], index, look), check_row),
            },
            (Some(comment), None) => LazyRow::new(Byline::new(&comments[comment], look), Byline::view),
            (Some(comment), Some(index)) => match texts[comment].block(index) {
                Some((block, hash)) => LazyRow::new((Prehashed(block, hash), comment, look), block_row),
                None => LazyRow::new((), margin),
            },
        }
    }
}

#[derive(Hash)]
struct Heading<'a> {
    number: u32,
    title: &'a str,
    url: &'a str,
    state: State,
    labels: &'a [String],
    branches: Option<&'a Branches>,
    look: Look,
}

impl Heading<'_> {
    fn view(self) -> Element<'static> {
        let Self { number, look, .. } = self;
        let theme = look.theme;
        let marks = row()
            .wrap()
            .gap(space::S)
            .child(chip(self.state.describe(), state_color(self.state, theme), theme))
            .child(link(&format!("#{number} on GitHub"), self.url, theme.control(), theme))
            .children(self.labels.iter().map(|label| chip(label, theme.muted, theme)));
        let branches = self.branches.map(|Branches { head, base, is_head_deleted }| {
            let remark = if *is_head_deleted { ", which has been deleted," } else { "" };
            text(
                format!("From {}{remark} into {}", name(head), name(base)),
                theme.control().color(theme.muted),
            )
        });
        let changes = self.branches.map(|_| {
            Button::new("Files changed", open(Location::PullChanges(number)))
                .icon(Icon::FileText)
                .outlined()
                .view(look)
        });
        let start = Button::new("Start a task", PageMessage::StartTask).icon(Icon::Play).filled().view(look);
        page_row(
            column()
                .gap(space::M)
                .padding(Edges::xy(space::S, space::L))
                .child(text(name(self.title), theme.display()).role(Role::Heading))
                .child(marks)
                .children(branches)
                .child(row().gap(space::S).child(start).children(changes)),
        )
    }
}

#[derive(Hash)]
struct Byline<'a> {
    author: &'a str,
    at: Option<Timestamp>,
    verdict: Option<&'a str>,
    place: Option<(&'a str, Option<u32>)>,
    look: Look,
}

impl<'a> Byline<'a> {
    fn new(comment: &'a Comment, look: Look) -> Self {
        let place = comment.path.as_deref().map(|path| (path, comment.line));
        Self { author: &comment.author, at: comment.at, verdict: comment.verdict.as_deref(), place, look }
    }

    fn view(self) -> Element<'static> {
        let theme = self.look.theme;
        let place = self
            .place
            .map(|(path, line)| line.map_or_else(|| name(path), |line| format!("{}:{line}", name(path))));
        let details = facts([self.verdict.map(str::to_owned), self.at.map(|at| date(at, self.look)), place]);
        page_row(
            row()
                .gap(space::S)
                .padding(Edges { top: space::M, ..Edges::xy(space::S, 0.0) })
                .border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline)
                .child(text(name(self.author), theme.label()).role(Role::Heading))
                .child(text(details, theme.metadata()).ellipsis().grow()),
        )
    }
}

/// `document` tells its text from the others on the page.
pub(super) fn block_row(
    (Prehashed(block, _), document, look): (Prehashed<&Block>, usize, Look),
) -> Element<'static> {
    let content =
        markdown::block(block, look.theme.prose(), Id::new(("page text", document)), Message::Copy, look);
    page_row(
        column()
            .padding(Edges { top: markdown::gap_before(block), ..Edges::xy(space::S, 0.0) })
            .child(content),
    )
}
