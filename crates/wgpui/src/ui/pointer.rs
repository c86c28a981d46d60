//! Clicks, drags, taps and the wheel.

use std::time::Duration;

use super::{Stale, Ui};
use crate::list::state::{ListState, Motion};
use crate::paint::{Action, Scrollbar, Target, Targets};
use crate::{Application, Gesture, Id, Modifiers, Point, PointerKind, Request, Time, Wheel};

/// A finger may wander this far and still tap.
const TOUCH_SLOP: f32 = 8.0;
const LONG_PRESS: Duration = Duration::from_millis(500);
const MULTI_CLICK_GAP: Duration = Duration::from_millis(400);
/// A finger that rested this long before lifting throws nothing.
const FLING_GAP: Duration = Duration::from_millis(80);

#[derive(Default)]
pub(super) struct Pointer {
    /// Where a mouse is. A finger hovers over nothing.
    pub position: Option<Point>,
    pub gesture: Option<Grip>,
    /// The plot that was last told where the mouse is.
    pub hovered_plot: Option<Id>,
    last_press: Option<(Point, Time, u8)>,
}

#[derive(Clone, Copy)]
pub(super) enum Grip {
    /// Becomes a click if it ends on the same element, or a pan if a finger moves.
    Press {
        id: Id,
        at: Time,
        start: Point,
        pans: Option<Id>,
    },
    Pan {
        list: Id,
        y: f32,
        at: Time,
        velocity: f32,
    },
    Thumb {
        scrollbar: Scrollbar,
        id: Id,
        grip: f32,
    },
    /// Moves a strip `gain` times as far as the pointer.
    Slide {
        strip: Id,
        x: f32,
        gain: f32,
    },
    /// On a plot: a tap, until it has moved. A finger that moves up or down pans the list around it.
    Plot {
        id: Id,
        last: Point,
        has_moved: bool,
        pans: Option<Id>,
    },
    SelectInField,
    SelectInList(Point),
    /// A finger has rested on an item, which is copied when it lifts: a page may copy only then.
    LongPress,
}

impl Pointer {
    pub(super) fn hovered<Message>(&self, targets: &Targets<Message>) -> Option<Id> {
        match self.gesture {
            Some(Grip::Thumb { id, .. }) => Some(id),
            _ => targets.at(self.position?).map(|target| target.id),
        }
    }

    /// When a resting finger becomes a long press.
    pub(super) fn due(&self) -> Option<Time> {
        let Some(Grip::Press { at, pans: Some(_), .. }) = self.gesture else { return None };
        Some(at + LONG_PRESS)
    }

    pub(super) fn selecting_at(&self) -> Option<Point> {
        if let Some(Grip::SelectInList(point)) = self.gesture { Some(point) } else { None }
    }

    /// Counts presses in quick succession at one spot.
    fn count_press(&mut self, point: Point, now: Time) -> u8 {
        let repeats = |&(last, at, _): &(Point, Time, u8)| {
            distance(last, point) < 4.0 && now.since(at) < MULTI_CLICK_GAP
        };
        let count = self.last_press.filter(repeats).map_or(1, |(.., count)| count.saturating_add(1));
        self.last_press = Some((point, now, count));
        count
    }
}

fn distance(from: Point, to: Point) -> f32 {
    (to.x - from.x).hypot(to.y - from.y)
}

