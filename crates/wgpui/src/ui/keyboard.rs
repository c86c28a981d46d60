//! Routes a key: to the focused control, then to the application, then to whatever scrolls.

use std::rc::Rc;

use super::{Invalidation, Ui};
use crate::application::Application;
use crate::editor::Editor;
use crate::editor::keys::KeyOutcome;
use crate::id::Id;
use crate::input::{Key, KeyPress};
use crate::target::{Action, Target};
use crate::time::Time;

impl<App: Application> Ui<App> {
    pub(super) fn key(&mut self, press: KeyPress, now: Time) -> bool {
        self.draw_if_stale(now);
        if self.menu.is_some() {
            self.menu_key(press, now);
            self.consume_key(press);
            return true;
        }
        if press.key == Key::Escape && self.cancel_resize(now) {
            return true;
        }
        if self.app.takes_first(press)
            && let Some(message) = self.app.key(press)
        {
            self.send(message, now);
            self.consume_key(press);
            return true;
        }
        if let Some(message) = self.claim(press) {
            self.send(message, now);
            self.consume_key(press);
            return true;
        }
        if self.field_key(press, now) || self.control_key(press, now) || self.selection_key(press, now) {
            return true;
        }
        let is_on_list =
            self.focused_target().is_some_and(|target| matches!(target.action, Action::List { .. }));
        match (press.key, self.interaction.focused) {
            (Key::Tab, _) if !press.modifiers.command => return self.cycle_focus(press.modifiers.shift, now),
            // Whoever types here meant to type elsewhere, and their next Enter must not land on this.
            (Key::Character(_), Some(id)) if self.click_guard.guards(id) && !press.modifiers.command => {
                self.focus(None, false, now);
                self.frame(now);
                return false;
            }
            (Key::Enter | Key::Character(' '), Some(id)) if !press.modifiers.command && !is_on_list => {
                self.activate(id, now)
            }
            _ => match self.app.key(press) {
                Some(message) => self.send(message, now),
                None => return self.keyboard_scroller().is_some_and(|id| self.scroll_by_key(id, press.key)),
            },
        }
        self.consume_key(press);
        true
    }

    /// Keeps the text that follows `press` from being typed.
    fn consume_key(&mut self, press: KeyPress) {
        if let Key::Character(key) = press.key
            && !press.modifiers.command
        {
            self.consumed_key = Some(key);
        }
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
        let composed_before = editor.composition.clone();
        change(editor, multiline);
        editor.last_touched = now;
        if editor.value == before && editor.composition == composed_before {
            return self.invalidate(Invalidation::Paint);
        }
        if editor.value != before {
            let message = on_change(editor.value.clone());
            self.select(None);
            self.reveal_in_boxes(id);
            self.send(message, now);
        }
        self.forget_rows_around(id);
        self.invalidate(Invalidation::Layout);
    }

    fn claim(&self, press: KeyPress) -> Option<App::Message> {
        let (id, field, _) = self.focused_field()?;
        // Keys belong to the input method while it composes.
        let is_composing = self.editors.get(&id).is_some_and(|editor| !editor.composition.is_empty());
        let claim = field.claimed_keys.iter().find(|(key, _)| press == KeyPress::from(*key));
        claim.filter(|_| !is_composing).map(|(_, message)| message.clone())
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
            key => self.scroll_sideways_by_key(key),
        }
    }

    /// Gives a key to the focused control, if that is one with keys of its own.
    fn control_key(&mut self, press: KeyPress, now: Time) -> bool {
        let Some(target) = self.focused_target().filter(|_| !press.modifiers.command) else { return false };
        match target.action {
            Action::ScrollBox { .. } => self.scroll_by_key(target.id, press.key),
            Action::Splitter(_) => self.adjust(target.id, |divider| divider.pressed(press), now),
            _ => false,
        }
    }

    /// What the keys scroll: the one around the focus, else the one last clicked, else a list that asks to.
    fn keyboard_scroller(&self) -> Option<Id> {
        if let Some(around_focus) = self.focused_target().and_then(Target::scrolls) {
            return Some(around_focus);
        }
        let takes_keys = |target: &Target<_>| matches!(target.action, Action::List { takes_keys: true, .. });
        let topmost = self.targets.iter().rfind(|target| takes_keys(target));
        let clicked = self.active_scroller.and_then(|id| self.targets.get(id)).filter(|clicked| {
            let is_covered = topmost.is_some_and(|topmost| topmost.layer > clicked.layer);
            !is_covered && (takes_keys(clicked) || matches!(clicked.action, Action::ScrollBox { .. }))
        });
        clicked.or(topmost).map(|target| target.id)
    }
}
