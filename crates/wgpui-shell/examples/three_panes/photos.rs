//! The middle pane. An album has no bound, so it is a list, which builds only the rows that show.

use wgpui::{
    Edges, Element, Fit, Id, ItemKey, LazyRow, List, ListSource, MenuItem, Role, column, image, list, row,
    text,
};

use crate::library::{Album, Photo, PhotoId};
use crate::theme::{ACCENT, DANGER, HOVER, MUTED, SELECTED, STRONG};

#[derive(Clone, Copy)]
pub(crate) enum Message {
    Select(PhotoId),
    Rename(PhotoId),
    CopyTitle(PhotoId),
    ToggleFavourite(PhotoId),
    Delete(PhotoId),
}

pub(crate) fn view(album: &Album, selected: Option<PhotoId>) -> Element<'_, Message> {
    let photos = List::from_source(Photos { photos: &album.photos, selected }).take_keys();
    // An id for each album keeps a scroll position for each.
    list(Id::new(("photos", album.name)), photos)
}

struct Photos<'a> {
    photos: &'a [Photo],
    selected: Option<PhotoId>,
}

impl ListSource<Message> for Photos<'_> {
    fn item_count(&self) -> usize {
        self.photos.len()
    }

    fn key(&self, index: usize) -> ItemKey {
        self.photos[index].id.into()
    }

    fn row(&self, index: usize, _row: usize) -> LazyRow<'_, Message> {
        let photo = &self.photos[index];
        LazyRow::new((photo, self.selected == Some(photo.id)), photo_row)
    }
}

fn photo_row((photo, is_selected): (&Photo, bool)) -> Element<'static, Message> {
    let caption = column()
        .grow()
        .child(text(&photo.title, STRONG).ellipsis())
        .child(text(photo.light, MUTED).ellipsis());
    row()
        .role(Role::Button)
        .label(format!("Photo {}", photo.title))
        .selected(is_selected)
        .on_activate(Message::Select(photo.id))
        .context_menu(menu(photo))
        .padding(Edges::xy(16.0, 8.0))
        .gap(12.0)
        .hover(HOVER)
        .when(is_selected, |row| row.background(SELECTED).hover(SELECTED))
        .child(image(&photo.image, "").square(44.0).fit(Fit::Cover).radius(6.0))
        .child(caption)
        .when(photo.is_favourite, |row| row.child(text("Favourite", MUTED.color(ACCENT))))
}

fn menu(photo: &Photo) -> [MenuItem<Message>; 4] {
    let favourite = if photo.is_favourite { "Remove from favourites" } else { "Add to favourites" };
    [
        MenuItem::new("Rename", Message::Rename(photo.id)).shortcut("F2"),
        MenuItem::new("Copy title", Message::CopyTitle(photo.id)),
        MenuItem::new(favourite, Message::ToggleFavourite(photo.id)),
        MenuItem::new("Delete", Message::Delete(photo.id))
            .enabled(!photo.is_favourite)
            .color(DANGER)
            .starts_group(),
    ]
}
