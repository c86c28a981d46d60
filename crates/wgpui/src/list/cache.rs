//! The rows of a list that are already laid out.

use std::rc::Rc;

use super::row::{LaidOutRow, RowKey, RowLayout};
use crate::element::LazyRow;
use crate::id::Map;
use crate::time::Time;
use crate::tree::Node;

/// Rows kept beyond those on screen, so that scrolling back a little lays nothing out.
const SPARE_ROWS: usize = 20;

struct CachedRow<Message> {
    revision: u64,
    width: f32,
    row: LaidOutRow<Message>,
    last_pass: u64,
}

pub(crate) struct RowCache<Message> {
    rows: Map<RowKey, CachedRow<Message>>,
    /// The list's, in this pass.
    width: f32,
    pass: u64,
}

impl<Message> Default for RowCache<Message> {
    fn default() -> Self {
        Self { rows: Map::default(), width: 0.0, pass: 0 }
    }
}

impl<Message> RowCache<Message> {
    pub(crate) fn clear(&mut self) {
        self.rows.clear();
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(crate) fn begin_pass(&mut self, width: f32) {
        self.width = width;
        self.pass += 1;
    }

    /// The row, if this pass has used it already. Its revision then need not be worked out again.
    pub(super) fn get_current(&self, key: RowKey) -> Option<Rc<Node<Message>>> {
        let cached = self.rows.get(&key)?;
        (cached.last_pass == self.pass).then(|| Rc::clone(&cached.row.node))
    }

    /// The row, which is built only if its revision is not here or has expired.
    pub(super) fn get_or_lay_out(
        &mut self,
        key: RowKey,
        LazyRow { revision, build, can_refit }: LazyRow<'_, Message>,
        now: Time,
        layout: &mut dyn RowLayout<Message>,
    ) -> Rc<Node<Message>> {
        // A stale row is dropped first, which lets the shaper reuse its paragraphs in place.
        let fresh = self.rows.remove(&key).filter(|cached| {
            cached.revision == revision && cached.row.node.expires.is_none_or(|expires| now < expires)
        });
        let fitted = match fresh {
            Some(cached) if cached.width == self.width => Some(cached.row),
            Some(cached) if can_refit => layout.refit(cached.row),
            _ => None,
        };
        let row = fitted.unwrap_or_else(|| layout.lay_out(key, build(now)));
        let node = Rc::clone(&row.node);
        self.rows.insert(key, CachedRow { revision, width: self.width, row, last_pass: self.pass });
        node
    }

    /// Drops the rows that were used longest ago, once there are many more than are `shown`.
    pub(crate) fn evict(&mut self, shown: usize) {
        let keep = shown + SPARE_ROWS;
        if self.rows.len() > keep + SPARE_ROWS {
            let mut passes: Vec<_> = self.rows.values().map(|cached| cached.last_pass).collect();
            passes.sort_unstable();
            let oldest_kept = passes[passes.len() - keep];
            self.rows.retain(|_, cached| cached.last_pass >= oldest_kept);
        }
    }
}
