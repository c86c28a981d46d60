//! Moves from row to row, laying out only those that it touches.

use std::rc::Rc;

use super::cache::RowCache;
use super::row::RowLayout;
use crate::element::ListSource;
use crate::mark::ItemKey;
use crate::time::Time;
use crate::tree::{Node, PlacedRow};

/// A row, by its present indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RowIndex {
    pub item: usize,
    pub row: usize,
}

/// A row at the viewport's top, and how much of it is above that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Top {
    pub row: RowIndex,
    pub offset: f32,
}

impl Top {
    pub(super) const START: Self = Self { row: RowIndex { item: 0, row: 0 }, offset: 0.0 };
}

/// A row that shows, and the distance from the viewport's top to its own.
#[derive(Clone, Copy)]
pub(super) struct ShownRow {
    pub index: RowIndex,
    pub top: f32,
}

/// A view of a list that has at least one item.
pub(crate) struct Walk<'a, Message> {
    pub source: &'a dyn ListSource<Message>,
    pub cache: &'a mut RowCache<Message>,
    pub now: Time,
    pub layout: &'a mut dyn RowLayout<Message>,
}

impl<Message> Walk<'_, Message> {
    pub(super) fn node(&mut self, at: RowIndex) -> Rc<Node<Message>> {
        let key = (self.source.key(at.item), at.row);
        if let Some(node) = self.cache.get_current(key) {
            return node;
        }
        self.cache.get_or_lay_out(key, self.source.row(at.item, at.row), self.now, self.layout)
    }

    fn place(&mut self, ShownRow { index, top }: ShownRow) -> PlacedRow<Message> {
        PlacedRow {
            top,
            item: self.source.key(index.item),
            row: index.row,
            highlights: self.source.highlights(index.item, index.row),
            is_pinned: false,
            node: self.node(index),
        }
    }

    /// The rows of a viewport, and first the heading of its top row if that has begun to scroll away.
    pub(super) fn place_all(&mut self, shown: &[ShownRow]) -> Vec<PlacedRow<Message>> {
        let pinned = self.pinned(shown);
        let others = shown.iter().filter(|row| pinned.is_none_or(|pinned| pinned.index != row.index));
        let mut rows = Vec::from_iter(pinned.map(|row| PlacedRow { is_pinned: true, ..self.place(row) }));
        rows.extend(others.map(|row| self.place(*row)));
        rows
    }

    /// How much of the viewport a heading covers while `at` is near its top.
    pub(super) fn covered_above(&mut self, at: RowIndex) -> f32 {
        self.heading_of(at).filter(|heading| *heading != at).map_or(0.0, |heading| self.height(heading))
    }

    fn heading_of(&self, at: RowIndex) -> Option<RowIndex> {
        self.source.heading(at.item).filter(|item| *item <= at.item).map(|item| RowIndex { item, row: 0 })
    }

    /// The next heading pushes it out.
    fn pinned(&mut self, shown: &[ShownRow]) -> Option<ShownRow> {
        let first = shown.first()?;
        let index =
            self.heading_of(first.index).filter(|heading| *heading != first.index || first.top < 0.0)?;
        let height = self.height(index);
        let mut beneath = shown.iter().take_while(|row| row.top < height);
        let next = beneath.find(|row| self.heading_of(row.index) != Some(index));
        Some(ShownRow { index, top: next.map_or(0.0, |next| next.top - height) })
    }

    /// At least one pixel, so that every walk ends.
    pub(super) fn height(&mut self, at: RowIndex) -> f32 {
        self.node(at).rect.height.max(1.0)
    }

    /// The height of `from` and the rest of its item, measured no further than `enough`.
    pub(super) fn height_of_rest(&mut self, from: RowIndex, enough: f32) -> f32 {
        let mut height = 0.0;
        for row in from.row..self.source.row_count(from.item) {
            if height >= enough {
                break;
            }
            height += self.height(RowIndex { row, ..from });
        }
        height
    }

    fn next(&self, at: RowIndex) -> Option<RowIndex> {
        if at.row + 1 < self.source.row_count(at.item) {
            return Some(RowIndex { row: at.row + 1, ..at });
        }
        (at.item + 1 < self.source.item_count()).then_some(RowIndex { item: at.item + 1, row: 0 })
    }

    fn previous(&self, at: RowIndex) -> Option<RowIndex> {
        match at.row.checked_sub(1) {
            Some(row) => Some(RowIndex { row, ..at }),
            None => at.item.checked_sub(1).map(|item| self.clamp(item, usize::MAX)),
        }
    }

    fn clamp(&self, item: usize, row: usize) -> RowIndex {
        let item = item.min(self.source.item_count() - 1);
        RowIndex { item, row: row.min(self.source.row_count(item).saturating_sub(1)) }
    }

    /// The row of the item called `key`, or the start of the item that took its place.
    pub(super) fn find(&self, key: ItemKey, row: usize) -> RowIndex {
        let mut low = 0;
        let mut high = self.source.item_count();
        while low < high {
            let middle = low.midpoint(high);
            if self.source.key(middle) < key {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        let exists = low < self.source.item_count() && self.source.key(low) == key;
        self.clamp(low, if exists { row } else { 0 })
    }

    /// The same place, named by the row that the viewport's top edge crosses.
    pub(super) fn normalize(&mut self, mut top: Top) -> Top {
        while top.offset < 0.0 {
            let Some(previous) = self.previous(top.row) else { return Top::START };
            top = Top { row: previous, offset: top.offset + self.height(previous) };
        }
        while top.offset >= self.height(top.row) {
            let Some(next) = self.next(top.row) else { break };
            top = Top { row: next, offset: top.offset - self.height(top.row) };
        }
        top
    }

    /// The top of a viewport `height` tall that ends with `row`.
    pub(super) fn ending_with(&mut self, row: RowIndex, height: f32) -> Top {
        let offset = self.height(row) - height;
        self.normalize(Top { row, offset })
    }

    pub(super) fn end(&mut self, height: f32) -> Top {
        self.ending_with(self.clamp(usize::MAX, usize::MAX), height)
    }

    /// Each row that a viewport shows, and whether the list ends within it.
    pub(super) fn fill(&mut self, top: Top, height: f32) -> (Vec<ShownRow>, bool) {
        let mut shown = Vec::new();
        let mut row = top.row;
        let mut y = -top.offset;
        loop {
            shown.push(ShownRow { index: row, top: y });
            y += self.height(row);
            match self.next(row) {
                Some(next) if y < height => row = next,
                Some(_) => return (shown, false),
                None => return (shown, y <= height + 0.5),
            }
        }
    }

    /// How far through the list a point `offset` into `row` is. Heights are unknown, so items count equally.
    pub(super) fn fraction(&mut self, row: RowIndex, offset: f32) -> f32 {
        let in_row = f64::from((offset / self.height(row)).clamp(0.0, 1.0));
        let in_item = (row.row as f64 + in_row) / self.source.row_count(row.item) as f64;
        ((row.item as f64 + in_item) / self.source.item_count() as f64) as f32
    }

    pub(super) fn at_fraction(&mut self, fraction: f32) -> Top {
        let items = f64::from(fraction.clamp(0.0, 1.0)) * self.source.item_count() as f64;
        let item = self.clamp(items as usize, 0).item;
        let rows = (items - item as f64) * self.source.row_count(item) as f64;
        let row = self.clamp(item, rows as usize);
        Top { row, offset: (rows - row.row as f64) as f32 * self.height(row) }
    }
}
