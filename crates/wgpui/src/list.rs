//! A list whose cost is what it shows, however much it holds.
//!
//! Its position is a row and an offset, never a pixel total. Layout walks outwards from that row
//! until the viewport is full, so no height is estimated and nothing jumps when rows above change.

mod state;
mod walk;

use std::ops::Range;
use std::rc::Rc;

pub(crate) use state::{ListState, Motion};

use crate::tree::Node;
use crate::{Element, Highlight, Mark, Time};

/// Names an item for good. Keys rise with the items' order.
pub type ItemKey = u128;

/// The content of a list: items, each of one or more rows, so that no item makes a row huge.
pub trait Rows<Message> {
    /// The number of items.
    fn item_count(&self) -> usize;

    /// The key of the item at `index`.
    fn key(&self, index: usize) -> ItemKey {
        index as ItemKey
    }

    /// The number of rows in an item, at least one.
    fn row_count(&self, _index: usize) -> usize {
        1
    }

    /// A value that changes whenever [`Self::build`] would give something else.
    fn revision(&self, index: usize, row: usize) -> u64;

    /// One row.
    fn build(&self, index: usize, row: usize, now: Time) -> Element<'static, Message>;

    /// What to mark in a row. It is painted behind the text, so it is no part of the revision.
    fn highlights(&self, _index: usize, _row: usize) -> Vec<Highlight> {
        Vec::new()
    }
}

/// Where a list stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scroll {
    /// At the first row.
    Start,
    /// At the last row, and staying there as rows are added.
    End,
    /// With this row at the top.
    At(Anchor),
    /// Moved as little as it takes to show the first row of this item.
    Reveal(ItemKey),
    /// With this place in the middle.
    Center(Mark),
}

/// A place in a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    /// The item at the viewport's top.
    pub item: ItemKey,
    /// The row of that item.
    pub row: usize,
    /// How much of the row is scrolled out of view.
    pub offset: f32,
}

/// The description of a list.
pub struct List<'a, Message> {
    pub(crate) rows: Box<dyn Rows<Message> + 'a>,
    pub(crate) start: Scroll,
    pub(crate) follows_end: bool,
    pub(crate) takes_keys: bool,
    pub(crate) away_from_end: Option<Element<'static, Message>>,
    pub(crate) on_near_start: Option<Message>,
    pub(crate) on_scroll: Option<Box<dyn Fn(Scroll) -> Message + 'a>>,
}

impl<'a, Message> List<'a, Message> {
    /// A list that opens at its start.
    pub fn new(rows: impl Rows<Message> + 'a) -> Self {
        Self {
            rows: Box::new(rows),
            start: Scroll::Start,
            follows_end: false,
            takes_keys: false,
            away_from_end: None,
            on_near_start: None,
            on_scroll: None,
        }
    }

    /// Opens at the end and stays there until the reader scrolls up. From then on
    /// `away_from_end` covers the list, to offer the way back.
    pub fn follow_end(self, away_from_end: Element<'static, Message>) -> Self {
        Self { start: Scroll::End, follows_end: true, away_from_end: Some(away_from_end), ..self }
    }

    /// Scrolls by keyboard even when the focus is elsewhere.
    pub fn take_keys(self) -> Self {
        Self { takes_keys: true, ..self }
    }

    /// The message to send whenever one of the first items is laid out.
    pub fn on_near_start(self, message: Option<Message>) -> Self {
        Self { on_near_start: message, ..self }
    }

    /// The message to send when the list comes to rest somewhere new. It is for remembering, and causes no frame.
    pub fn on_scroll(self, message: impl Fn(Scroll) -> Message + 'a) -> Self {
        Self { on_scroll: Some(Box::new(message)), ..self }
    }
}

/// The laid-out part of a list.
pub(crate) struct Viewport<Message> {
    pub rows: Vec<PlacedRow<Message>>,
    /// The part of the whole that shows, in fractions. `None` if that is all of it.
    pub shown: Option<Range<f32>>,
    pub takes_keys: bool,
    pub away_from_end: Option<Node<Message>>,
}

pub(crate) struct PlacedRow<Message> {
    pub top: f32,
    pub item: ItemKey,
    pub row: usize,
    pub highlights: Vec<Highlight>,
    pub node: Rc<Node<Message>>,
}
