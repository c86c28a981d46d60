//! The handle of a divider between two panes.

use super::{Inherited, Painter};
use crate::interaction::Interaction;
use crate::splitter::Divider;
use crate::target::Action;
use crate::tree::Node;

/// How far to each side of its line a mouse can take a divider. A scrollbar's thumb begins there.
const MOUSE_REACH: f32 = 3.0;
/// How much wider the line is on each side while it is hovered, dragged or focused.
const ACTIVE_GROWTH: f32 = 1.0;

impl<Message: Clone> Painter<'_, Message> {
    /// Called after both panes, so that the handle is over them.
    pub(super) fn splitter_handle(&mut self, node: &Node<Message>, divider: Divider, here: Inherited) {
        let line = node.rect.translate(here.origin);
        let Interaction { hovered, focused, shows_ring } = self.state.interaction;
        if hovered == Some(node.id) || (shows_ring && focused == Some(node.id)) {
            self.fill(divider.widen(line, ACTIVE_GROWTH), self.colors.accent, here);
        } else if !node.style.background.is_visible() {
            self.fill(line, self.thumb_color(node.id), here);
        }
        // Half of a collapsed pane's handle is clipped away.
        let reach = if divider.size.is_collapsed { 2.0 * MOUSE_REACH } else { MOUSE_REACH };
        self.target(node.id, divider.widen(line, reach), Action::SplitterHandle(divider), here);
    }
}
