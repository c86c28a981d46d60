//! The rows of a list that are already laid out.

use std::rc::Rc;

use crate::id::Map;
use crate::mark::ItemKey;
use crate::time::Time;
use crate::tree::Node;

/// Rows kept beyond those on screen, so that scrolling back a little lays nothing out.
const SPARE_ROWS: usize = 20;

/// An item's key, and a row of that item.
pub(crate) type RowKey = (ItemKey, usize);

struct CachedRow<Message> {
    revision: u64,
    node: Rc<Node<Message>>,
    last_pass: u64,
}

pub(crate) struct RowCache<Message> {
    rows: Map<RowKey, CachedRow<Message>>,
    /// The width that all of `rows` were laid out at.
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
        if self.width != width {
            self.width = width;
            self.clear();
        }
        self.pass += 1;
    }

    /// The row, if this pass has used it already. Its revision then need not be worked out again.
    pub(super) fn get_current(&self, key: RowKey) -> Option<Rc<Node<Message>>> {
        let cached = self.rows.get(&key)?;
        (cached.last_pass == self.pass).then(|| Rc::clone(&cached.node))
    }

    /// The row at `revision`, which `lay_out` makes unless it is here and has not expired.
    pub(super) fn get_or_lay_out(
        &mut self,
        key: RowKey,
        revision: u64,
        now: Time,
        lay_out: impl FnOnce() -> Node<Message>,
    ) -> Rc<Node<Message>> {
        // A stale row is dropped first, which lets the shaper reuse its paragraphs in place.
        let fresh = self.rows.remove(&key).filter(|cached| {
            cached.revision == revision && cached.node.expires.is_none_or(|expires| now < expires)
        });
        let node = fresh.map_or_else(|| Rc::new(lay_out()), |cached| cached.node);
        self.rows.insert(key, CachedRow { revision, node: Rc::clone(&node), last_pass: self.pass });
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
