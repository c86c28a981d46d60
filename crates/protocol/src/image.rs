//! The images of messages and of tools' results.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::queue::{Image, ImageType};
use crate::stable_hash;

/// The most bytes in one image. Models' APIs take little more.
pub const IMAGE_LIMIT: usize = 5 * 1024 * 1024;
/// The most bytes in all the images of one message or result. In Base64 they still fit a request and a frame.
pub const TOTAL_LIMIT: usize = 8 * 1024 * 1024;
/// The most images in one message or result.
pub const COUNT_LIMIT: usize = 10;
/// Enough Base64 to tell a format by.
const SIGNATURE_LENGTH: usize = 16;

/// An image in a thread. A room's record holds only its id, and the hub gives the image for that.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ImageRef {
    /// Unique within its room. Until a hub stores the image, it is a hash of `data`.
    pub id: String,
    pub mime_type: ImageType,
    /// In Base64, while no hub has it: on its way to one, or in a recording.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Arc<str>>,
}

/// The id stands for the data, which is too long to hash for each frame.
impl Hash for ImageRef {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.id.hash(hasher);
    }
}

/// Why a file cannot go with a message. Each text follows the words "it".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unfit {
    #[error("is not a PNG, JPEG, GIF or WebP image. Save it as one of those, or name its file with @")]
    NotAnImage,
    #[error("is larger than {} MiB. Crop it, or save it as a smaller JPEG", IMAGE_LIMIT >> 20)]
    TooLarge,
    #[error("would make the images larger than {} MiB together. Send it in another message", TOTAL_LIMIT >> 20)]
    TooLargeTogether,
    #[error("would make more than {COUNT_LIMIT} images. Send it in another message")]
    TooMany,
}

/// What one message or result holds so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allowance {
    count: usize,
    bytes: usize,
}

impl Allowance {
    pub fn after<'a>(images: impl IntoIterator<Item = &'a ImageRef>) -> Self {
        images.into_iter().fold(Self::default(), |Self { count, bytes }, image| Self {
            count: count + 1,
            bytes: bytes + image.data.as_deref().map_or(0, decoded_length),
        })
    }

    /// Counts one more image of this size, unless it is too much.
    pub fn take(&mut self, bytes: usize) -> Result<(), Unfit> {
        if bytes > IMAGE_LIMIT {
            Err(Unfit::TooLarge)
        } else if self.count == COUNT_LIMIT {
            Err(Unfit::TooMany)
        } else if self.bytes + bytes > TOTAL_LIMIT {
            Err(Unfit::TooLargeTogether)
        } else {
            *self = Self { count: self.count + 1, bytes: self.bytes + bytes };
            Ok(())
        }
    }
}

impl ImageType {
    pub const EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "gif", "webp"];

    /// The format that a file's first bytes announce. Names and stated types are often wrong.
    pub fn of_content(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [0xff, 0xd8, 0xff, ..] => Some(Self::Jpeg),
            [b'G', b'I', b'F', b'8', ..] => Some(Self::Gif),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some(Self::Webp),
            _ => None,
        }
    }

    pub fn mime_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
            Self::Gif => "image/gif",
            Self::Webp => "image/webp",
        }
    }
}

impl ImageRef {
    pub fn from_bytes(bytes: &[u8], allowance: &mut Allowance) -> Result<Self, Unfit> {
        let mime_type = ImageType::of_content(bytes).ok_or(Unfit::NotAnImage)?;
        allowance.take(bytes.len())?;
        Ok(Self::inline(mime_type, &BASE64_STANDARD.encode(bytes)))
    }

    /// Only the start of `data` is decoded.
    pub fn from_base64(data: &str, allowance: &mut Allowance) -> Result<Self, Unfit> {
        let start = BASE64_STANDARD.decode(&data.as_bytes()[..data.len().min(SIGNATURE_LENGTH)]);
        let mime_type = ImageType::of_content(&start.unwrap_or_default()).ok_or(Unfit::NotAnImage)?;
        allowance.take(decoded_length(data))?;
        Ok(Self::inline(mime_type, data))
    }

    /// As many of these texts in Base64 as are images, and fit.
    pub fn all_that_fit<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<Self> {
        let mut allowance = Allowance::default();
        texts.into_iter().filter_map(|data| Self::from_base64(data, &mut allowance).ok()).collect()
    }

    /// `None` if only a hub has them, or if the Base64 is broken.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        BASE64_STANDARD.decode(self.data.as_deref()?).ok()
    }

    /// As an agent is given it, unless only a hub has it.
    pub fn to_image(&self) -> Option<Image> {
        Some(Image { mime_type: self.mime_type, data: self.data.as_deref()?.to_owned() })
    }

    fn inline(mime_type: ImageType, data: &str) -> Self {
        Self { id: format!("{:016x}", stable_hash(data)), mime_type, data: Some(data.into()) }
    }
}

impl From<&Image> for ImageRef {
    fn from(image: &Image) -> Self {
        Self::inline(image.mime_type, &image.data)
    }
}

fn decoded_length(base64: &str) -> usize {
    base64.trim_end_matches('=').len() * 3 / 4
}

#[cfg(test)]
mod tests {
    use super::{Allowance, COUNT_LIMIT, IMAGE_LIMIT, ImageRef, Unfit};

    fn png(length: usize) -> Vec<u8> {
        let mut bytes = b"\x89PNG".to_vec();
        bytes.resize(length, 0);
        bytes
    }

    #[test]
    fn the_client_and_the_hub_agree_on_the_limit_to_the_byte() {
        let largest = ImageRef::from_bytes(&png(IMAGE_LIMIT), &mut Allowance::default()).unwrap();
        let again = ImageRef::from_base64(largest.data.as_deref().unwrap(), &mut Allowance::default());
        assert_eq!(again.map(|image| image.id), Ok(largest.id));
        assert_eq!(
            ImageRef::from_bytes(&png(IMAGE_LIMIT + 1), &mut Allowance::default()),
            Err(Unfit::TooLarge)
        );
    }

    #[test]
    fn an_image_that_is_refused_takes_none_of_the_allowance() {
        let mut allowance = Allowance::default();
        allowance.take(IMAGE_LIMIT).unwrap();
        assert_eq!(allowance.take(IMAGE_LIMIT), Err(Unfit::TooLargeTogether));
        for _ in 1..COUNT_LIMIT {
            allowance.take(1).unwrap();
        }
        assert_eq!(allowance.take(1), Err(Unfit::TooMany));
    }
}
