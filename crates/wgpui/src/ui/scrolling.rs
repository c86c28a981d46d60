//! Moves whatever scrolls, for the wheel, a finger or a key.

use super::{Invalidation, Ui};
use crate::application::Application;
use crate::geometry::{Point, Rect};
use crate::id::Id;
use crate::input::{Key, Wheel};
use crate::list::ListState;
use crate::list::position::ListPosition;
use crate::motion::Motion;
use crate::plot::Gesture;
use crate::scroll::Scroll;
use crate::scroll_box::ScrollBoxState;
use crate::target::{Action, Target};
use crate::time::Time;

const ARROW_DISTANCE: f32 = 44.0;
/// A page keeps a little of the last one in view.
const PAGE_FRACTION: f32 = 0.875;
/// Room left around a control that a box scrolls into view, so that its focus ring shows.
const REVEAL_MARGIN: f32 = 8.0;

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

    /// Scrolls a list or a box. What it cannot use goes to the one around it, and so on outwards.
    pub(super) fn scroll(&mut self, mut scroller: Id, mut distance: f32, motion: Motion) {
        while distance != 0.0 && distance.is_finite() {
            let target = self.targets.get(scroller);
            let outer = target.and_then(|target| target.scroller);
            if let Some(state) = self.offsets.boxes.get_mut(&scroller) {
                let rest = state.scroll_by(distance, motion);
                if rest != distance {
                    self.invalidate(Invalidation::Paint);
                }
                distance = rest;
            } else if outer.is_none() || !target.is_some_and(|list| is_at_edge(list, distance)) {
                // A list does not know how far it can go, so it takes all until it has reached its edge.
                return self.scroll_list(scroller, distance, motion);
            }
            let Some(outer) = outer else { return };
            scroller = outer;
        }
    }

    pub(super) fn scroll_to(&mut self, scroller: Id, scroll: Scroll) {
        if let Some(state) = self.offsets.boxes.get_mut(&scroller) {
            state.scroll_to(scroll);
        } else {
            self.lists.entry(scroller).or_insert_with(|| ListState::new(scroll)).position.scroll_to(scroll);
        }
    }

    /// Scrolls for a key, and says whether the key is one that scrolls.
    pub(super) fn scroll_by_key(&mut self, scroller: Id, key: Key) -> bool {
        let Some(target) = self.targets.get(scroller) else { return false };
        let page = target.rect.height * PAGE_FRACTION;
        match key {
            Key::Up => self.scroll(scroller, -ARROW_DISTANCE, Motion::Quick),
            Key::Down => self.scroll(scroller, ARROW_DISTANCE, Motion::Quick),
            Key::PageUp => self.scroll(scroller, -page, Motion::Quick),
            Key::PageDown | Key::Character(' ') => self.scroll(scroller, page, Motion::Quick),
            Key::Home | Key::End => {
                let scroll = if key == Key::Home { Scroll::Start } else { Scroll::End };
                self.with_scroller(scroller, |list| list.scroll_to(scroll), |state| state.scroll_to(scroll));
            }
            _ => return false,
        }
        true
    }

    /// Scrolls the sideways area beside the focused control, such as the button that copies it.
    pub(super) fn scroll_sideways_by_key(&mut self, key: Key) -> bool {
        let distance = match key {
            Key::Left => -ARROW_DISTANCE,
            Key::Right => ARROW_DISTANCE,
            _ => return false,
        };
        let Some(focused) = self.focused_target() else { return false };
        let reach = focused.rect.expand(focused.rect.height);
        let area = self.targets.areas.iter().rfind(|area| !reach.intersection(area.visible).is_empty());
        area.map(|area| area.id).is_some_and(|id| self.scroll_sideways(id, distance))
    }

    /// Moves to `fraction` of the way through, as a scrollbar measures it.
    pub(super) fn seek(&mut self, scroller: Id, fraction: f32) {
        self.with_scroller(scroller, |list| list.seek(fraction), |state| state.seek(fraction));
    }

    /// Stops a fling, here and in all that it may have been handed on to.
    pub(super) fn stop_scrolling(&mut self, innermost: Id) {
        let mut next = Some(innermost);
        while let Some(scroller) = next {
            self.with_scroller(scroller, ListPosition::stop, ScrollBoxState::stop);
            next = self.targets.get(scroller).and_then(|target| target.scroller);
        }
    }

    /// Scrolls the boxes around `id`, up to the nearest list, as little as it takes to show it.
    /// Returns where it is then.
    pub(super) fn reveal_in_boxes(&mut self, id: Id) -> Option<Rect> {
        let target = self.targets.get(id)?;
        let mut rect = target.rect;
        let mut next = target.scroller;
        while let Some(scroller) = next.and_then(|id| self.targets.get(id))
            && let Action::ScrollBox { offset: painted, .. } = scroller.action
            && let Some(state) = self.offsets.boxes.get_mut(&scroller.id)
        {
            let wanted = rect.expand(REVEAL_MARGIN);
            // If it is taller than the box, its top wins.
            let distance =
                (wanted.bottom() - scroller.rect.bottom()).max(0.0).min(wanted.y - scroller.rect.y);
            state.set_offset((painted + distance).min(state.range()));
            rect.y -= state.offset() - painted;
            next = scroller.scroller;
        }
        self.invalidate(Invalidation::Paint);
        Some(rect)
    }

    fn with_scroller(
        &mut self,
        id: Id,
        change_list: impl FnOnce(&mut ListPosition),
        change_box: impl FnOnce(&mut ScrollBoxState),
    ) {
        if let Some(state) = self.offsets.boxes.get_mut(&id) {
            change_box(state);
            self.invalidate(Invalidation::Paint);
        } else {
            self.with_list(id, change_list);
        }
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

/// Whether `list` was painted at the end that `distance` leads to.
fn is_at_edge<Message>(list: &Target<Message>, distance: f32) -> bool {
    let Action::List { shown, .. } = &list.action else { return false };
    if distance < 0.0 { shown.start <= 0.0 } else { shown.end >= 1.0 }
}
