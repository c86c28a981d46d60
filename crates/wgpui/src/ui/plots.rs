//! Tells plots what the pointer does on them.

use super::Ui;
use crate::application::Application;
use crate::geometry::Point;
use crate::id::Id;
use crate::input::Wheel;
use crate::plot::Gesture;
use crate::target::Action;
use crate::time::Time;

/// Turning the wheel this far doubles the scale.
const DOUBLING_DISTANCE: f32 = 100.0;

impl<App: Application> Ui<App> {
    /// Gives the plot `id` the gesture at `point`, in its own coordinates, and says whether it was used.
    pub(super) fn gesture(
        &mut self,
        id: Id,
        point: Point,
        gesture: impl FnOnce(Point) -> Gesture,
        now: Time,
    ) -> bool {
        let message = self.targets.get(id).and_then(|target| match &target.action {
            Action::Plot(on_gesture) => on_gesture(gesture(point - target.rect.origin())),
            _ => None,
        });
        let Some(message) = message else { return false };
        self.send(message, now);
        true
    }

    pub(super) fn gesture_at(
        &mut self,
        point: Point,
        gesture: impl FnOnce(Point) -> Gesture,
        now: Time,
    ) -> bool {
        self.plot_at(point).is_some_and(|id| self.gesture(id, point, gesture, now))
    }

    pub(super) fn hover_plots(&mut self, now: Time) {
        let point = self.pointer.position.unwrap_or_default();
        let plot = self.pointer.position.and_then(|point| self.plot_at(point));
        let before = std::mem::replace(&mut self.pointer.hovered_plot, plot);
        if before != plot
            && let Some(left) = before
        {
            self.gesture(left, point, |_| Gesture::Hover(None), now);
        }
        if let Some(id) = plot {
            self.gesture(id, point, |at| Gesture::Hover(Some(at)), now);
        }
    }

    pub(super) fn zoom_by_wheel(&mut self, point: Point, wheel: Wheel, now: Time) -> bool {
        let (Wheel::Smooth(distance) | Wheel::Notch(distance)) = wheel;
        let factor = (-distance / DOUBLING_DISTANCE).exp2();
        let is_step = matches!(wheel, Wheel::Notch(_));
        self.gesture_at(point, |at| Gesture::Zoom { x: at.x, factor, is_step }, now)
    }

    pub(super) fn pinch(&mut self, point: Point, factor: f32, now: Time) -> bool {
        // The first finger's drag is over once there is a second.
        self.pointer.drag = None;
        self.gesture_at(point, |at| Gesture::Zoom { x: at.x, factor, is_step: false }, now)
    }

    fn plot_at(&self, point: Point) -> Option<Id> {
        self.targets
            .at(point)
            .filter(|target| matches!(target.action, Action::Plot(_)))
            .map(|target| target.id)
    }
}
