//! What an element is to the user, however they reach it.

use std::rc::Rc;

use accesskit::Role;

use crate::id::Id;
use crate::menu::MenuItem;
use crate::splitter::Splitter;

pub(crate) struct Semantics<Message> {
    pub role: Option<Role>,
    pub label: Option<String>,
    pub expanded: Option<bool>,
    pub selected: Option<bool>,
    pub decorative: bool,
    /// Behind a pointer, like all that holds a message: every node is moved several times a frame, and few have one.
    /// Each painting shares it with a target.
    pub on_activate: Option<Rc<Message>>,
    pub blocks_pointer: bool,
    pub is_deliberate: bool,
    pub skips_tab: bool,
    pub focus_home: Option<Id>,
    /// Its number among the selectable texts of its row.
    pub part: Option<usize>,
    pub heading_level: u8,
    pub is_disabled: bool,
    /// Empty if it has no context menu.
    pub menu: Vec<MenuItem<Message>>,
    pub splitter: Option<Box<Splitter<Message>>>,
}

impl<Message> Default for Semantics<Message> {
    fn default() -> Self {
        Self {
            role: None,
            label: None,
            expanded: None,
            selected: None,
            decorative: false,
            on_activate: None,
            blocks_pointer: false,
            is_deliberate: false,
            skips_tab: false,
            focus_home: None,
            part: None,
            heading_level: 2,
            is_disabled: false,
            menu: Vec::new(),
            splitter: None,
        }
    }
}

impl<Message> Semantics<Message> {
    /// The message for a click, unless the element is disabled.
    pub(crate) fn activation(&self) -> Option<&Rc<Message>> {
        if self.is_disabled { None } else { self.on_activate.as_ref() }
    }
}
