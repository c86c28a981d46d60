//! Opens, drives and closes the context menu. It is a modal layer, so pointing at it needs nothing special.

use super::{Invalidation, Ui};
use crate::application::Application;
use crate::geometry::{Point, Rect};
use crate::id::Id;
use crate::input::{Key, KeyPress};
use crate::open_menu::{OpenMenu, menu_id};
use crate::target::{Action, Targets};
use crate::time::Time;

impl<App: Application> Ui<App> {
    /// Handles a right click: opens the [context menu](crate::Element::context_menu) of what is at `point`.
    /// Says whether the click was used, so that a browser can show its own menu if it was not.
    pub fn context_menu_at(&mut self, point: Point, now: Time) -> bool {
        let was_open = self.menu.is_some();
        if was_open {
            self.draw_if_stale(now);
            if self.targets.at(point).is_some() {
                return true;
            }
            self.close_menu(now);
            self.draw_if_stale(now);
        }
        let Some(owner) = self.targets.menu_owner_at(point) else { return was_open };
        self.open_menu(owner, Rect::at(point), false, now)
    }

    /// Handles the Menu key and Shift+F10: opens the context menu of the focused control, or else of what
    /// the mouse is over. Says whether a menu is open.
    pub fn context_menu_at_focus(&mut self, now: Time) -> bool {
        if self.menu.is_some() {
            return true;
        }
        self.draw_if_stale(now);
        if let Some(focused) = self.focused_target()
            && let Some(owner) = focused.menu_owner
        {
            return self.open_menu_by_key(owner, focused.visible, now);
        }
        let Some(point) = self.pointer.position else { return false };
        let Some(owner) = self.targets.menu_owner_at(point) else { return false };
        self.open_menu_by_key(owner, Rect::at(point), now)
    }

    /// Opens the menu of `owner` with its first item highlighted, and says whether it has one.
    pub(super) fn open_menu_by_key(&mut self, owner: Id, anchor: Rect, now: Time) -> bool {
        if !self.open_menu(owner, anchor, false, now) {
            return false;
        }
        self.menu_key(Key::Home.into(), now);
        true
    }

    /// Opens the menu of `owner`, and says whether it has one.
    pub(super) fn open_menu(&mut self, owner: Id, anchor: Rect, is_for_touch: bool, now: Time) -> bool {
        let Some(node) = self.root.as_ref().and_then(|root| root.find(owner)) else { return false };
        let items = node.semantics.menu.clone();
        self.cancel_resize(now);
        self.pointer.drag = None;
        self.offsets.boxes.remove(&menu_id());
        self.menu = Some(OpenMenu {
            owner,
            items,
            anchor,
            is_for_touch,
            interaction_before: self.interaction,
            node: None,
        });
        self.focus(Some(menu_id()), false, now);
        self.forget_targets();
        true
    }

    pub(super) fn close_menu(&mut self, now: Time) {
        let Some(menu) = self.menu.take() else { return };
        self.pointer.drag = None;
        self.focus(menu.interaction_before.focused, menu.interaction_before.shows_ring, now);
        self.forget_targets();
    }

    /// Input that comes before the next frame must not reach what was on top until now.
    fn forget_targets(&mut self) {
        self.targets = Targets::default();
        self.invalidate(Invalidation::Layout);
    }

    /// An open menu takes every key.
    pub(super) fn menu_key(&mut self, press: KeyPress, now: Time) {
        let Some(menu) = &self.menu else { return };
        let current = self.interaction.focused;
        match press.key {
            Key::Escape | Key::Tab => self.close_menu(now),
            _ if press.modifiers.command => {}
            Key::Enter | Key::Character(' ') => {
                if let Some(id) = current {
                    self.activate(id, now);
                }
            }
            key => {
                if let Some(id) = menu.item_after_key(current, key) {
                    self.focus(Some(id), false, now);
                    self.reveal_in_boxes(id);
                }
            }
        }
    }

    /// Highlights the item at `point`, or none if there is none there.
    pub(super) fn highlight_menu_item(&mut self, point: Point, now: Time) {
        let item = self.targets.at(point).filter(|target| matches!(target.action, Action::Activate { .. }));
        let focused = Some(item.map_or_else(menu_id, |item| item.id));
        if focused != self.interaction.focused {
            self.focus(focused, false, now);
        }
    }
}
