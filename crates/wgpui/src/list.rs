//! Lays out the part of a list that shows.
//!
//! A list's position is a row and an offset, never a pixel total. Layout walks outwards from that row
//! until the viewport is full, so no height is estimated and nothing jumps when rows above change.

pub(crate) mod cache;
pub(crate) mod position;
pub(crate) mod row;
pub(crate) mod walk;

use crate::list::cache::RowCache;
use crate::list::position::ListPosition;
use crate::scroll::Scroll;

/// What is kept of a list between frames.
pub(crate) struct ListState<Message> {
    pub position: ListPosition,
    pub cache: RowCache<Message>,
}

impl<Message> ListState<Message> {
    pub(crate) fn new(scroll: Scroll) -> Self {
        Self { position: ListPosition::new(scroll), cache: RowCache::default() }
    }
}
