//! Selecting the text of a list.

use super::{Invalidation, Ui};
use crate::application::Application;
use crate::event::Event;
use crate::geometry::Point;
use crate::id::Id;
use crate::list::position::ListPosition;
use crate::mark::{ItemKey, ListSelection, Mark};
use crate::motion::Motion;
use crate::selection::{ActiveSelection, Unit, unit_at};
use crate::target::{SelectableText, Target};
use crate::time::Time;

/// The share of its distance past the edge that a drag scrolls in each frame.
const EDGE_SPEED: f32 = 0.3;
/// A drag this near to a list's edge scrolls it, as the edge may be the screen's too.
const EDGE_MARGIN: f32 = 4.0;

impl<App: Application> Ui<App> {
    /// The selected text of a list, if there is any. A screen has at most one selection.
    pub fn selection(&self) -> Option<ListSelection> {
        let selected = self.selected.as_ref().filter(|selected| !selected.marks.is_empty())?;
        Some(ListSelection { list: selected.list, marks: selected.marks.clone() })
    }

    /// Starts or extends a selection, and says whether `list` has any text for that.
    pub(super) fn begin_selection(&mut self, list: Id, point: Point, clicks: u8, extend: bool) -> bool {
        if extend && self.selected.as_ref().is_some_and(|selected| selected.list == list) {
            self.extend_selection(point);
            return true;
        }
        let unit = match clicks {
            1 => Unit::Character,
            2 => Unit::Word,
            _ => Unit::Line,
        };
        let selected = self.nearest_selectable(list, point).map(|selectable| ActiveSelection {
            unit,
            sideways: selectable.sideways,
            ..ActiveSelection::of(list, unit_at(selectable, point, unit))
        });
        self.select(selected);
        self.selected.is_some()
    }

    pub(super) fn extend_selection(&mut self, point: Point) {
        let Some(selected) = &self.selected else { return };
        let Some(selectable) = self.nearest_selectable(selected.list, point) else { return };
        let reached = unit_at(selectable, point, selected.unit);
        let marks = reached.start.min(selected.origin.start)..reached.end.max(selected.origin.end);
        if marks != selected.marks {
            self.select(Some(ActiveSelection { marks, ..selected.clone() }));
        }
    }

    /// Scrolls towards a drag that has left its list, and says whether it has.
    pub(super) fn follow_drag(&mut self, point: Point) -> bool {
        let Some(ActiveSelection { list, sideways, .. }) = self.selected else { return false };
        let Some(rect) = self.targets.get(list).map(|list| list.rect.expand(-EDGE_MARGIN)) else {
            return false;
        };
        let past = |at: f32, low: f32, high: f32| EDGE_SPEED * ((at - low).min(0.0) + (at - high).max(0.0));
        // What streams in must not pull the text from under the pointer.
        if let Some(list) = self.lists.get_mut(&list) {
            list.position.hold();
        }
        let down = past(point.y, rect.y, rect.bottom());
        self.scroll_list(list, down, Motion::Instant);
        let area = sideways.and_then(|id| self.targets.area(id));
        let slid = area.is_some_and(|area| {
            self.scroll_sideways(area.id, past(point.x, area.visible.x, area.visible.right()))
        });
        down != 0.0 || slid
    }

    /// Selects all of the list that was last clicked, or else of the topmost that has text.
    /// Says whether there is one.
    pub(super) fn select_all(&mut self) -> bool {
        let clicked = self.active_scroller.and_then(|id| self.targets.get(id)?.selects_in());
        let texts = &self.targets.selectables;
        let text = texts.iter().find(|text| Some(text.list) == clicked).or(texts.last());
        let list = text.map(|text| text.list);
        self.select(list.map(|list| ActiveSelection::of(list, Mark::items(0, ItemKey::MAX))));
        list.is_some()
    }

    /// Selects the whole item under a finger, and says whether there is one.
    pub(super) fn select_item_at(&mut self, list: Id, point: Point) -> bool {
        let item = self.nearest_selectable(list, point).map(|selectable| selectable.start.item);
        self.with_list(list, ListPosition::hold);
        self.select(item.map(|item| ActiveSelection::of(list, Mark::items(item, item))));
        item.is_some()
    }

    /// Has the application copy the selection, and says whether there is one.
    pub(super) fn copy_selection(&mut self, now: Time) -> bool {
        let Some(selection) = self.selection() else { return false };
        let list = self.root.as_ref().and_then(|root| root.find(selection.list));
        let message = match list.and_then(|list| list.viewport()?.on_copy.as_ref()) {
            Some(on_copy) => on_copy(selection),
            None => self.app.event(Event::Copy(selection.marks)),
        };
        self.send(message, now);
        true
    }

    pub(super) fn select(&mut self, selected: Option<ActiveSelection>) {
        if self.selected.is_some() || selected.is_some() {
            self.invalidate(Invalidation::Paint);
        }
        // There is one selection on a screen, so that Copy has one meaning.
        if let Some(editor) =
            selected.as_ref().and(self.interaction.focused).and_then(|id| self.editors.get_mut(&id))
        {
            editor.move_to(editor.selection.focus, false);
        }
        self.selected = selected;
    }

    pub(super) fn is_over_text(&self, point: Point) -> bool {
        let Some(list) = self.targets.at(point).and_then(Target::selects_in) else { return false };
        self.targets.selectables.iter().any(|text| text.list == list && text.visible.contains(point))
    }

    fn nearest_selectable(&self, list: Id, point: Point) -> Option<&SelectableText> {
        let away = |at: f32, low: f32, high: f32| (low - at).max(at - high).max(0.0);
        let distance = |selectable: &SelectableText| {
            let rect = selectable.rect;
            (away(point.y, rect.y, rect.bottom()), away(point.x, rect.x, rect.right()))
        };
        let selectables = self.targets.selectables.iter().filter(|selectable| selectable.list == list);
        selectables.min_by(|one, other| {
            distance(one).partial_cmp(&distance(other)).unwrap_or(std::cmp::Ordering::Equal)
        })
    }
}
