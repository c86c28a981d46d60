//! Clicks, drags and taps.

use std::time::Duration;

use super::{Invalidation, Ui};
use crate::application::Application;
use crate::geometry::{Point, Rect};
use crate::id::Id;
use crate::input::{Modifiers, PointerKind, Request};
use crate::motion::Motion;
use crate::plot::Gesture;
use crate::pointer::{Drag, Press};
use crate::target::{Action, Scrollbar};
use crate::time::Time;

/// A finger may wander this far and still tap.
const TOUCH_SLOP: f32 = 8.0;
/// A finger that rested this long before lifting throws nothing.
const FLING_GAP: Duration = Duration::from_millis(80);
/// Two events closer together than this would give a wild velocity.
const SHORTEST_STEP_SECONDS: f32 = 0.004;

impl<App: Application> Ui<App> {
    pub(super) fn pointer_moved(&mut self, point: Point, now: Time) {
        match self.pointer.drag {
            Some(Drag::Press(press)) if press.is_undecided() => {
                if press.start.distance(point) > TOUCH_SLOP {
                    self.pointer.drag = self.finger_drag(press, point, now);
                }
                return;
            }
            Some(Drag::Resize { id, divider, start }) => {
                self.resize(id, divider.dragged(point - start), now);
                return self.hover((!self.pointer.is_touch).then_some(point));
            }
            Some(Drag::Pan { scroller, y, at, velocity }) => {
                let latest = (y - point.y) / now.since(at).as_secs_f32().max(SHORTEST_STEP_SECONDS);
                self.pointer.drag =
                    Some(Drag::Pan { scroller, y: point.y, at: now, velocity: velocity.midpoint(latest) });
                return self.scroll(scroller, y - point.y, Motion::Instant);
            }
            Some(Drag::Thumb { scrollbar, grip, .. }) => {
                self.seek(scrollbar.scroller, scrollbar.fraction_at(point.y - grip));
            }
            Some(Drag::Slide { area, x, gain }) => {
                self.pointer.drag = Some(Drag::Slide { area, x: point.x, gain });
                self.scroll_sideways(area, gain * (point.x - x));
                return;
            }
            Some(Drag::Plot { id, last, has_moved, scroller })
                if has_moved || last.distance(point) > TOUCH_SLOP / 2.0 =>
            {
                let starts_upright = !has_moved && (point.y - last.y).abs() > (point.x - last.x).abs();
                if starts_upright && let Some(scroller) = scroller {
                    self.pointer.drag = Some(Drag::Pan { scroller, y: point.y, at: now, velocity: 0.0 });
                } else {
                    self.pointer.drag = Some(Drag::Plot { id, last: point, has_moved: true, scroller });
                    self.gesture(id, point, |at| Gesture::Drag(at.x, point.x - last.x), now);
                }
                return;
            }
            Some(Drag::SelectInField) => self.place_caret(point, 1, true, now),
            Some(Drag::SelectInList(_)) => {
                self.pointer.drag = Some(Drag::SelectInList(point));
                self.extend_selection(point);
                self.invalidate(Invalidation::Paint);
            }
            Some(Drag::LongPress | Drag::Plot { .. }) => return,
            Some(Drag::Press(_)) | None => {}
        }
        self.hover(Some(point));
        if self.menu.is_some() {
            self.highlight_menu_item(point, now);
        }
        self.hover_plots(now);
    }

    /// What a finger's press becomes once it has moved to `point`.
    fn finger_drag(&self, press: Press, point: Point, now: Time) -> Option<Drag> {
        let is_sideways = (point.x - press.start.x).abs() > (point.y - press.start.y).abs();
        if let Some(id) = press.splitter
            && let Some(splitter) = self.targets.splitter(id)
            && splitter.divider.side.is_horizontal() == is_sideways
        {
            return Some(Drag::Resize { id, divider: splitter.divider, start: press.start });
        }
        let scroller = press.scroller?;
        Some(match self.targets.area_at(press.start) {
            Some(area) if is_sideways => Drag::Slide { area, x: point.x, gain: -1.0 },
            _ => Drag::Pan { scroller, y: point.y, at: now, velocity: 0.0 },
        })
    }