impl<App: Application> Ui<App> {
    pub(super) fn pointer_moved(&mut self, point: Point, now: Time) {
        match self.pointer.gesture {
            Some(Grip::Press { start, pans: Some(list), .. }) => {
                if distance(start, point) > TOUCH_SLOP {
                    let is_sideways = (point.x - start.x).abs() > (point.y - start.y).abs();
                    self.pointer.gesture = Some(match self.targets.strip_at(start).filter(|_| is_sideways) {
                        Some(strip) => Grip::Slide { strip, x: point.x, gain: -1.0 },
                        None => Grip::Pan { list, y: point.y, at: now, velocity: 0.0 },
                    });
                }
                return;
            }
            Some(Grip::Pan { list, y, at, velocity }) => {
                let latest = (y - point.y) / now.since(at).as_secs_f32().max(0.004);
                self.pointer.gesture =
                    Some(Grip::Pan { list, y: point.y, at: now, velocity: velocity.midpoint(latest) });
                return self.scroll(list, y - point.y, Motion::Instant);
            }
            Some(Grip::Thumb { scrollbar, grip, .. }) => {
                self.with_list(scrollbar.list, |list| list.seek(scrollbar.fraction_at(point.y - grip)));
            }
            Some(Grip::Slide { strip, x, gain }) => {
                self.pointer.gesture = Some(Grip::Slide { strip, x: point.x, gain });
                self.slide(strip, gain * (point.x - x));
                return;
            }
            Some(Grip::Plot { id, last, has_moved, pans })
                if has_moved || distance(last, point) > TOUCH_SLOP / 2.0 =>
            {
                let is_upright = !has_moved && (point.y - last.y).abs() > (point.x - last.x).abs();
                if let Some(list) = pans.filter(|_| is_upright) {
                    self.pointer.gesture = Some(Grip::Pan { list, y: point.y, at: now, velocity: 0.0 });
                    return;
                }
                self.pointer.gesture = Some(Grip::Plot { id, last: point, has_moved: true, pans });
                self.gesture(id, point, |at| Gesture::Drag(at.x, point.x - last.x), now);
                return;
            }
            Some(Grip::SelectInField) => self.place_caret(point, 1, true, now),
            Some(Grip::SelectInList(_)) => {
                self.pointer.gesture = Some(Grip::SelectInList(point));
                self.extend_selection(point);
                self.invalidate(Stale::Paint);
            }
            Some(Grip::LongPress | Grip::Plot { .. }) => return,
            Some(Grip::Press { .. }) | None => {}
        }
        self.hover(Some(point));
        self.hover_plots(now);
    }

    pub(super) fn pointer_pressed(
        &mut self,
        point: Point,
        kind: PointerKind,
        modifiers: Modifiers,
        now: Time,
    ) {
        let count = self.pointer.count_press(point, now);
        self.hover((kind == PointerKind::Mouse).then_some(point));
        let action = self.targets.at(point).map(|target| &target.action);
        let keeps_selection = match action {
            Some(Action::Scrollbar(_) | Action::Slide { .. }) => true,
            Some(Action::Scroll { .. }) => modifiers.shift,
            _ => false,
        };
        if !keeps_selection {
            self.select(None);
        }
        let Some(target) = self.targets.at(point) else { return self.focus(None, false, now) };
        let (id, list) = (target.id, target.scrolls());
        match target.action {
            Action::Edit { .. } => {
                self.focus(Some(id), false, now);
                self.place_caret(point, count, modifiers.shift, now);
                self.pointer.gesture = Some(Grip::SelectInField);
            }
            Action::Scrollbar(scrollbar) => {
                let in_thumb = point.y - scrollbar.thumb.y;
                let is_on_thumb = (0.0..scrollbar.thumb.height).contains(&in_thumb);
                let grip = if is_on_thumb { in_thumb } else { scrollbar.thumb.height / 2.0 };
                self.pointer.gesture = Some(Grip::Thumb { scrollbar, id, grip });
                if !is_on_thumb {
                    self.pointer_moved(point, now);
                }
            }
            Action::Slide { strip, gain } if kind == PointerKind::Mouse => {
                self.pointer.gesture = Some(Grip::Slide { strip, x: point.x, gain });
            }
            Action::Plot(_) => {
                let pans = list.filter(|_| kind == PointerKind::Touch);
                self.pointer.gesture = Some(Grip::Plot { id, last: point, has_moved: false, pans });
                self.focus(None, false, now);
            }
            Action::Scroll { .. } if kind == PointerKind::Mouse => {
                let has_text = self.begin_selection(id, point, count, modifiers.shift);
                self.pointer.gesture = has_text.then_some(Grip::SelectInList(point));
                self.focus(None, false, now);
            }
            _ => {
                let pans = list.filter(|_| kind == PointerKind::Touch);
                self.pointer.gesture = Some(Grip::Press { id, at: now, start: point, pans });
                // A field that asks for the focus gets it back, so typing can go on after a click.
                self.focus(None, false, now);
                if let Some(list) = pans {
                    self.with_list(list, ListState::stop);
                }
            }
        }
    }

    pub(super) fn pointer_released(&mut self, point: Point, now: Time) {
        self.notice_long_press(now);
        match self.pointer.gesture.take() {
            Some(Grip::LongPress) => {
                self.copy_selection(now);
                self.select(None);
            }
            Some(Grip::Press { id, at, .. })
                if !self.steadiness.has_just_moved(id, at)
                    && self.targets.at(point).is_some_and(|target| target.id == id) =>
            {
                self.activate(id, now);
            }
            Some(Grip::Plot { id, last, has_moved: false, .. }) => {
                _ = self.gesture(id, last, Gesture::Tap, now)
            }
            Some(Grip::Pan { list, at, velocity, .. }) if now.since(at) < FLING_GAP => {
                self.scroll(list, velocity * Motion::Fling.decay_seconds(), Motion::Fling);
            }
            _ => {}
        }
        self.hover(self.pointer.position);
    }

