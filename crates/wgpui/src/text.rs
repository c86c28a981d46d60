//! Text: how it is described, shaped and cached.

mod breaks;
pub(crate) mod description;
pub(crate) mod fonts;
pub(crate) mod paragraph;
pub(crate) mod shaper;
mod word_count;
