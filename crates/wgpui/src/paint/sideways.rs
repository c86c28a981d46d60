//! Boxes that scroll sideways. Several rows of a list may share one position, and one scrollbar.

use super::{Inherited, Painter};
use crate::geometry::{Point, Rect};
use crate::id::Id;
use crate::scene::Quad;
use crate::target::{Action, SidewaysArea};
use crate::tree::Node;

const TRACK_HEIGHT: f32 = 8.0;
const THUMB_HEIGHT: f32 = 4.0;
const MIN_THUMB_WIDTH: f32 = 32.0;

impl<Message: Clone> Painter<'_, Message> {
    pub(super) fn register_sideways(&mut self, id: Id, node: &Node<Message>, rect: Rect, here: Inherited) {
        let visible = rect.intersection(here.clip);
        if visible.is_empty() || !here.takes_input {
            return;
        }
        let widest = node.children().map(|(_, child)| child.rect.right()).fold(0.0, f32::max);
        let overflow = (widest - rect.width).max(0.0);
        match self.targets.areas.iter_mut().find(|area| area.id == id) {
            Some(area) => {
                area.visible.height = visible.bottom() - area.visible.y;
                area.overflow = area.overflow.max(overflow);
            }
            None => self.targets.areas.push(SidewaysArea { id, visible, overflow, has_scrollbar: false }),
        }
    }

    /// Draws the scrollbars of the sideways areas from index `first` on.
    pub(super) fn sideways_scrollbars(&mut self, first: usize, here: Inherited) {
        for index in first..self.targets.areas.len() {
            let SidewaysArea { id, visible, overflow, has_scrollbar } = self.targets.areas[index];
            self.targets.areas[index].has_scrollbar = true;
            let offset = self.state.offsets.sideways(id);
            let overflow = overflow.max(offset);
            if has_scrollbar || overflow < 1.0 {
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
            self.target(thumb_id, grip, Action::Slide { area: id, gain: overflow / travel }, here);
        }
    }
}
