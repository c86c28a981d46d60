//! Decides which images need pixels: those of drafts, the one in the viewer, and those near where the user reads.

use autopilot_protocol::image::ImageRef;
use autopilot_protocol::review::Side;

use super::Update;
use crate::ids::ThreadId;
use crate::modals::Modal;
use crate::modals::image::ImageViewer;
use crate::screens::Screen;
use crate::stores::Stores;
use crate::stores::pictures::{Detail, PictureRef};

impl Update<'_> {
    pub(super) fn view_image(&mut self, thread: &ThreadId, image: ImageRef) {
        self.modals.open(Modal::Image(ImageViewer { room: thread.room().cloned(), image }));
    }

    pub(super) fn load_pictures(&mut self) {
        let recorded = self.recorded_images();
        let reviewed = match self.screens.current() {
            Screen::Task(screen) if screen.shows_changes(self.cx.stores) => screen.task(),
            _ => None,
        };
        let Stores { rooms, composers, pictures, reviews, .. } = &mut *self.cx.stores;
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
        if let Some(task) = reviewed
            && let Some(document) = reviews.get(task).and_then(|review| review.document.as_ref())
        {
            for section in document.near_sections().iter().filter(|section| section.shows_images()) {
                let picture = |side| PictureRef::of_change(task, &document.span, &section.change, side);
                wanted.extend([Side::Old, Side::New].into_iter().filter_map(picture));
            }
        }
        if let (Screen::Repository(screen), Some(repository)) = (self.screens.current(), &*self.cx.repository)
        {
            wanted.extend(screen.browser.page().pictures(&repository.target));
        }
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
