//! Boxes that scroll sideways. Several rows of a list may share one position, and one scrollbar.

use super::{Action, Inherited, Painter};
use crate::tree::Node;
use crate::{Id, Point, Quad, Rect};

const TRACK_HEIGHT: f32 = 8.0;
const THUMB_HEIGHT: f32 = 4.0;
const MIN_THUMB_WIDTH: f32 = 32.0;

/// The boxes of one id that were drawn.
#[derive(Clone, Copy)]
pub(crate) struct Strip {
    pub id: Id,
    /// Around the visible parts of them all.
    pub visible: Rect,
    /// How far the widest can move.
    pub overflow: f32,
}

impl<Message: Clone> Painter<'_, Message> {
    /// Notes a box, and gives how far its children are moved to the left.
    pub(super) fn strip(&mut self, id: Id, node: &Node<Message>, rect: Rect, here: Inherited) -> f32 {
        let widest = node.children().map(|(_, child)| child.rect.right()).fold(0.0, f32::max);
        let (visible, overflow) = (rect.intersection(here.clip), (widest - rect.width).max(0.0));
        match self.targets.strips.iter_mut().find(|strip| strip.id == id) {
            _ if visible.is_empty() || !here.takes_input => {}
            Some(strip) => {
                strip.visible.height = visible.bottom() - strip.visible.y;
                strip.overflow = strip.overflow.max(overflow);
            }
            None => self.targets.strips.push(Strip { id, visible, overflow }),
        }
        self.sideways.get(&id).copied().unwrap_or_default()
    }

    /// Draws the scrollbars of the strips from index `first` on.
    pub(super) fn strip_scrollbars(&mut self, first: usize, here: Inherited) {
        for Strip { id, visible, overflow } in self.targets.strips.get(first..).unwrap_or_default().to_vec() {
            let offset = self.sideways.get(&id).copied().unwrap_or_default();
            let overflow = overflow.max(offset);
            if overflow < 1.0 {
                continue;
            }
            let track = Rect { y: visible.bottom() - TRACK_HEIGHT, height: TRACK_HEIGHT, ..visible };
            let width = (track.width * track.width / (track.width + overflow)).max(MIN_THUMB_WIDTH);
            let travel = (track.width - width).max(1.0);
            let thumb = Rect { width, height: THUMB_HEIGHT, ..track }
                .translate(Point::new(travel * offset / overflow, (TRACK_HEIGHT - THUMB_HEIGHT) / 2.0));
            let thumb_id = id.child("scrollbar");
            let fill = self.thumb_color(thumb_id);
            self.quad(Quad { rect: thumb, fill, radii: [THUMB_HEIGHT / 2.0; 4], ..Quad::default() }, here);
            let grip = Rect { x: thumb.x, width, ..track };
            self.target(thumb_id, grip, Action::Slide { strip: id, gain: overflow / travel }, here);
        }
    }
}
