//! How far boxes are scrolled. Offsets are applied when painting, so changing one lays nothing out.

use crate::environment::Context;
use crate::geometry::Point;
use crate::id::{Id, Map};
use crate::scroll_box::ScrollBoxState;
use crate::tree::Node;

#[derive(Default)]
pub(crate) struct ScrollOffsets {
    /// Holds only the boxes that are not at their start.
    sideways: Map<Id, f32>,
    pub boxes: Map<Id, ScrollBoxState>,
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
        let x = node.style.sideways.map_or(0.0, |id| self.sideways(id));
        Point::new(x, self.scroll_box(node).map_or(0.0, ScrollBoxState::offset))
    }

    /// The state of `node`, if it is a scroll box.
    pub(crate) fn scroll_box<Message>(&self, node: &Node<Message>) -> Option<&ScrollBoxState> {
        if node.style.scrolls { self.boxes.get(&node.id) } else { None }
    }

    /// Takes this frame's step in every box that is moving, and says whether more will follow.
    pub(crate) fn animate(&mut self, context: Context) -> bool {
        let mut is_animating = false;
        for state in self.boxes.values_mut() {
            is_animating |= state.animate(context);
        }
        is_animating
    }
}