    pub(super) fn pointer_left(&mut self, now: Time) {
        // A drag goes on outside the window.
        self.pointer.gesture.take_if(|gesture| {
            matches!(
                gesture,
                Grip::Press { .. } | Grip::Pan { .. } | Grip::LongPress | Grip::Plot { has_moved: false, .. }
            )
        });
        self.hover(None);
        self.hover_plots(now);
    }

    /// Does what a gesture does while the pointer rests, and says whether that goes on.
    pub(super) fn carry_gesture_on(&mut self, now: Time) -> bool {
        self.notice_long_press(now);
        self.pointer.selecting_at().is_some_and(|point| self.follow_drag(point))
    }

    fn notice_long_press(&mut self, now: Time) {
        let Some(Grip::Press { id, at, start, pans: Some(list) }) = self.pointer.gesture else { return };
        if now >= at + LONG_PRESS {
            let is_on_text = self.select_item_at(list, start);
            self.pointer.gesture =
                Some(if is_on_text { Grip::LongPress } else { Grip::Press { id, at, start, pans: None } });
        }
    }

    /// Scrolls a strip, and says whether it moved.
    pub(super) fn slide(&mut self, id: Id, distance: f32) -> bool {
        let Some(strip) = self.targets.strip(id).filter(|_| distance.is_finite()) else { return false };
        let before = self.sideways.remove(&id).unwrap_or_default();
        let offset = (before + distance).clamp(0.0, strip.overflow.max(before));
        self.sideways.extend((offset > 0.0).then_some((id, offset)));
        self.invalidate(Stale::Paint);
        offset != before
    }

    pub(super) fn wheel(&mut self, point: Point, wheel: Wheel, now: Time) {
        if self.zoom_by_wheel(point, wheel, now) {
            return;
        }
        let Some(list) = self.targets.at(point).and_then(Target::scrolls) else { return };
        match wheel {
            Wheel::Smooth(distance) => self.scroll(list, distance, Motion::Instant),
            Wheel::Notch(distance) => self.scroll(list, distance, Motion::Quick),
        }
    }

    pub(super) fn activate(&mut self, id: Id, now: Time) {
        let Some(target) = self.targets.get(id).filter(|_| !self.steadiness.has_just_appeared(id, now))
        else {
            return;
        };
        match &target.action {
            Action::Activate { message, discloses, .. } => {
                let message = message.clone();
                if let Some(list) = target.list.filter(|_| *discloses).and_then(|list| self.targets.get(list))
                {
                    let y = target.visible.center().y - list.rect.y;
                    self.with_list(list.id, |list| list.disclose_at(y));
                }
                self.send(message, now);
            }
            Action::Link(address) => self.requests.push(Request::OpenLink(address.clone())),
            _ => {}
        }
    }

    pub(super) fn scroll(&mut self, list: Id, distance: f32, motion: Motion) {
        if distance != 0.0 && distance.is_finite() {
            self.with_list(list, |list| list.scroll_by(distance, motion));
        }
    }

    pub(super) fn with_list(&mut self, id: Id, change: impl FnOnce(&mut ListState<App::Message>)) {
        if let Some(list) = self.lists.get_mut(&id) {
            change(list);
            self.invalidate(Stale::List(id));
        }
    }

    fn hover(&mut self, position: Option<Point>) {
        self.pointer.position = position;
        let hovered = self.pointer.hovered(&self.targets);
        if std::mem::replace(&mut self.attention.hovered, hovered) != hovered {
            self.invalidate(Stale::Paint);
        }
    }

    fn place_caret(&mut self, point: Point, clicks: u8, extend: bool, now: Time) {
        let Some((id, _, shown)) = self.focused_field() else { return };
        let Some(Action::Edit { text_origin, .. }) = self.targets.get(id).map(|target| &target.action) else {
            return;
        };
        let byte = shown.byte_at(point - *text_origin);
        self.edit(now, |editor, _| match clicks {
            1 => editor.move_to(byte, extend),
            2 => editor.select_word_at(byte),
            _ => editor.select_all(),
        });
    }
}