    pub(super) fn pointer_pressed(
        &mut self,
        point: Point,
        kind: PointerKind,
        modifiers: Modifiers,
        now: Time,
    ) {
        let clicks = self.pointer.count_click(point, now);
        let is_mouse = kind == PointerKind::Mouse;
        self.pointer.is_touch = !is_mouse;
        self.hover(is_mouse.then_some(point));
        if self.menu.is_some() {
            return self.press_with_menu_open(point, kind, now);
        }
        let keeps_selection = match self.targets.at(point).map(|target| &target.action) {
            Some(Action::Scrollbar(_) | Action::Slide { .. } | Action::SplitterHandle(_)) => true,
            Some(Action::List { .. } | Action::ScrollBox { .. }) => modifiers.shift,
            _ => false,
        };
        if !keeps_selection {
            self.select(None);
        }
        let mut press = Press::new(point, now);
        if !is_mouse {
            press.splitter = self.targets.splitter_near(point);
            press.menu_owner = self.targets.menu_owner_at(point);
        }
        let Some(target) = self.targets.at(point) else {
            self.pointer.drag = Some(Drag::Press(press));
            return self.focus(None, false, now);
        };
        let id = target.id;
        self.active_scroller = target.scrolls();
        let scroller = if is_mouse { None } else { target.scrolls() };
        let home = target.focus_home;
        match target.action {
            Action::Edit { .. } => {
                self.focus(Some(id), false, now);
                self.place_caret(point, clicks, modifiers.shift, now);
                self.pointer.drag = Some(Drag::SelectInField);
            }
            Action::Scrollbar(scrollbar) => self.grab_thumb(id, scrollbar, point, now),
            Action::Slide { area, gain } if is_mouse => {
                self.pointer.drag = Some(Drag::Slide { area, x: point.x, gain });
            }
            Action::SplitterHandle(divider) if is_mouse && clicks == 2 => {
                self.resize(id, divider.toggled(), now)
            }
            Action::SplitterHandle(divider) if is_mouse => {
                self.pointer.drag = Some(Drag::Resize { id, divider, start: point });
            }
            // A stray tap must not collapse a pane.
            Action::SplitterHandle(_) => self.pointer.drag = Some(Drag::Press(Press { scroller, ..press })),
            Action::Plot(_) => {
                self.pointer.drag = Some(Drag::Plot { id, last: point, has_moved: false, scroller });
                self.focus(None, false, now);
            }
            _ if is_mouse && let Some(list) = target.selects_in() => {
                let has_text = self.begin_selection(list, point, clicks, modifiers.shift);
                self.pointer.drag = has_text.then_some(Drag::SelectInList(point));
                self.focus(home, false, now);
            }
            _ => {
                self.pointer.drag = Some(Drag::Press(Press { target: Some(id), scroller, ..press }));
                // A field that asks for the focus gets it back, so typing can go on after a click.
                self.focus(home, false, now);
                if let Some(scroller) = scroller {
                    self.stop_scrolling(scroller);
                }
            }
        }
    }

    /// Leaves the selection alone, since the menu may offer to copy it.
    fn press_with_menu_open(&mut self, point: Point, kind: PointerKind, now: Time) {
        self.draw_if_stale(now);
        let Some(target) = self.targets.at(point) else { return self.close_menu(now) };
        if let Action::Scrollbar(scrollbar) = target.action {
            return self.grab_thumb(target.id, scrollbar, point, now);
        }
        let scroller = if kind == PointerKind::Touch { target.scrolls() } else { None };
        self.pointer.drag =
            Some(Drag::Press(Press { target: Some(target.id), scroller, ..Press::new(point, now) }));
        self.highlight_menu_item(point, now);
    }

    /// Takes the thumb where it was pressed. A press on the track brings the thumb's middle there.
    fn grab_thumb(&mut self, id: Id, scrollbar: Scrollbar, point: Point, now: Time) {
        let in_thumb = point.y - scrollbar.thumb.y;
        let is_on_thumb = (0.0..scrollbar.thumb.height).contains(&in_thumb);
        let grip = if is_on_thumb { in_thumb } else { scrollbar.thumb.height / 2.0 };
        self.pointer.drag = Some(Drag::Thumb { scrollbar, id, grip });
        if !is_on_thumb {
            self.pointer_moved(point, now);
        }
    }

