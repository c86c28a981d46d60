//! The images in a thread.

use autopilot_protocol::image::ImageRef;

use super::{Body, Bookmark, Entry, Thread};

/// How many entries on either side of the reader's place are looked at. No screen shows as many.
const REACH: usize = 150;
const MOST_IMAGES: usize = 40;

impl Entry {
    pub fn images(&self) -> &[ImageRef] {
        match &self.body {
            Body::Said(said) => &said.chat_message.images,
            Body::Call(call) => &call.images,
        }
    }
}

impl Thread {
    /// The images around `bookmark`, or else before the end, the nearest first.
    pub(crate) fn images_near(&self, bookmark: Option<Bookmark>) -> Vec<&ImageRef> {
        if !self.has_had_images {
            return Vec::new();
        }
        let is_before = |entry: &Entry| bookmark.is_none_or(|bookmark| entry.key < bookmark.key);
        let place = self.entries.partition_point(is_before);
        let indices =
            (0..REACH).flat_map(|distance| [Some(place + distance), place.checked_sub(distance + 1)]);
        indices
            .filter_map(|index| self.entries.get(index?))
            .flat_map(Entry::images)
            .take(MOST_IMAGES)
            .collect()
    }
}
