//! The left pane. Its content has a bound, so it is a scroll box.

use wgpui::{Edges, Element, Id, Role, column, row, scroll_box, text};

use crate::library::Album;
use crate::theme::{BODY, HOVER, MUTED, SELECTED, SIDEBAR, header};

#[derive(Clone)]
pub(crate) enum Message {
    Open(usize),
}

pub(crate) fn view(albums: &[Album], open: usize) -> Element<'_, Message> {
    let rows = albums
        .iter()
        .enumerate()
        .map(|(index, album)| album_row(album, index == open).on_activate(Message::Open(index)));
    // The scrollbar lies over the right edge.
    let content = column().padding(Edges { right: 14.0, ..Edges::all(8.0) }).children(rows);
    column().background(SIDEBAR).child(header("Albums")).child(scroll_box(Id::new("albums"), content).grow())
}

fn album_row(album: &Album, is_open: bool) -> Element<'_, Message> {
    row()
        .role(Role::Button)
        .label(format!("Album {}", album.name))
        .selected(is_open)
        .height(32.0)
        .padding(Edges::xy(8.0, 0.0))
        .gap(8.0)
        .radius(6.0)
        .hover(HOVER)
        .when(is_open, |row| row.background(SELECTED).hover(SELECTED))
        .child(text(album.name, BODY).ellipsis().grow())
        .child(text(album.photos.len().to_string(), MUTED.tabular()))
}
