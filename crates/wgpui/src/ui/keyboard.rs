//! Routes a key: to the focused control, then to the application, then to a list.

use std::rc::Rc;

use super::{Invalidation, Ui};
use crate::application::Application;
use crate::editor::Editor;
use crate::editor::keys::KeyOutcome;
use crate::input::{Key, KeyPress};
use crate::motion::Motion;
use crate::scroll::Scroll;
use crate::target::{Action, SidewaysArea};
use crate::time::Time;

const ARROW_DISTANCE: f32 = 44.0;
/// A page keeps a little of the last one in view.
const PAGE_FRACTION: f32 = 0.875;

impl<App: Application> Ui<App> {
    pub(super) fn key(&mut self, press: KeyPress, now: Time) -> bool {
        self.draw_if_stale(now);
        if self.field_key(press, now) || self.selection_key(press, now) {
            return true;
        }
        match (press.key, self.interaction.focused) {
            (Key::Tab, _) if !press.modifiers.command => return self.cycle_focus(press.modifiers.shift, now),
            // Whoever types here meant to type elsewhere, and their next Enter must not land on this.
            (Key::Character(_), Some(id)) if self.click_guard.guards(id) && !press.modifiers.command => {
                self.focus(None, false, now);
                self.frame(now);
                return false;
            }
            (Key::Enter | Key::Character(' '), Some(id)) if !press.modifiers.command => {
                self.activate(id, now)
            }
            _ => match self.app.key(press) {
                Some(message) => self.send(message, now),
                None => return self.scroll_key(press),
            },
        }
        if let Key::Character(key) = press.key
            && !press.modifiers.command
        {
            self.consumed_key = Some(key);
        }
        true
    }

    /// Keys can come faster than frames, and each must meet the view that the last one made.
    pub(super) fn draw_if_stale(&mut self, now: Time) {
        if self.invalidation > Invalidation::Paint {
            self.frame(now);
            self.invalidate(Invalidation::Paint);
        }
    }

    /// Changes the focused field's editor, and tells the application if its value changed.
    pub(super) fn edit(&mut self, now: Time, change: impl FnOnce(&mut Editor, bool)) {
        self.draw_if_stale(now);
        let Some((id, field, _)) = self.focused_field() else { return };
        let on_change = Rc::clone(&field.on_change);
        let multiline = field.is_multiline();
        let editor = self.editors.entry(id).or_default();
        let before = editor.value.clone();
        change(editor, multiline);
        editor.last_touched = now;
        if editor.value != before {
            let message = on_change(editor.value.clone());
            self.select(None);
            self.send(message, now);
        }
        // A row's revision knows nothing of an input method's unconfirmed text.
        if let Some(list) = self.targets.get(id).and_then(|target| self.lists.get_mut(&target.list?)) {
            list.cache.clear();
        }
        self.invalidate(Invalidation::Layout);
    }

    fn field_key(&mut self, press: KeyPress, now: Time) -> bool {
        let Some((_, field, shown)) = self.focused_field() else { return false };
        let on_submit = field.on_submit.clone();
        let on_recall = match press.key {
            Key::Up | Key::Enter => field.on_previous.clone(),
            Key::Down => field.on_next.clone(),
            _ => None,
        };
        let shown = Rc::clone(shown);
        let mut outcome = KeyOutcome::Ignored;
        self.edit(now, |editor, multiline| outcome = editor.press(press, &shown, multiline));
        match outcome {
            KeyOutcome::Ignored => match on_recall {
                Some(message) => self.send(message, now),
                None => return false,
            },
            KeyOutcome::Handled => {}
            KeyOutcome::Submit => self.send(on_submit, now),
            KeyOutcome::Ask(request) => self.requests.push(request),
        }
        true
    }

    fn selection_key(&mut self, press: KeyPress, now: Time) -> bool {
        match press.key {
            Key::Character('c') if press.modifiers.command => self.copy_selection(now),
            Key::Character('a') if press.modifiers.command => self.select_all(),
            Key::Escape if self.selection().is_some() => {
                self.select(None);
                true
            }
            // With the focus on a control beside a sideways area, such as the button that copies it.
            Key::Left | Key::Right => {
                let focused =
                    self.interaction.focused.and_then(|id| self.targets.get(id)).map(|target| target.rect);
                let is_near = |area: &&SidewaysArea| {
                    focused
                        .is_some_and(|rect| !rect.expand(rect.height).intersection(area.visible).is_empty())
                };
                let area = self.targets.areas.iter().rfind(is_near).map(|area| area.id);
                let distance = if press.key == Key::Left { -ARROW_DISTANCE } else { ARROW_DISTANCE };
                area.is_some_and(|area| self.scroll_sideways(area, distance))
            }
            _ => false,
        }
    }

    fn scroll_key(&mut self, press: KeyPress) -> bool {
        let around_focus =
            self.interaction.focused.and_then(|id| self.targets.get(self.targets.get(id)?.list?));
        let fallback = || {
            self.targets.iter().rfind(|target| matches!(target.action, Action::Scroll { takes_keys: true }))
        };
        let Some(list) = around_focus.or_else(fallback) else { return false };
        let id = list.id;
        let page = list.rect.height * PAGE_FRACTION;
        match press.key {
            Key::Up => self.scroll(id, -ARROW_DISTANCE, Motion::Quick),
            Key::Down => self.scroll(id, ARROW_DISTANCE, Motion::Quick),
            Key::PageUp => self.scroll(id, -page, Motion::Quick),
            Key::PageDown | Key::Character(' ') => self.scroll(id, page, Motion::Quick),
            Key::Home => self.with_list(id, |list| list.scroll_to(Scroll::Start)),
            Key::End => self.with_list(id, |list| list.scroll_to(Scroll::End)),
            _ => return false,
        }
        true
    }
}
