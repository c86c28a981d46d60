//! Lays out a list, and collects the messages that it sends.

use super::Layout;
use super::rows::Rows;
use crate::element::List;
use crate::geometry::{Rect, Size};
use crate::id::Id;
use crate::list::ListState;
use crate::list::walk::Walk;
use crate::tree::{Content, Viewport};

impl<Message: Clone> Layout<'_, Message> {
    pub(crate) fn list(&mut self, id: Id, list: List<Message>, rect: Rect) -> Content<Message> {
        // The state is taken out while rows are laid out, since they may hold lists of their own.
        let mut state = self.lists.remove(&id).unwrap_or_else(|| ListState::new(list.start));
        let viewport = self.viewport(&mut state, id, list, rect.size());
        self.lists.insert(id, state);
        self.laid_out_lists.push(id);
        Content::List(Box::new(viewport))
    }

    fn viewport(
        &mut self,
        state: &mut ListState<Message>,
        id: Id,
        list: List<Message>,
        size: Size,
    ) -> Viewport<Message> {
        let mut viewport = Viewport {
            rows: Vec::new(),
            shown: None,
            takes_keys: list.takes_keys,
            takes_focus: list.takes_focus,
            has_columns: list.has_columns,
            on_copy: list.on_copy,
            away_from_end: None,
        };
        if list.source.item_count() == 0 || size.height <= 0.0 {
            state.position.stop();
            self.messages.extend(list.on_near_start);
            return viewport;
        }

        let context = self.context;
        state.cache.begin_pass(size.width);
        let mut walk = Walk {
            source: &*list.source,
            cache: &mut state.cache,
            now: context.now,
            layout: &mut Rows { layout: self, list: id, width: size.width },
        };
        let visible = state.position.advance(&mut walk, context, size.height, list.follows_end);
        state.cache.evict(visible.rows.len());
        viewport.rows = visible.rows;
        viewport.shown = visible.shown;

        if let Some((area, offset)) = visible.sideways_offset {
            self.offsets.set_sideways(area, offset);
        }
        if !visible.is_at_end
            && let Some(element) = list.away_from_end
        {
            viewport.away_from_end = Some(self.tree(element, id.child("away"), size));
        }
        if visible.is_near_start {
            self.messages.extend(list.on_near_start);
        }
        if let Some((item, message)) = list.on_shown
            && viewport.rows.iter().any(|row| row.item == item)
        {
            self.silent_messages.push(message);
        }
        self.silent_messages.extend(list.on_visible.map(|on_visible| on_visible(visible.visible)));
        if let Some(scroll) = state.position.take_resting_place()
            && let Some(on_scroll) = list.on_scroll
        {
            self.silent_messages.push(on_scroll(scroll));
        }
        viewport
    }
}
