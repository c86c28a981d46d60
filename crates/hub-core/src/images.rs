//! Images are stored apart from their records, so that no frame and no page of history carries one.
//!
//! An image's id is its record's sequence number and its position there, as in `12-0`. That of an imported record
//! ends in its task's number, since each task numbers those from 1.

use autopilot_protocol::image::{Allowance, ImageRef};
use autopilot_protocol::queue::ImageType;

use crate::error::{Error, Result};
use crate::ids::{RoomNumber, TaskNumber};
use crate::sql::Database;
use crate::tables::images::{self, Content};
use crate::tables::imported;

const NOT_FOUND: Error = Error::NotFound("image");

/// Images that were taken out of a record which is about to be appended.
#[must_use]
pub(crate) struct Detached {
    seq: u64,
    contents: Vec<Content>,
}

/// Leaves only ids in `images`, which belong to the record `seq`. A tunnel may send anything, so what is no image
/// or is over the limits is dropped.
pub(crate) fn detach(images: &mut Vec<ImageRef>, seq: u64) -> Detached {
    let mut allowance = Allowance::default();
    let mut contents = Vec::new();
    for bytes in std::mem::take(images).iter().filter_map(ImageRef::bytes) {
        if let Some(mime_type) = ImageType::of_content(&bytes)
            && allowance.take(bytes.len()).is_ok()
        {
            images.push(ImageRef { id: format!("{seq}-{}", contents.len()), mime_type, data: None });
            contents.push(Content(bytes));
        }
    }
    Detached { seq, contents }
}

/// The same for a record that is imported into `task`.
pub(crate) fn detach_imported(
    images: &mut Vec<ImageRef>,
    seq: u64,
    TaskNumber(task): TaskNumber,
) -> Detached {
    let detached = detach(images, seq);
    images.iter_mut().for_each(|image| image.id = format!("{}-{task}", image.id));
    detached
}

impl Detached {
    pub(crate) fn bytes(&self) -> usize {
        self.contents.iter().map(|Content(bytes)| bytes.len()).sum()
    }

    /// The record must be in the log by now.
    pub(crate) fn store(self, db: &dyn Database, room: RoomNumber) -> Result<()> {
        let mut contents = self.contents.iter().enumerate();
        contents.try_for_each(|(position, content)| images::insert(db, room, self.seq, position, content))
    }

    pub(crate) fn store_imported(self, db: &dyn Database, task: TaskNumber) -> Result<()> {
        let mut contents = self.contents.iter().enumerate();
        contents
            .try_for_each(|(position, content)| imported::insert_image(db, task, self.seq, position, content))
    }
}

pub fn get(db: &dyn Database, room: RoomNumber, id: &str) -> Result<(ImageType, Vec<u8>)> {
    let numbers: Vec<u64> = id.split('-').map(str::parse).collect::<Result<_, _>>().map_err(|_| NOT_FOUND)?;
    let found = match numbers[..] {
        [seq, position] => images::get(db, room, seq, position)?,
        [seq, position, task] => imported::image(db, room, TaskNumber(task.cast_signed()), seq, position)?,
        _ => None,
    };
    let Content(bytes) = found.ok_or(NOT_FOUND)?;
    Ok((ImageType::of_content(&bytes).ok_or(NOT_FOUND)?, bytes))
}
