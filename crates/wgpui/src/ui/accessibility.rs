//! The conversation with assistive technology.

use accesskit::TreeUpdate;

use super::Ui;
use crate::accessibility::AccessibilityFrame;
use crate::application::Application;
use crate::geometry::Rect;
use crate::id::{Id, fingerprint};
use crate::input::{Input, Key};
use crate::time::Time;

impl<App: Application> Ui<App> {
    /// The last frame for assistive technology.
    pub fn accessibility_tree(&self) -> TreeUpdate {
        let frame = AccessibilityFrame {
            root: self.root.as_ref(),
            menu: self.menu.as_ref().and_then(|menu| menu.node.as_ref()),
            title: self.app.title(),
            viewport: Rect::of_size(self.environment.viewport),
            scale: self.environment.scale,
            focused: self.interaction.focused,
            modal: self.targets.modal,
            offsets: &self.offsets,
            announcement: &self.announcement,
        };
        frame.tree()
    }

    /// A value that changes with each announcement, and whenever the focus moves or a modal layer opens. A shell
    /// that skips some frames' trees must not skip one in which this has changed.
    pub fn accessibility_cue(&self) -> u64 {
        fingerprint((self.announcement.count(), self.interaction.focused, self.targets.modal))
    }

    /// Does what assistive technology asks of a node of [`Self::accessibility_tree`], and says whether
    /// that action is one that the toolkit has.
    pub fn perform(&mut self, id: Id, action: accesskit::Action, now: Time) -> bool {
        match action {
            accesskit::Action::Click => self.input(Input::Activate(id), now),
            accesskit::Action::Focus => self.input(Input::Focus(id), now),
            accesskit::Action::ScrollUp => self.scroll_by_key(id, Key::PageUp),
            accesskit::Action::ScrollDown => self.scroll_by_key(id, Key::PageDown),
            accesskit::Action::Increment => self.adjust(id, |divider| Some(divider.grown()), now),
            accesskit::Action::Decrement => self.adjust(id, |divider| Some(divider.shrunk()), now),
            accesskit::Action::ShowContextMenu => {
                self.targets.menu_area(id).is_some_and(|anchor| self.open_menu_by_key(id, anchor, now))
            }
            _ => false,
        }
    }
}