    pub(super) fn pointer_released(&mut self, point: Point, now: Time) {
        self.notice_long_press(now);
        match self.pointer.drag.take() {
            Some(Drag::LongPress) => {
                self.copy_selection(now);
                self.select(None);
            }
            Some(Drag::Press(Press { target: Some(target), at, .. })) => {
                let is_on_target = self.targets.at(point).is_some_and(|under| under.id == target);
                if is_on_target && !self.click_guard.has_just_moved(target, at) {
                    self.activate(target, now);
                }
            }
            Some(Drag::Plot { id, last, has_moved: false, .. }) => {
                self.gesture(id, last, Gesture::Tap, now);
            }
            Some(Drag::Pan { scroller, at, velocity, .. }) if now.since(at) < FLING_GAP => {
                self.scroll(scroller, velocity * Motion::Fling.decay_seconds(), Motion::Fling);
            }
            _ => {}
        }
        self.hover(self.pointer.position);
    }

    pub(super) fn pointer_left(&mut self, now: Time) {
        // A finger leaves only when the platform takes its gesture over, and no release will follow.
        if self.pointer.is_touch {
            self.cancel_resize(now);
        }
        // Any other drag goes on outside the window.
        self.pointer.drag.take_if(|drag| {
            matches!(
                drag,
                Drag::Press(_) | Drag::Pan { .. } | Drag::LongPress | Drag::Plot { has_moved: false, .. }
            )
        });
        self.hover(None);
        self.hover_plots(now);
    }

    /// Does what a drag does while the pointer rests, and says whether that goes on.
    pub(super) fn continue_drag(&mut self, now: Time) -> bool {
        self.notice_long_press(now);
        self.pointer.selecting_at().is_some_and(|point| self.follow_drag(point))
    }

    fn notice_long_press(&mut self, now: Time) {
        let Some(Drag::Press(press)) = self.pointer.drag else { return };
        if self.pointer.long_press_due().is_none_or(|due| now < due) {
            return;
        }
        if let Some(owner) = press.menu_owner
            && self.open_menu(owner, Rect::at(press.start), true, now)
        {
            return;
        }
        let list = press.scroller.and_then(|id| self.targets.get(id)?.selects_in());
        let is_on_text = list.is_some_and(|list| self.select_item_at(list, press.start));
        self.pointer.drag = Some(if is_on_text {
            Drag::LongPress
        } else {
            Drag::Press(Press { target: press.target, ..Press::new(press.start, press.at) })
        });
    }

    pub(super) fn activate(&mut self, id: Id, now: Time) {
        if self.click_guard.has_just_appeared(id, now) {
            return;
        }
        let Some(target) = self.targets.get(id) else { return };
        match &target.action {
            Action::Activate { message, discloses, .. } => {
                let message = App::Message::clone(message);
                if *discloses && let Some(list) = target.list.and_then(|list| self.targets.get(list)) {
                    let y = target.visible.center().y - list.rect.y;
                    self.with_list(list.id, |list| list.disclose_at(y));
                }
                self.close_menu(now);
                self.send(message, now);
            }
            Action::Splitter(splitter) => self.resize(id, splitter.divider.toggled(), now),
            Action::Link(address) => match self.app.link(address) {
                Some(message) => self.send(message, now),
                None => self.requests.push(Request::OpenLink(address.clone())),
            },
            _ => {}
        }
    }

    pub(super) fn report_pointer(&mut self, now: Time) {
        if let Some(message) = self.app.pointer(self.pointer.position, &self.environment) {
            self.send(message, now);
        }
    }

    fn hover(&mut self, position: Option<Point>) {
        self.pointer.position = position;
        let hovered = self.pointer.hovered(&self.targets);
        if std::mem::replace(&mut self.interaction.hovered, hovered) != hovered {
            self.invalidate(Invalidation::Paint);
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
