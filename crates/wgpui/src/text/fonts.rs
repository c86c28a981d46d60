//! The fonts that text is set in.

use std::borrow::Cow;

/// The bytes of a font file.
pub type FontData = Cow<'static, [u8]>;

/// The fonts that a [`Ui`](crate::Ui) starts with.
#[derive(Clone, Debug)]
pub struct Fonts {
    /// Font files. There must be at least one.
    pub files: Vec<FontData>,
    /// The family name behind [`Family::Sans`](crate::Family::Sans).
    pub sans: &'static str,
    /// The family name behind [`Family::Mono`](crate::Family::Mono).
    pub mono: &'static str,
    /// The family name behind [`Family::Icons`](crate::Family::Icons).
    pub icons: &'static str,
}
