//! The images that will go with a draft.

use autopilot_protocol::image::{Allowance, ImageRef};
use autopilot_protocol::queue::Image;
use serde::{Deserialize, Serialize};

use crate::storage::Merge;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attachment {
    /// Its file's name.
    pub name: String,
    pub image: ImageRef,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Attachments {
    images: Vec<Attachment>,
    /// Why the latest file was not taken, with the remedy.
    #[serde(skip)]
    refusal: Option<String>,
    #[serde(skip)]
    pub(super) has_unsaved_changes: bool,
}

impl Merge for Attachments {
    fn merge(&mut self, later: Self) {
        later.images.into_iter().for_each(|image| self.insert(image));
    }
}

impl Attachments {
    pub fn images(&self) -> &[Attachment] {
        &self.images
    }

    pub fn refusal(&self) -> Option<&str> {
        self.refusal.as_deref()
    }

    /// `content` is the file's bytes, or why they were not read.
    pub(crate) fn add(&mut self, name: String, content: Result<&[u8], &str>) {
        let mut allowance = Allowance::after(self.images.iter().map(|attached| &attached.image));
        match content.map(|bytes| ImageRef::from_bytes(bytes, &mut allowance)) {
            Ok(Ok(image)) => self.insert(Attachment { name, image }),
            Ok(Err(unfit)) => self.refuse(&name, &format!("it {unfit}")),
            Err(cause) => self.refuse(&name, cause),
        }
    }

    pub(crate) fn refuse(&mut self, name: &str, cause: &str) {
        self.refusal = Some(format!("Cannot attach {name:?}: {cause}."));
    }

    /// A refusal stays while the other files of the same drop come in, until the user goes on.
    pub(super) fn dismiss_refusal(&mut self) {
        self.refusal = None;
    }

    /// Puts back the images of a message that was refused, or that was withdrawn for editing.
    pub(crate) fn restore(&mut self, images: impl IntoIterator<Item = ImageRef>) {
        for image in images {
            self.insert(Attachment { name: format!("image {}", self.images.len() + 1), image });
        }
    }

    /// As an agent is given them.
    pub(crate) fn to_images(&self) -> Vec<Image> {
        self.images.iter().filter_map(|attached| attached.image.to_image()).collect()
    }

    pub(crate) fn clear(&mut self) {
        self.has_unsaved_changes |= !self.images.is_empty();
        self.images.clear();
        self.refusal = None;
    }

    pub(super) fn remove(&mut self, id: &str) {
        self.images.retain(|attached| attached.image.id != id);
        self.has_unsaved_changes = true;
        self.refusal = None;
    }

    pub(super) fn reject(&mut self, id: &str, cause: &str) {
        if let Some(index) = self.images.iter().position(|attached| attached.image.id == id) {
            let Attachment { name, .. } = self.images.remove(index);
            self.has_unsaved_changes = true;
            self.refuse(&name, &format!("{cause}. Save it again, or take another"));
        }
    }

    pub(super) fn insert(&mut self, new: Attachment) {
        if self.images.iter().all(|attached| attached.image.id != new.image.id) {
            self.images.push(new);
            self.has_unsaved_changes = true;
        }
    }
}
