//! A commit, or what a pull request would change, in the rows of the Changes pane.

use autopilot_model::Message;
use autopilot_model::browser::{ChangePage, Location, Page, PageMessage};
use autopilot_model::changes::Row;
use autopilot_model::stores::pictures::PictureRef;
use autopilot_model::stores::reviews::ReviewMessage;
use autopilot_model::words;
use autopilot_protocol::repo::Target;
use autopilot_protocol::review::LineCount;
use autopilot_text::plain::{first_characters, plain};
use wgpui::{Edges, ItemKey, LazyRow, Role, column, list, row, text};

use super::ids::list_id;
use super::parts::{date, facts, name};
use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look, ViewContext};
use crate::views::changes::purpose::Purpose;
use crate::views::changes::rows::{self, RowContext, SUMMARY_KEY};
use crate::widgets::{line_counts, notice};

/// A longer message is cut, since it is one row.
const MESSAGE_CHARACTERS: usize = 4_000;

pub(super) fn view<'a>(
    page: &'a Page,
    change: &'a ChangePage,
    target: &'a Target,
    cx: ViewContext<'a>,
) -> Element<'a> {
    let rows = rows::of_document(Rows { location: &page.location, change, target, cx }).take_keys();
    list(list_id(page.id), rows)
        .role(Role::Group)
        .label("Changed files and lines")
        .map(|message| Message::from(PageMessage::Change(message)))
}

struct Rows<'a> {
    location: &'a Location,
    change: &'a ChangePage,
    target: &'a Target,
    cx: ViewContext<'a>,
}

impl wgpui::ListSource<ReviewMessage> for Rows<'_> {
    fn item_count(&self) -> usize {
        1 + self.change.document.row_count()
    }

    fn key(&self, item: usize) -> ItemKey {
        item.checked_sub(1).map_or(SUMMARY_KEY, |index| self.change.document.key(index).into())
    }

    fn row_count(&self, item: usize) -> usize {
        item.checked_sub(1).map_or(1, |index| rows::piece_count(&self.change.document, index))
    }

    fn row(&self, item: usize, piece: usize) -> LazyRow<'_, ReviewMessage> {
        let document = &self.change.document;
        let Some(index) = item.checked_sub(1) else { return LazyRow::new(self.summary(), Summary::view) };
        let picture = |change, side| PictureRef::of_commit(self.target, &document.span, change, side);
        rows::file_row(document, index, piece, picture, RowContext { purpose: Purpose::Reading, cx: self.cx })
    }

    fn heading(&self, item: usize) -> Option<usize> {
        Some(1 + self.change.document.header_of(item.checked_sub(1)?))
    }

    fn is_placeholder(&self, item: usize) -> bool {
        item.checked_sub(1).is_some_and(|index| *self.change.document.row(index).1 == Row::Placeholder)
    }
}

impl Rows<'_> {
    fn summary(&self) -> Summary<'_> {
        let ChangePage { title, body, author, at, document, .. } = self.change;
        let look = self.cx.look;
        let id = match self.location {
            Location::PullChanges(number) => format!("#{number}"),
            _ => first_characters(document.span.to.as_str(), 7).to_owned(),
        };
        let files = words::count(document.files().len() as u64, "file");
        let details =
            facts([Some(id), author.as_deref().map(name), at.map(|at| date(at, look)), Some(files)]);
        Summary { title, body, details, totals: document.totals, remark: document.remark.as_deref(), look }
    }
}

#[derive(Hash)]
struct Summary<'a> {
    title: &'a str,
    body: &'a str,
    details: String,
    totals: LineCount,
    remark: Option<&'a str>,
    look: Look,
}

impl Summary<'_> {
    fn view(self) -> Element<'static, ReviewMessage> {
        let theme = self.look.theme;
        let quiet = theme.control().color(theme.muted);
        let body = words::abridged(&plain(self.body.trim()), MESSAGE_CHARACTERS);
        let details = text(self.details, theme.metadata()).ellipsis();
        column()
            .gap(space::S)
            .padding(Edges::all(space::L))
            .child(text(name(self.title), theme.title()).role(Role::Heading))
            .children((!body.is_empty()).then(|| text(body, quiet)))
            .child(row().gap(space::S).child(details).child(line_counts(self.totals, theme)))
            .children(self.remark.map(|remark| notice(Icon::Info, &plain(remark), quiet)))
    }
}
