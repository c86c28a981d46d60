//! What is in a folder.

use autopilot_model::browser::{Location, Page};
use autopilot_model::words;
use autopilot_protocol::browse::{Entry, NodeKind};
use wgpui::{Edges, LazyRow, List, Role, column, list, row, text};

use super::ids::list_id;
use super::parts::{filter_field, link_row, margin, name, remark};
use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look};
use crate::widgets::page_row;

pub(super) fn view<'a>(page: &'a Page, omission: Option<&'a str>, look: Look) -> Element<'a> {
    let entries = page.entries();
    let count = match (entries.len(), page.filter.trim().is_empty()) {
        (0, true) => "Empty".to_owned(),
        (0, false) => "No match".to_owned(),
        (count, _) => words::count(count as u64, "item"),
    };
    let filter = row()
        .gap(space::M)
        .padding(Edges::all(space::S))
        .child(filter_field(&page.filter, "Filter this folder", look).grow())
        .child(text(count, look.theme.metadata().tabular()).role(Role::Status));
    let rows = List::from_fn(entries.len() + 1, move |index| match entries.get(index) {
        Some(entry) => LazyRow::new((*entry, page.child(&entry.name).unwrap_or_default(), look), entry_row),
        None => LazyRow::new((), margin),
    });
    column()
        .key("folder")
        .grow()
        .child(page_row(filter))
        .children(omission.map(|words| remark((words, look))))
        .child(list(list_id(page.id).child(&page.filter), rows.take_keys()))
}

fn entry_row((entry, location, look): (&Entry, Location, Look)) -> Element<'static> {
    let name = name(&entry.name);
    let (symbol, label) = match entry.kind {
        NodeKind::Folder => ((Icon::Folder, look.theme.accent), format!("Folder {name}")),
        NodeKind::File => ((Icon::File, look.theme.faint), format!("File {name}")),
    };
    page_row(
        link_row(symbol, &label, location, look).child(text(name, look.theme.control()).ellipsis().grow()),
    )
}
