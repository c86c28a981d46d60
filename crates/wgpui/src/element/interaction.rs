//! The builder methods that say what an element is and what the user can do with it.

use std::rc::Rc;

use accesskit::Role;

use super::{Element, Kind};
use crate::id::Id;
use crate::input::Key;
use crate::menu::MenuItem;

/// Roles, labels and messages, which the pointer, the keyboard and screen readers share.
impl<Message> Element<'_, Message> {
    /// What the element is. A [`Role::Button`] that can be activated also takes the keyboard's focus.
    pub fn role(mut self, role: Role) -> Self {
        self.0.semantics.role = Some(role);
        self
    }

    /// Makes it the heading of the whole screen.
    pub fn main_heading(mut self) -> Self {
        self.0.semantics.heading_level = 1;
        self.role(Role::Heading)
    }

    /// What a screen reader calls it.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.0.semantics.label = Some(label.into());
        self
    }

    /// Whether what it controls is open.
    pub fn expanded(mut self, expanded: bool) -> Self {
        self.0.semantics.expanded = Some(expanded);
        self
    }

    /// Whether it is the chosen one of its kind.
    pub fn selected(mut self, selected: bool) -> Self {
        self.0.semantics.selected = Some(selected);
        self
    }

    /// Hides it from screen readers.
    pub fn decorative(mut self) -> Self {
        self.0.semantics.decorative = true;
        self
    }

    /// The message for a click, a tap, Enter or Space.
    pub fn on_activate(mut self, message: Message) -> Self {
        self.0.semantics.on_activate = Some(Rc::new(message));
        self
    }

    /// Makes a text field send `message` for `key` with no modifier, instead of what that key does otherwise.
    /// It is for a list of completions, which takes the arrows, Enter and Tab while it shows.
    /// On any other element it has no effect.
    pub fn on_key(mut self, key: Key, message: Message) -> Self {
        if let Kind::Field(field) = &mut self.0.kind {
            field.claimed_keys.push((key, message));
        }
        self
    }

    /// Stops it from being activated or focused, and tells screen readers so. Its look is up to the view.
    pub fn disabled(mut self, is_disabled: bool) -> Self {
        self.0.semantics.is_disabled = is_disabled;
        self
    }

    /// Offers `items` on a right click or a long press, and on the Menu key or Shift+F10 while the focus is
    /// on it or inside it. The innermost element that has items wins.
    ///
    /// The toolkit opens, draws and closes the menu. It shows the items as they were when it opened, so a
    /// message should name its subject by id and not by position.
    pub fn context_menu(mut self, items: impl IntoIterator<Item = MenuItem<Message>>) -> Self {
        self.0.semantics.menu = items.into_iter().collect();
        self
    }

    /// For a control that must never act by accident. It ignores a click until it has stood still
    /// for half a second, any activation for as long after it appears, and typing altogether.
    pub fn deliberate(mut self) -> Self {
        self.0.semantics.is_deliberate = true;
        self
    }

    /// Leaves a button out of the order of Tab, for one of many whose action has a key of its own.
    pub fn skip_tab(mut self) -> Self {
        self.0.semantics.skips_tab = true;
        self
    }

    /// Gives the keyboard to `home` after a click on any control in it but a field, and when such a control goes
    /// while it has the focus. Otherwise a field that asks for the focus would get it, wherever that is.
    pub fn focus_home(mut self, home: Id) -> Self {
        self.0.semantics.focus_home = Some(home);
        self
    }

    /// Keeps clicks and the wheel from what is beneath.
    pub fn block_pointer(mut self) -> Self {
        self.0.semantics.blocks_pointer = true;
        self
    }
}
