//! Images are stored apart from their records, so that no frame and no page of history carries one.
//!
//! An image's id is its record's sequence number and its position there, as in `12-0`.

use autopilot_protocol::image::{Allowance, ImageRef};
use autopilot_protocol::queue::ImageType;

use crate::error::{Error, Result};
use crate::ids::RoomNumber;
use crate::sql::Database;
use crate::tables::images::{self, Content};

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

impl Detached {
    /// The record must be in the log by now.
    pub(crate) fn store(self, db: &dyn Database, room: RoomNumber) -> Result<()> {
        let mut contents = self.contents.iter().enumerate();
        contents.try_for_each(|(position, content)| images::insert(db, room, self.seq, position, content))
    }
}

pub fn get(db: &dyn Database, room: RoomNumber, id: &str) -> Result<(ImageType, Vec<u8>)> {
    let place = id.split_once('-').and_then(|(seq, position)| seq.parse().ok().zip(position.parse().ok()));
    let (seq, position) = place.ok_or(NOT_FOUND)?;
    let Content(bytes) = images::get(db, room, seq, position)?.ok_or(NOT_FOUND)?;
    Ok((ImageType::of_content(&bytes).ok_or(NOT_FOUND)?, bytes))
}
