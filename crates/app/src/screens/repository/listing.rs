//! A list of issues, pull requests or commits.

use autopilot_model::browser::{Listing, Location, Page, PageMessage};
use autopilot_protocol::browse::{ItemId, ListItem, ListKind, ListQuery, State};
use autopilot_text::plain::first_characters;
use wgpui::{Edges, LazyRow, List, Role, column, list, row, text};

use super::ids::list_id;
use super::navigation::list_icon;
use super::parts::{date, facts, filter_field, link_row, margin, name, remark, state_color};
use crate::theme::space;
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, page_row};

pub(super) fn bar(page: &Page, query: &ListQuery, look: Look) -> Element<'static> {
    let choice = |label, closed| {
        Button::new(label, PageMessage::ShowClosed(closed))
            .outlined()
            .selected(query.closed == closed)
            .view(look)
    };
    let states = (query.kind != ListKind::Commits).then(|| [choice("Open", false), choice("Closed", true)]);
    let line = row()
        .gap(space::S)
        .padding(Edges::all(space::S))
        .child(filter_field(&page.filter, "Filter, then Enter", look).grow())
        .children(states.into_iter().flatten());
    page_row(line).key("list bar")
}

pub(super) fn view<'a>(page: &'a Page, listing: &'a Listing, cx: ViewContext<'a>) -> Element<'a> {
    let look = cx.look;
    let is_filtered = matches!(&page.location, Location::List(query) if !query.filter.is_empty());
    let absence = listing.items.is_empty().then_some(match (listing.has_more, is_filtered) {
        (true, _) => "None was found so far.",
        (false, true) => "Nothing matches these words.",
        (false, false) => "There are none.",
    });
    let remarks: Vec<_> = absence.into_iter().chain(listing.remark.as_deref()).collect();
    let rows = List::from_fn(listing.items.len() + remarks.len() + 1, move |index| {
        match (listing.items.get(index), remarks.get(index.saturating_sub(listing.items.len()))) {
            (Some(item), _) => LazyRow::new((item, look), item_row),
            (None, Some(words)) => LazyRow::new((*words, look), remark),
            (None, None) if listing.has_more => LazyRow::new((page.is_loading(), look), more),
            (None, None) => LazyRow::new((), margin),
        }
    });
    list(list_id(page.id), rows.take_keys())
}

fn item_row((item, look): (&ListItem, Look)) -> Element<'static> {
    let theme = look.theme;
    let (kind, id) = match &item.id {
        ItemId::Issue(number) => (ListKind::Issues, format!("#{number}")),
        ItemId::Pull(number) => (ListKind::Pulls, format!("#{number}")),
        ItemId::Commit(sha) => (ListKind::Commits, first_characters(sha, 7).to_owned()),
    };
    let title = name(&item.title);
    let label = format!("{id} {title}");
    let details = facts([
        Some(id),
        item.state.filter(|state| *state != State::Open).map(|state| state.describe().to_owned()),
        item.author.as_deref().map(name),
        item.at.map(|at| date(at, look)),
        (!item.labels.is_empty()).then(|| name(&item.labels.join(", "))),
    ]);
    let words = column()
        .grow()
        .padding(Edges::xy(0.0, space::XS))
        .child(text(title, theme.label()).ellipsis())
        .child(text(details, theme.metadata()).ellipsis());
    let color = item.state.map_or(theme.faint, |state| state_color(state, theme));
    page_row(link_row((list_icon(kind), color), &label, item.id.clone().into(), look).child(words))
}

fn more((is_loading, look): (bool, Look)) -> Element<'static> {
    let control = if is_loading {
        text("Loading…", look.theme.metadata()).role(Role::Status)
    } else {
        Button::new("Show more", PageMessage::ReadOn).outlined().view(look)
    };
    page_row(row().center().height(look.target(space::XXL) + space::XL).child(control))
}
