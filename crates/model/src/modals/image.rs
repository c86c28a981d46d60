//! One image of a thread, as large as the window allows.

use autopilot_protocol::ids::RoomId;
use autopilot_protocol::image::ImageRef;

use crate::stores::pictures::{Detail, PictureRef};

#[derive(Debug)]
pub struct ImageViewer {
    pub(crate) room: Option<RoomId>,
    pub(crate) image: ImageRef,
}

impl ImageViewer {
    pub fn picture(&self, detail: Detail) -> PictureRef<'_> {
        PictureRef::new(self.room.as_ref(), &self.image, detail)
    }
}
