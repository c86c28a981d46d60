//! Text: how it is described, shaped and cached.

pub(crate) mod description;
pub(crate) mod fonts;
pub(crate) mod paragraph;
pub(crate) mod shaper;
