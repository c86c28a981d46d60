//! The settings, one section at a time.

mod account;
mod import;
mod notifications;
mod retention;
mod rules;
mod runners;
mod storage;

use autopilot_model::screens::settings::{Message, Section, SettingsScreen, sections};
use wgpui::{Edges, Id, LazyRow, List, list};

use crate::theme::space;
use crate::view::{Element, ViewContext};
use crate::views::page::Page;
use crate::widgets::{Button, header, spacer};
use import::ImportSection;
use storage::StorageSection;

pub(super) fn view<'a>(
    screen: &'a SettingsScreen,
    cx: ViewContext<'a>,
) -> Page<'a, autopilot_model::Message> {
    let tab = |section| {
        let label = match section {
            Section::Rules => "Rules",
            Section::History => "History",
            Section::Runners => "Runners",
            Section::Notifications => "Devices",
            Section::Account => "Account",
        };
        let button = Button::new(label, Message::Show(section)).selected(screen.section == section);
        button.view(cx.look).label(format!("{label} tab"))
    };
    let body = match screen.section {
        Section::Rules => rules::view(screen, cx).map(Into::into),
        Section::Account => account::view(cx).map(Into::into),
        Section::History => history(screen, cx).map(Into::into),
        Section::Runners => runners::view(&screen.runners, cx),
        Section::Notifications => notifications::view(&screen.notifications, cx).map(Into::into),
    };
    let tabs = sections(&cx.model.stores).map(tab);
    let page = Page::new("Settings").controls([spacer()]);
    // A phone's header has no room for them.
    let page = if cx.look.is_narrow {
        page.child(header(cx.look).key("tabs").gap(0.0).padding(Edges::xy(space::XS, 0.0)).children(tabs))
    } else {
        page.controls(tabs)
    };
    page.child(body).floating(
        screen.storage.proposal.map(|proposal| {
            retention::question(proposal, cx).map(|message| Message::Storage(message).into())
        }),
    )
}

/// The files that an import could not read may be many, so each is a row of its own.
fn history<'a>(screen: &'a SettingsScreen, cx: ViewContext<'a>) -> Element<'a, Message> {
    let store = &cx.model.stores.import;
    let unreadable = store.run().map_or(&[][..], |run| &run.unreadable);
    let rows = List::from_fn(unreadable.len() + 2, move |index| match index.checked_sub(1) {
        None => LazyRow::new(ImportSection::new(store, cx.look), ImportSection::view),
        Some(index) => match unreadable.get(index) {
            Some(file) => LazyRow::new((&*file.path, &*file.cause, cx.look), import::unreadable_row),
            None => LazyRow::new(StorageSection::new(&screen.storage, cx), StorageSection::view),
        },
    });
    list(Id::new("history settings"), rows.take_keys())
}
