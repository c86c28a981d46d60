//! Decides which images need pixels: those of drafts, the one in the viewer, and those near where the user reads.

use autopilot_protocol::image::ImageRef;

use super::Update;
use crate::ids::ThreadId;
use crate::modals::Modal;
use crate::modals::image::ImageViewer;
use crate::stores::Stores;
use crate::stores::pictures::{Detail, PictureRef};

impl Update<'_> {
    pub(super) fn view_image(&mut self, thread: &ThreadId, image: ImageRef) {
        self.modals.open(Modal::Image(ImageViewer { room: thread.room().cloned(), image }));
    }

    pub(super) fn load_pictures(&mut self) {
        let recorded = self.recorded_images();
        let Stores { rooms, composers, pictures, .. } = &mut *self.cx.stores;
        let thumbnail = |room: Option<_>, image| PictureRef::new(room, image, Detail::Thumbnail);
        let mut wanted: Vec<_> =
            composers.all_attachments().map(|attached| thumbnail(None, &attached.image)).collect();
        if let Some(Modal::Image(viewer)) = self.modals.top() {
            wanted.push(viewer.picture(Detail::Full));
        }
        for conversation in rooms.visible().iter().filter_map(|id| rooms.conversation(id)) {
            let images = conversation.thread.images_near(conversation.bookmark());
            wanted.extend(images.into_iter().map(|image| thumbnail(Some(&conversation.id.room), image)));
        }
        wanted.extend(recorded.iter().map(|image| thumbnail(None, image)));
        pictures.want(&wanted, self.cx.effects);
    }

    /// The images near where the user reads in a recording, if one is on screen.
    fn recorded_images(&mut self) -> Vec<ImageRef> {
        let focused = self.screens.current().state().focused_thread(self.cx.shared());
        let Some(id @ ThreadId::Replay { .. }) = focused else { return Vec::new() };
        let reading = self.cx.stores.pictures.reading.as_ref();
        let bookmark = reading.filter(|(read, _)| *read == id).map(|(_, bookmark)| *bookmark);
        let thread = self.screens.thread_mut(&id, self.cx.stores, self.cx.repository);
        thread.into_iter().flat_map(|thread| thread.images_near(bookmark)).cloned().collect()
    }
}
