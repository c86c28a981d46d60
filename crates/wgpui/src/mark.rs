//! Places in the text of a list. They name rows by key, so they hold while rows come, go and grow.

use std::ops::Range;
use std::rc::Rc;

use crate::id::Id;

/// Names an item of a list for good. Keys rise with the items' order.
pub type ItemKey = u128;

/// A place between two characters. Marks sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    /// The item.
    pub item: ItemKey,
    /// The row of that item.
    pub row: usize,
    /// The text of that row, as numbered by [`Element::selectable`](crate::Element::selectable).
    pub part: usize,
    /// The byte of that text. It may be past the end.
    pub byte: usize,
}

impl Mark {
    /// From the start of the item `first` to the end of the item `last`.
    pub(crate) fn items(first: ItemKey, last: ItemKey) -> Range<Self> {
        let start = Self { item: first, row: 0, part: 0, byte: 0 };
        let end = Self { item: last, row: usize::MAX, part: usize::MAX, byte: usize::MAX };
        start..end
    }

    /// The bytes of this mark's text that `marks` covers.
    pub fn covered_by(self, marks: &Range<Self>) -> Range<usize> {
        let byte = |mark: Self| match (mark.item, mark.row, mark.part).cmp(&(self.item, self.row, self.part))
        {
            std::cmp::Ordering::Less => 0,
            std::cmp::Ordering::Equal => mark.byte,
            std::cmp::Ordering::Greater => usize::MAX,
        };
        byte(marks.start)..byte(marks.end)
    }
}

/// The text that the user has selected in a list.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListSelection {
    /// The id that was given to [`list`](crate::list()).
    pub list: Id,
    /// In reading order, whichever way the user dragged. Never empty.
    pub marks: Range<Mark>,
}

impl ListSelection {
    /// The part in which it both starts and ends. In a list that is [in columns](crate::List::in_columns), it
    /// covers no other.
    pub fn column(&self) -> Option<usize> {
        (self.marks.start.part == self.marks.end.part).then_some(self.marks.start.part)
    }
}

pub(crate) type OnCopy<Message> = Rc<dyn Fn(ListSelection) -> Message>;

/// A stretch of a row's text that a search found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Highlight {
    /// Which text of the row.
    pub part: usize,
    /// Which bytes of it.
    pub bytes: Range<usize>,
    /// Whether it is the one that the user is at.
    pub is_current: bool,
}
