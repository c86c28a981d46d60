//! Moves whatever scrolls, for the wheel, a finger or a key.

use super::{Invalidation, Ui};
use crate::application::Application;
use crate::geometry::Point;
use crate::id::Id;
use crate::input::Wheel;
use crate::list::position::ListPosition;
use crate::motion::Motion;
use crate::plot::Gesture;
use crate::target::Target;
use crate::time::Time;

impl<App: Application> Ui<App> {
    pub(super) fn wheel(&mut self, point: Point, wheel: Wheel, now: Time) {
        if self.zoom_by_wheel(point, wheel, now) {
            return;
        }
        let Some(scroller) = self.targets.at(point).and_then(Target::scrolls) else { return };
        match wheel {
            Wheel::Smooth(distance) => self.scroll(scroller, distance, Motion::Instant),
            Wheel::Notch(distance) => self.scroll(scroller, distance, Motion::Quick),
        }
    }

    pub(super) fn wheel_sideways(&mut self, point: Point, distance: f32, now: Time) -> bool {
        self.gesture_at(point, |_| Gesture::Pan(distance), now)
            || self.targets.area_at(point).is_some_and(|area| self.scroll_sideways(area, distance))
    }

    pub(super) fn scroll(&mut self, scroller: Id, distance: f32, motion: Motion) {
        self.scroll_list(scroller, distance, motion);
    }

    pub(super) fn scroll_list(&mut self, list: Id, distance: f32, motion: Motion) {
        if distance != 0.0 && distance.is_finite() {
            self.with_list(list, |list| list.scroll_by(distance, motion));
        }
    }

    /// Scrolls a sideways area, and says whether it moved.
    pub(super) fn scroll_sideways(&mut self, id: Id, distance: f32) -> bool {
        let Some(area) = self.targets.area(id).filter(|_| distance.is_finite()) else { return false };
        let before = self.offsets.sideways(id);
        let offset = (before + distance).clamp(0.0, area.overflow.max(before));
        self.offsets.set_sideways(id, offset);
        self.invalidate(Invalidation::Paint);
        offset != before
    }

    pub(super) fn with_list(&mut self, id: Id, change: impl FnOnce(&mut ListPosition)) {
        if let Some(list) = self.lists.get_mut(&id) {
            change(&mut list.position);
            self.invalidate(Invalidation::List(id));
        }
    }
}
