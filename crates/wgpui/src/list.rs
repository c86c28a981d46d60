//! Lays out the part of a list that shows.
//!
//! A list's position is a row and an offset, never a pixel total. Layout walks outwards from that row
//! until the viewport is full, so no height is estimated and nothing jumps when rows above change.

pub(crate) mod state;
pub(crate) mod walk;
