//! What flexbox is told of one box.

use crate::geometry::Size;
use crate::image::Fit;

/// All that decides where a box goes. In a list of them, children come just before their parent.
#[derive(PartialEq)]
pub(crate) struct Constraint {
    pub style: taffy::Style,
    pub child_count: usize,
    pub leaf: Option<Leaf>,
}

/// Content that has a size of its own.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Leaf {
    /// The fingerprint of a text, and its index among the texts.
    Text {
        key: u64,
        index: usize,
    },
    Image {
        natural: Size,
        fit: Fit,
    },
}
