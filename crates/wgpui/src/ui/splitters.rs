//! Moves the dividers of split panes. The application owns the sizes, so each move is a message.

use super::{Invalidation, Ui};
use crate::application::Application;
use crate::id::Id;
use crate::pointer::Drag;
use crate::splitter::{Divider, PaneSize};
use crate::time::Time;

impl<App: Application> Ui<App> {
    /// Asks the application for `size`, unless the pane of the divider `id` has it already.
    pub(super) fn resize(&mut self, id: Id, size: PaneSize, now: Time) {
        let Some(splitter) = self.targets.splitter(id) else { return };
        // The size in the last frame is out of date if a message has been sent since.
        if size != splitter.divider.size || self.invalidation == Invalidation::Layout {
            self.send((splitter.on_resize)(size), now);
        }
    }

    /// Gives the divider `id` the size that `change` makes, and says whether it made one.
    pub(super) fn adjust(
        &mut self,
        id: Id,
        change: impl FnOnce(Divider) -> Option<PaneSize>,
        now: Time,
    ) -> bool {
        self.draw_if_stale(now);
        let Some(size) = self.targets.splitter(id).and_then(|splitter| change(splitter.divider)) else {
            return false;
        };
        self.resize(id, size, now);
        true
    }

    /// Puts a divider that is being dragged back where it was, and says whether there was one.
    pub(super) fn cancel_resize(&mut self, now: Time) -> bool {
        let Some(Drag::Resize { id, divider, .. }) = self.pointer.drag else { return false };
        self.pointer.drag = None;
        self.resize(id, divider.size, now);
        true
    }
}
