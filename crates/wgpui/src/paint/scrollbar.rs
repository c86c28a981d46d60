//! The scrollbar of a list or a scroll box.

use std::ops::Range;

use super::{Inherited, Painter};
use crate::color::Color;
use crate::geometry::Rect;
use crate::id::Id;
use crate::scene::Quad;
use crate::target::{Action, Scrollbar};

const TRACK_WIDTH: f32 = 12.0;
const INSET: f32 = 3.0;
const THUMB_WIDTH: f32 = 6.0;
const MIN_THUMB_HEIGHT: f32 = 32.0;

impl<Message: Clone> Painter<'_, Message> {
    pub(super) fn thumb_color(&self, id: Id) -> Color {
        self.colors.scrollbar.opacity(if self.state.interaction.hovered == Some(id) { 1.0 } else { 0.4 })
    }

    pub(super) fn scrollbar(&mut self, scroller: Id, shown: &Range<f32>, rect: Rect, here: Inherited) {
        let track =
            Rect::new(rect.right() - TRACK_WIDTH, rect.y + INSET, TRACK_WIDTH, rect.height - 2.0 * INSET);
        let hidden = (1.0 - (shown.end - shown.start)).max(f32::EPSILON);
        let height = (track.height * (1.0 - hidden)).max(MIN_THUMB_HEIGHT).min(track.height);
        let travel = track.height - height;
        let top = track.y + travel * (shown.start / hidden).min(1.0);
        let thumb = Rect::new(track.right() - INSET - THUMB_WIDTH, top, THUMB_WIDTH, height);

        let id = scroller.child("scrollbar");
        let fill = self.thumb_color(id);
        self.quad(Quad { rect: thumb, fill, radii: [THUMB_WIDTH / 2.0; 4], ..Quad::default() }, here);
        self.target(
            id,
            track,
            Action::Scrollbar(Scrollbar { scroller, thumb, track_top: track.y, travel, hidden }),
            here,
        );
    }
}
