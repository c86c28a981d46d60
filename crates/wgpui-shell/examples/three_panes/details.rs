//! The right pane: the selected photo, and a field for its title.

use std::rc::Rc;

use wgpui::{Edges, Element, Field, Id, column, field, image, row, scroll_box, text};

use crate::library::Photo;
use crate::theme::{ACCENT, BODY, HAIRLINE, MUTED, SIDEBAR, header};

#[derive(Clone)]
pub(crate) enum Message {
    TitleChanged(String),
    TitleSubmitted,
}

pub(crate) fn title_id() -> Id {
    Id::new("title")
}

pub(crate) fn update(photo: &mut Photo, message: Message) {
    match message {
        Message::TitleChanged(title) => photo.title = title,
        Message::TitleSubmitted => photo.title = photo.title.trim().to_owned(),
    }
}

pub(crate) fn view(photo: &Photo) -> Element<'_, Message> {
    column().child(header("Details")).child(scroll_box(Id::new("details"), content(photo)).grow())
}

pub(crate) fn empty<'a, AnyMessage>() -> Element<'a, AnyMessage> {
    let note = column().grow().center().child(text("No photo is selected", MUTED));
    column().child(header("Details")).child(note)
}

fn content(photo: &Photo) -> Element<'_, Message> {
    let facts = column()
        .gap(8.0)
        .child(fact("Light", photo.light))
        .child(fact("Size", &format!("{} × {}", photo.image.width(), photo.image.height())))
        .child(fact("Favourite", if photo.is_favourite { "Yes" } else { "No" }));
    column()
        .padding(Edges::all(16.0))
        .gap(16.0)
        .child(image(&photo.image, format!("Hills. {}.", photo.light)).radius(8.0))
        .child(title_field(&photo.title))
        .child(facts)
}

fn title_field(title: &str) -> Element<'_, Message> {
    let title = Field {
        value: title.to_owned(),
        style: BODY,
        placeholder: "Title".to_owned(),
        placeholder_color: MUTED.color,
        max_lines: 1,
        is_secret: false,
        autofocus: false,
        on_change: Rc::new(Message::TitleChanged),
        on_submit: Message::TitleSubmitted,
        on_recall: None,
    };
    row()
        .padding(Edges::xy(10.0, 6.0))
        .radius(6.0)
        .background(SIDEBAR)
        .border(Edges::all(1.0), HAIRLINE)
        .focus_border(ACCENT)
        .child(field(title_id(), title).label("Title").grow())
}

fn fact<'a>(name: &str, value: &str) -> Element<'a, Message> {
    row().child(text(name, MUTED).grow()).child(text(value, BODY))
}
