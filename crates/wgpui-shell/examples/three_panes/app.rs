//! The state of the whole window, and how its panes are joined.

use std::convert::Infallible;

use wgpui::{
    Application, Command, Context, Element, Environment, Event, Id, Key, KeyPress, PaneSize, Side, Split,
    SystemColors, Time, column, row, split, text,
};

use crate::library::{Album, PhotoId, sample_albums};
use crate::theme::{HAIRLINE, MUTED, SYSTEM_COLORS, button, header};
use crate::{albums, details, photos};

#[derive(Clone)]
pub(crate) enum Message {
    Albums(albums::Message),
    Photos(photos::Message),
    Details(PhotoId, details::Message),
    AlbumsResized(PaneSize),
    DetailsResized(PaneSize),
    WindowEvent,
}

pub(crate) struct App {
    albums: Vec<Album>,
    open_album: usize,
    selected: Option<PhotoId>,
    albums_size: PaneSize,
    details_size: PaneSize,
}

impl App {
    pub(crate) fn new() -> Self {
        let mut app = Self {
            albums: sample_albums(),
            open_album: 0,
            selected: None,
            albums_size: PaneSize::new(220.0),
            details_size: PaneSize::new(340.0),
        };
        app.open(0);
        app
    }

    fn open(&mut self, album: usize) {
        self.open_album = album;
        self.selected = self.albums[album].photos.first().map(|photo| photo.id);
    }

    /// A collapsed pane leaves only its divider, so this offers a way back that can be seen.
    fn toolbar(&self) -> Element<'_, Message> {
        let hint = text("Right-click a photo for more", MUTED).ellipsis();
        let mut actions = row().grow().justify_end().gap(12.0).child(hint);
        if self.albums_size.is_collapsed {
            actions =
                actions.child(button("Show albums", Message::AlbumsResized(self.albums_size.toggled())));
        }
        if self.details_size.is_collapsed {
            actions =
                actions.child(button("Show details", Message::DetailsResized(self.details_size.toggled())));
        }
        header(self.albums[self.open_album].name).child(actions)
    }

    fn update_photos(&mut self, message: photos::Message) -> Option<Command<Infallible>> {
        let album = &mut self.albums[self.open_album];
        match message {
            photos::Message::Select(id) => self.selected = Some(id),
            photos::Message::Rename(id) => {
                self.selected = Some(id);
                self.details_size.is_collapsed = false;
                return Some(Command::Focus(details::title_id()));
            }
            photos::Message::CopyTitle(id) => return Some(Command::Copy(album.photo(id)?.title.clone())),
            photos::Message::ToggleFavourite(id) => {
                let photo = album.photo_mut(id)?;
                photo.is_favourite = !photo.is_favourite;
            }
            photos::Message::Delete(id) => {
                album.photos.retain(|photo| photo.id != id);
                self.selected.take_if(|selected| *selected == id);
            }
        }
        None
    }
}

impl Application for App {
    type Message = Message;
    type Effect = Infallible;

    fn update(&mut self, message: Message, _now: Time) -> Vec<Command<Infallible>> {
        match message {
            Message::Albums(albums::Message::Open(album)) => self.open(album),
            Message::Photos(message) => return Vec::from_iter(self.update_photos(message)),
            Message::Details(id, message) => {
                if let Some(photo) = self.albums[self.open_album].photo_mut(id) {
                    details::update(photo, message);
                }
            }
            Message::AlbumsResized(size) => self.albums_size = size,
            Message::DetailsResized(size) => self.details_size = size,
            Message::WindowEvent => {}
        }
        Vec::new()
    }

    fn view(&self, _context: &Context) -> Element<'_, Message> {
        let album = &self.albums[self.open_album];
        let albums = albums::view(&self.albums, self.open_album).map(Message::Albums);
        let photos = photos::view(album, self.selected).map(Message::Photos);
        let details = match self.selected.and_then(|id| album.photo(id)) {
            Some(photo) => details::view(photo).map_with(photo.id, Message::Details),
            None => details::empty(),
        };

        let left = Split::new("Albums", Side::Left, self.albums_size, Message::AlbumsResized)
            .min(160.0)
            .max(360.0)
            .collapsible()
            .divider_color(HAIRLINE);
        let right = Split::new("Details", Side::Right, self.details_size, Message::DetailsResized)
            .min(220.0)
            .rest_min(260.0)
            .collapsible()
            .divider_color(HAIRLINE);
        let rest =
            split(Id::new("details divider"), right, details, column().child(self.toolbar()).child(photos));
        split(Id::new("albums divider"), left, albums, rest)
    }

    fn key(&self, press: KeyPress) -> Option<Message> {
        match press.key {
            Key::F2 => Some(Message::Photos(photos::Message::Rename(self.selected?))),
            Key::Character('b') if press.modifiers.command => {
                Some(Message::AlbumsResized(self.albums_size.toggled()))
            }
            _ => None,
        }
    }

    fn event(&self, _event: Event) -> Message {
        Message::WindowEvent
    }

    fn colors(&self, _environment: &Environment) -> SystemColors {
        SYSTEM_COLORS
    }

    fn title(&self) -> String {
        format!("{} – Three panes", self.albums[self.open_album].name)
    }

    fn address(&self) -> String {
        String::new()
    }
}
