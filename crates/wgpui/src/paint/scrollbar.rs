//! A list's scrollbar.

use super::{Action, Inherited, Painter};
use crate::tree::Viewport;
use crate::{Color, Id, Quad, Rect};

const TRACK_WIDTH: f32 = 12.0;
const INSET: f32 = 3.0;
const THUMB_WIDTH: f32 = 6.0;
const MIN_THUMB_HEIGHT: f32 = 32.0;

/// A scrollbar as it was drawn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scrollbar {
    pub list: Id,
    pub thumb: Rect,
    track_top: f32,
    /// How far the thumb can move.
    travel: f32,
    /// The fraction of the list that is out of view.
    hidden: f32,
}

impl Scrollbar {
    /// How far through the list it is when the thumb starts at `thumb_top`.
    pub(crate) fn fraction_at(self, thumb_top: f32) -> f32 {
        match (thumb_top - self.track_top) / self.travel.max(1.0) {
            1.0.. => 1.0,
            progress => progress.max(0.0) * self.hidden,
        }
    }
}

impl<Message: Clone> Painter<'_, Message> {
    pub(super) fn thumb_color(&self, id: Id) -> Color {
        self.colors.scrollbar.opacity(if self.attention.hovered == Some(id) { 1.0 } else { 0.4 })
    }

    pub(super) fn scrollbar(&mut self, list: Id, viewport: &Viewport<Message>, rect: Rect, here: Inherited) {
        let Some(shown) = &viewport.shown else { return };
        let track =
            Rect::new(rect.right() - TRACK_WIDTH, rect.y + INSET, TRACK_WIDTH, rect.height - 2.0 * INSET);
        let hidden = (1.0 - (shown.end - shown.start)).max(f32::EPSILON);
        let height = (track.height * (1.0 - hidden)).max(MIN_THUMB_HEIGHT).min(track.height);
        let travel = track.height - height;
        let top = track.y + travel * (shown.start / hidden).min(1.0);
        let thumb = Rect::new(track.right() - INSET - THUMB_WIDTH, top, THUMB_WIDTH, height);

        let id = list.child("scrollbar");
        let fill = self.thumb_color(id);
        self.quad(Quad { rect: thumb, fill, radii: [THUMB_WIDTH / 2.0; 4], ..Quad::default() }, here);
        self.target(
            id,
            track,
            Action::Scrollbar(Scrollbar { list, thumb, track_top: track.y, travel, hidden }),
            here,
        );
    }
}
