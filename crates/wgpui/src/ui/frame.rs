//! Makes a frame: as little layout as will do, and then paint.

use super::{Invalidation, Ui};
use crate::application::Application;
use crate::environment::Context;
use crate::id::Id;
use crate::layout::Layout;
use crate::paint::{PaintState, Painter};
use crate::time::{Time, earliest};

/// Each thread that was scrolled leaves one behind.
const KEPT_SOLUTIONS: usize = 32;

impl<App: Application> Ui<App> {
    /// Brings the scene up to date, laying out only if more than its looks changed.
    pub fn frame(&mut self, now: Time) {
        self.work.frames += 1;
        let context = Context { environment: self.environment, now };
        let is_dragging = self.continue_drag(now);
        let is_animating = self.offsets.animate(context);
        self.lay_out_if_stale(context);
        self.paint(context);

        // Something else may be under a pointer that has not moved.
        let painted_with = self.interaction;
        self.interaction.hovered = self.pointer.hovered(&self.targets);
        let selecting_at = self.pointer.selecting_at();
        if let Some(point) = selecting_at {
            self.extend_selection(point);
        }
        if self.interaction != painted_with || selecting_at.is_some() {
            self.paint(context);
        }
        if self.invalidation == Invalidation::Paint && !is_dragging && !is_animating {
            self.invalidation = Invalidation::Nothing;
        }
    }

    fn lay_out_if_stale(&mut self, context: Context) {
        let now = context.now;
        let has_expired = earliest(self.relayout_at, self.catch_up_at).is_some_and(|due| due <= now);
        if self.invalidation <= Invalidation::Paint && !has_expired {
            return;
        }
        let _span = tracing::trace_span!("layout").entered();
        if self.invalidation == Invalidation::Layout
            && let Some(message) = self.app.fit(&self.environment)
        {
            self.update(message, now);
        }
        let invalidation = std::mem::replace(&mut self.invalidation, Invalidation::Paint);
        // Letting go of the old paragraphs lets the shaper wrap them anew in place.
        self.scene.layers.iter_mut().for_each(|layer| layer.texts.clear());
        self.targets.selectables.clear();
        let mut layout = Layout {
            context,
            shaper: &mut self.shaper,
            lists: &mut self.lists,
            editors: &mut self.editors,
            offsets: &mut self.offsets,
            solutions: &mut self.solutions,
            work: &mut self.work,
            laid_out_lists: Vec::new(),
            messages: Vec::new(),
            silent_messages: Vec::new(),
        };
        let shows_pace = self.app.pace_view(&self.pace, &context).is_some();
        let last_viewed = Context { now: self.viewed_at, ..context };
        if let Invalidation::List(id) = invalidation
            && !has_expired
            && !shows_pace
            && let Some(node) = self.root.as_mut().and_then(|root| root.find_mut(id))
            && let Some(list) = self.app.view_around(id, &last_viewed).into_list(id)
        {
            node.content = layout.list(id, list, node.rect);
        } else {
            self.root = None;
            self.viewed_at = now;
            self.catch_up_at = None;
            let screen = self.app.view(&context).children(self.app.pace_view(&self.pace, &context));
            let root = layout.screen(screen);
            self.selected.take_if(|selected| root.find(selected.list).is_none());
            self.root = Some(root);
            if let Some(menu) = &mut self.menu {
                let window = self.environment.viewport;
                let view = menu.view(&self.app.menu_style(&self.environment), window, layout.shaper);
                menu.node = Some(layout.tree(view, Id::new("overlay"), window));
            }
        }
        let Layout { messages, silent_messages, .. } = layout;

        if self.solutions.len() > KEPT_SOLUTIONS {
            self.solutions.clear();
        }
        self.shaper.sweep();
        let animating = self.lists.iter().filter(|(_, list)| list.position.is_animating());
        for id in animating.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.invalidate(Invalidation::List(id));
        }
        for message in silent_messages {
            self.update(message, now);
        }
        for message in messages {
            self.send(message, now);
        }
    }

    fn paint(&mut self, context: Context) {
        let _span = tracing::trace_span!("paint").entered();
        let Some(root) = &self.root else { return };
        let state = PaintState {
            interaction: self.interaction,
            menu_owner: self.menu.as_ref().map(|menu| menu.owner),
            selection: self.selection(),
            editors: &mut self.editors,
            offsets: &self.offsets,
        };
        let bottom = self.scene.layers.drain(..).next().unwrap_or_default();
        let targets = std::mem::take(&mut self.targets);
        let mut painter = Painter::new(context, self.app.colors(&self.environment), state, bottom, targets);
        painter.root(root);
        if let Some(menu) = self.menu.as_ref().and_then(|menu| menu.node.as_ref()) {
            painter.root(menu);
        }
        let painted = painter.finish();
        self.scene = painted.scene;
        self.images = painted.images;
        self.targets = painted.targets;
        self.relayout_at = painted.relayout_at;
        self.click_guard.observe(&self.targets, context.now);
        // An open menu has only borrowed the focus.
        if self.menu.is_none() && self.settle_focus(context.now) {
            self.paint(context);
        }
    }
}
