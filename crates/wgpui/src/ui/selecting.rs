//! Selecting the text of a list.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::{Stale, Ui};
use crate::list::state::{ListState, Motion};
use crate::paint::{Action, Passage};
use crate::{Application, Event, Id, ItemKey, ListSelection, Mark, Point, Time};

/// The share of its distance past the edge that a drag scrolls in each frame.
const EDGE_SPEED: f32 = 0.3;
/// A drag this near to a list's edge scrolls it, as the edge may be the screen's too.
const EDGE_MARGIN: f32 = 4.0;

/// What a selection grows by.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Character,
    Word,
    Line,
}

#[derive(Clone)]
pub(super) struct Selected {
    pub list: Id,
    pub marks: Range<Mark>,
    /// What the first press selected. It stays selected wherever the drag goes.
    origin: Range<Mark>,
    unit: Unit,
    /// The strip that the drag began in.
    sideways: Option<Id>,
}

impl Selected {
    fn of(list: Id, marks: Range<Mark>) -> Self {
        Self { list, origin: marks.clone(), marks, unit: Unit::Character, sideways: None }
    }
}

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
        let selected = self.nearest_passage(list, point).map(|passage| Selected {
            unit,
            sideways: passage.sideways,
            ..Selected::of(list, unit_at(passage, point, unit))
        });
        self.select(selected);
        self.selected.is_some()
    }

    pub(super) fn extend_selection(&mut self, point: Point) {
        let Some(selected) = &self.selected else { return };
        let Some(passage) = self.nearest_passage(selected.list, point) else { return };
        let reached = unit_at(passage, point, selected.unit);
        let marks = reached.start.min(selected.origin.start)..reached.end.max(selected.origin.end);
        if marks != selected.marks {
            self.select(Some(Selected { marks, ..selected.clone() }));
        }
    }

    /// Scrolls towards a drag that has left its list, and says whether it has.
    pub(super) fn follow_drag(&mut self, point: Point) -> bool {
        let Some(Selected { list, sideways, .. }) = self.selected else { return false };
        let Some(rect) = self.targets.get(list).map(|list| list.rect.expand(-EDGE_MARGIN)) else {
            return false;
        };
        let past = |at: f32, low: f32, high: f32| EDGE_SPEED * ((at - low).min(0.0) + (at - high).max(0.0));
        // What streams in must not pull the text from under the pointer.
        if let Some(list) = self.lists.get_mut(&list) {
            list.hold();
        }
        let down = past(point.y, rect.y, rect.bottom());
        self.scroll(list, down, Motion::Instant);
        let strip = sideways.and_then(|id| self.targets.strip(id));
        let slid = strip
            .is_some_and(|strip| self.slide(strip.id, past(point.x, strip.visible.x, strip.visible.right())));
        down != 0.0 || slid
    }

    /// Selects all of the topmost list that has text, and says whether there is one.
    pub(super) fn select_all(&mut self) -> bool {
        let list = self.targets.passages.last().map(|passage| passage.list);
        self.select(list.map(|list| Selected::of(list, Mark::items(0, ItemKey::MAX))));
        list.is_some()
    }

    /// Selects the whole item under a finger, and says whether there is one.
    pub(super) fn select_item_at(&mut self, list: Id, point: Point) -> bool {
        let item = self.nearest_passage(list, point).map(|passage| passage.start.item);
        self.with_list(list, ListState::hold);
        self.select(item.map(|item| Selected::of(list, Mark::items(item, item))));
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

    pub(super) fn select(&mut self, selected: Option<Selected>) {
        if self.selected.is_some() || selected.is_some() {
            self.invalidate(Stale::Paint);
        }
        // There is one selection on a screen, so that Copy has one meaning.
        if let Some(editor) =
            selected.as_ref().and(self.attention.focused).and_then(|id| self.editors.get_mut(&id))
        {
            editor.move_to(editor.selection.focus, false);
        }
        self.selected = selected;
    }

    pub(super) fn is_over_text(&self, point: Point) -> bool {
        let list = self.targets.at(point).filter(|target| matches!(target.action, Action::Scroll { .. }));
        let is_hit = |passage: &Passage| {
            list.is_some_and(|list| list.id == passage.list) && passage.visible.contains(point)
        };
        self.targets.passages.iter().any(is_hit)
    }

    fn nearest_passage(&self, list: Id, point: Point) -> Option<&Passage> {
        let away = |at: f32, low: f32, high: f32| (low - at).max(at - high).max(0.0);
        let distance = |passage: &Passage| {
            let rect = passage.rect;
            (away(point.y, rect.y, rect.bottom()), away(point.x, rect.x, rect.right()))
        };
        let passages = self.targets.passages.iter().filter(|passage| passage.list == list);
        passages.min_by(|one, other| {
            distance(one).partial_cmp(&distance(other)).unwrap_or(std::cmp::Ordering::Equal)
        })
    }
}

/// The caret, word or line of `passage` that is nearest to `point`.
fn unit_at(passage: &Passage, point: Point, unit: Unit) -> Range<Mark> {
    let text = passage.paragraph.content();
    let byte = match point.y {
        y if y < passage.rect.y => 0,
        y if y > passage.rect.bottom() => text.len(),
        _ => passage.paragraph.byte_at(point - passage.rect.origin()),
    };
    let bytes = match unit {
        Unit::Character => byte..byte,
        Unit::Word => {
            let words = text.split_word_bound_indices().take_while(|(start, _)| *start <= byte);
            words.last().map_or(byte..byte, |(start, word)| start..start + word.len())
        }
        Unit::Line => {
            let start = text[..byte].rfind('\n').map_or(0, |newline| newline + 1);
            start..text[byte..].find('\n').map_or(text.len(), |length| byte + length)
        }
    };
    Mark { byte: bytes.start, ..passage.start }..Mark { byte: bytes.end, ..passage.start }
}
