//! Decoded pictures, and how they fill a box. Decoding is up to the application.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use crate::geometry::{Rect, Size};

/// Pixels that never change. A clone shares them, and is the same image to caches, hashes and `==`.
///
/// Keep an image in the application's state. One that is made anew for each view is uploaded for each frame.
#[derive(Clone)]
pub struct Image(Arc<Pixels>);

struct Pixels {
    id: u64,
    width: u32,
    height: u32,
    rgba: Vec<u8>,
}

/// Why bytes are not an [`Image`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// The width or the height is zero.
    #[error("an image must be at least one pixel wide and tall")]
    Empty,
    /// The bytes are too few or too many for the size.
    #[error("{actual} bytes are not {width}x{height} pixels of RGBA; convert the image to 8-bit RGBA first")]
    WrongLength {
        /// As given, in pixels.
        width: u32,
        /// As given, in pixels.
        height: u32,
        /// The number of bytes given.
        actual: usize,
    },
}

impl Image {
    /// Takes four bytes a pixel, row by row from the top: sRGB with straight alpha, as decoders give it.
    /// Any size will do. The renderer scales down what is too large for its device.
    pub fn from_rgba(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self, ImageError> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        if width == 0 || height == 0 {
            return Err(ImageError::Empty);
        }
        if (u64::from(width) * u64::from(height)).checked_mul(4) != Some(rgba.len() as u64) {
            return Err(ImageError::WrongLength { width, height, actual: rgba.len() });
        }
        Ok(Self(Arc::new(Pixels { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), width, height, rgba })))
    }

    /// Shared by its clones, and never used again in this process.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    /// In pixels, at least one.
    pub fn width(&self) -> u32 {
        self.0.width
    }

    /// In pixels, at least one.
    pub fn height(&self) -> u32 {
        self.0.height
    }

    /// The bytes that were given to [`Self::from_rgba`].
    pub fn rgba(&self) -> &[u8] {
        &self.0.rgba
    }

    /// A reference that does not keep the pixels, by which a renderer can tell when to free its texture.
    pub fn downgrade(&self) -> WeakImage {
        WeakImage(Arc::downgrade(&self.0))
    }

    /// Its natural size: one logical pixel for each of its own.
    pub(crate) fn size(&self) -> Size {
        Size::new(self.width() as f32, self.height() as f32)
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Image {}

impl Hash for Image {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.id().hash(hasher);
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Image({}x{})", self.width(), self.height())
    }
}

/// What [`Image::downgrade`] gives.
#[derive(Clone, Debug)]
pub struct WeakImage(Weak<Pixels>);

impl WeakImage {
    /// The image, unless all its clones have been dropped.
    pub fn upgrade(&self) -> Option<Image> {
        self.0.upgrade().map(Image)
    }
}

/// How an image fills a box of another shape, as with `object-fit` in CSS. It is always centred.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fit {
    /// As large as it can be while all of it shows.
    #[default]
    Contain,
    /// As small as it can be while it covers the box, which cuts off the rest.
    Cover,
    /// Stretched to the box.
    Fill,
    /// Like [`Self::Contain`], but never larger than its natural size.
    ScaleDown,
}

impl Fit {
    /// Where the whole of an image of size `natural` goes, in or around `bounds`.
    pub(crate) fn place(self, natural: Size, bounds: Rect) -> Rect {
        let across = bounds.width / natural.width;
        let down = bounds.height / natural.height;
        let scale = match self {
            Self::Contain => across.min(down),
            Self::Cover => across.max(down),
            Self::ScaleDown => across.min(down).min(1.0),
            Self::Fill => return bounds,
        };
        let width = natural.width * scale;
        let height = natural.height * scale;
        let center = bounds.center();
        Rect::new(center.x - width / 2.0, center.y - height / 2.0, width, height)
    }

    /// The size of an image's box. A side that layout has not settled follows the image's proportions.
    pub(crate) fn measure(self, natural: Size, width: Option<f32>, height: Option<f32>) -> Size {
        let scale = match (width, height) {
            (Some(width), _) => width / natural.width,
            (None, Some(height)) => height / natural.height,
            (None, None) => 1.0,
        };
        let scale = if self == Self::ScaleDown { scale.min(1.0) } else { scale };
        Size::new(width.unwrap_or(natural.width * scale), height.unwrap_or(natural.height * scale))
    }
}
