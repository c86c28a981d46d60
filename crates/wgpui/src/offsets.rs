//! How far boxes are scrolled. Offsets are applied when painting, so changing one lays nothing out.

use crate::geometry::Point;
use crate::id::{Id, Map};
use crate::tree::Node;

#[derive(Default)]
pub(crate) struct ScrollOffsets {
    /// Holds only the boxes that are not at their start.
    sideways: Map<Id, f32>,
}

impl ScrollOffsets {
    pub(crate) fn sideways(&self, id: Id) -> f32 {
        self.sideways.get(&id).copied().unwrap_or_default()
    }

    pub(crate) fn set_sideways(&mut self, id: Id, offset: f32) {
        if offset > 0.0 {
            self.sideways.insert(id, offset);
        } else {
            self.sideways.remove(&id);
        }
    }

    /// How far the children of `node` are moved to the left and up.
    pub(crate) fn of<Message>(&self, node: &Node<Message>) -> Point {
        Point::new(node.style.sideways.map_or(0.0, |id| self.sideways(id)), 0.0)
    }
}
