//! The images of a message or of a tool's result, as the last row of its entry.

use autopilot_model::ThreadMessage;
use autopilot_model::stores::pictures::{Detail, Picture, PictureRef, Pictures};
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::image::ImageRef;
use wgpui::{Edges, Role, row};

use crate::theme::{size, space};
use crate::view::{Element, Look};
use crate::widgets::picture::thumbnail;

#[derive(Hash)]
pub(super) struct ImageRow<'a>(Vec<(&'a ImageRef, Option<&'a Picture>)>);

impl<'a> ImageRow<'a> {
    pub(super) fn new(images: &'a [ImageRef], room: Option<&RoomId>, pictures: &'a Pictures) -> Self {
        let picture = |image| pictures.get(PictureRef::new(room, image, Detail::Thumbnail));
        Self(images.iter().map(|image| (image, picture(image))).collect())
    }

    pub(super) fn view(self, look: Look) -> Element<'static, ThreadMessage> {
        let count = self.0.len();
        let tiles = (1..).zip(self.0).map(|(number, (image, picture))| {
            thumbnail(picture, size::THUMBNAIL, look.theme)
                .role(Role::Button)
                .label(format!("Open image {number} of {count}"))
                .on_activate(ThreadMessage::ViewImage(image.clone()))
        });
        row().wrap().gap(space::S).padding(Edges::xy(0.0, space::XS)).children(tiles)
    }
}
