//! Where a list stands and how it is moving.

use std::ops::Range;

use super::walk::{ShownRow, Top, Walk};
use crate::environment::Context;
use crate::id::Id;
use crate::motion::{Motion, NEGLIGIBLE_DISTANCE, ScrollAnimation};
use crate::scroll::{Anchor, Scroll, Visible};
use crate::tree::PlacedRow;

/// A list is near its start while it shows one of this many first items.
const NEAR_START_ITEMS: usize = 8;
/// A mark within this share of a sideways box's width is shown without scrolling the box.
const UNSCROLLED_SHARE: f32 = 0.75;

pub(crate) struct ListPosition {
    scroll: Scroll,
    /// The top of the last layout.
    anchor: Option<Anchor>,
    /// The same place, named by the first row below the placeholders, if the top was one of those.
    below_placeholders: Option<Anchor>,
    /// The height of the very first row, if that was at the top.
    first_row_height: Option<f32>,
    /// The last position that the application was told.
    reported: Scroll,
    /// A distance to move in the next layout, with no animation.
    jump: f32,
    animation: Option<ScrollAnimation>,
    /// A fraction of the way through to go to in the next layout.
    seek: Option<f32>,
    /// The height in the viewport of an item that is about to open or close.
    disclosed_at: Option<f32>,
}

/// The outcome of one layout.
pub(crate) struct VisibleRows<Message> {
    pub rows: Vec<PlacedRow<Message>>,
    pub visible: Visible,
    /// The part of the whole that shows, in fractions. `None` if that is all of it.
    pub shown: Option<Range<f32>>,
    pub is_near_start: bool,
    pub is_at_end: bool,
    /// A sideways box, and the offset that shows the mark that the list went to.
    pub sideways_offset: Option<(Id, f32)>,
}

impl ListPosition {
    pub(super) fn new(scroll: Scroll) -> Self {
        Self {
            scroll,
            anchor: None,
            below_placeholders: None,
            first_row_height: None,
            reported: scroll,
            jump: 0.0,
            animation: None,
            seek: None,
            disclosed_at: None,
        }
    }

    pub(crate) fn scroll(&self) -> Scroll {
        self.scroll
    }

    pub(crate) fn scroll_to(&mut self, scroll: Scroll) {
        self.stop();
        // "As little as it takes" counts from where an earlier command has sent the list.
        if let (Scroll::At(anchor), Scroll::Reveal(_)) = (self.scroll, scroll) {
            self.anchor = Some(anchor);
        }
        self.scroll = scroll;
    }

    pub(crate) fn scroll_by(&mut self, distance: f32, motion: Motion) {
        if motion == Motion::Instant {
            self.animation = None;
            self.jump += distance;
        } else {
            self.animation = Some(ScrollAnimation::extend(self.animation, distance, motion));
        }
    }

    /// Moves to `fraction` of the way through, as the scrollbar measures it.
    pub(crate) fn seek(&mut self, fraction: f32) {
        self.stop();
        self.seek = Some(fraction);
    }

    pub(crate) fn stop(&mut self) {
        self.jump = 0.0;
        self.animation = None;
        self.seek = None;
    }

    /// The item at height `y` is about to open or close. It does so where it is, and
    /// then the list moves up as far as it takes to show what it opened.
    pub(crate) fn disclose_at(&mut self, y: f32) {
        if let Some(anchor) = self.anchor {
            self.scroll = Scroll::At(anchor);
            self.disclosed_at = Some(y);
        }
    }

    /// Stays where it is in the next layout, even if it was following its end.
    pub(crate) fn hold(&mut self) {
        if self.scroll == Scroll::End
            && let Some(anchor) = self.anchor
        {
            self.scroll = Scroll::At(anchor);
        }
    }

    pub(crate) fn is_animating(&self) -> bool {
        self.animation.is_some()
    }

    /// The position, if the list has come to rest somewhere new since the last call.
    pub(crate) fn take_resting_place(&mut self) -> Option<Scroll> {
        if self.is_animating() || self.reported == self.scroll {
            return None;
        }
        self.reported = self.scroll;
        Some(self.scroll)
    }

    /// Moves as far as this frame calls for, and fills a viewport `height` tall.
    pub(crate) fn advance<Message>(
        &mut self,
        walk: &mut Walk<Message>,
        context: Context,
        height: f32,
        follows_end: bool,
    ) -> VisibleRows<Message> {
        let step = std::mem::take(&mut self.jump) + ScrollAnimation::step(&mut self.animation, context);
        let sideways_offset = self.sideways_offset(walk);
        let start = self.top_before_step(walk, height);
        let mut top = walk.normalize(Top { offset: start.offset + step, ..start });
        let (mut shown, is_at_end) = walk.fill(top, height);
        if is_at_end {
            top = walk.end(height);
            (shown, _) = walk.fill(top, height);
        }
        let is_at_start = top == Top::START;
        self.first_row_height = (top.row == Top::START.row).then(|| walk.height(top.row));
        self.animation.take_if(|animation| if animation.remaining < 0.0 { is_at_start } else { is_at_end });
        self.reveal_disclosed(walk, &shown, height);

        let anchor = Anchor { item: walk.source.key(top.row.item), row: top.row.row, offset: top.offset };
        self.anchor = Some(anchor);
        let first_real = shown.iter().position(|row| !walk.source.is_placeholder(row.index.item));
        self.below_placeholders = first_real.filter(|index| *index > 0).map(|index| {
            let ShownRow { index, top } = shown[index];
            Anchor { item: walk.source.key(index.item), row: index.row, offset: -top }
        });
        // The first step of an animation upwards may be too small to leave the end.
        self.scroll = if follows_end && is_at_end && !self.is_animating() {
            Scroll::End
        } else if !follows_end && is_at_start {
            Scroll::Start
        } else {
            Scroll::At(anchor)
        };

        let fractions = match shown.last() {
            Some(last) if !(is_at_start && is_at_end) => {
                Some(walk.fraction(top.row, top.offset)..walk.fraction(last.index, height - last.top))
            }
            _ => None,
        };
        VisibleRows {
            rows: walk.place_all(&shown),
            visible: Visible {
                top: anchor,
                last: shown.last().map_or(anchor.item, |row| walk.source.key(row.index.item)),
            },
            shown: fractions,
            is_near_start: top.row.item < NEAR_START_ITEMS,
            is_at_end,
            sideways_offset,
        }
    }

    fn top_before_step<Message>(&mut self, walk: &mut Walk<Message>, height: f32) -> Top {
        let mut top = match self.seek.take() {
            Some(fraction) if fraction >= 1.0 => walk.end(height),
            Some(fraction) => walk.at_fraction(fraction),
            None => resolve(walk, self.held_place(), self.anchor, height),
        };
        // A first row loses its heading when history arrives above it. What is below must stand still.
        if let Some(anchor) = self.anchor
            && let Some(old_height) = self.first_row_height
            && self.scroll == Scroll::At(anchor)
            && top.row.item > 0
        {
            top.offset = anchor.offset + walk.height(top.row) - old_height;
        }
        top
    }

    /// Where it stands, in terms that hold when placeholders give way to their content.
    fn held_place(&self) -> Scroll {
        match self.anchor.zip(self.below_placeholders) {
            Some((anchor, below)) if self.scroll == Scroll::At(anchor) => Scroll::At(below),
            _ => self.scroll,
        }
    }

    fn sideways_offset<Message>(&self, walk: &mut Walk<Message>) -> Option<(Id, f32)> {
        let (Scroll::Center(mark), None) = (self.scroll, self.seek) else { return None };
        let row = walk.find(mark.item, mark.row);
        let (point, sideways) = walk.node(row).locate(mark)?;
        let (id, width) = sideways?;
        Some((id, if point.x < UNSCROLLED_SHARE * width { 0.0 } else { point.x - width / 2.0 }))
    }

    fn reveal_disclosed<Message>(&mut self, walk: &mut Walk<Message>, shown: &[ShownRow], height: f32) {
        let Some(y) = self.disclosed_at.take() else { return };
        let Some(clicked) = shown.iter().rfind(|row| row.top <= y) else { return };
        let first = shown.iter().find(|row| row.index.item == clicked.index.item).unwrap_or(clicked);
        let hidden = first.top + walk.height_of_rest(first.index, height) - height;
        // The item's own top stays in view, however tall it is.
        let remaining = hidden.min(first.top);
        let animation = ScrollAnimation { remaining, motion: Motion::Quick, last_step: Some(walk.now) };
        self.animation = (remaining > NEGLIGIBLE_DISTANCE).then_some(animation);
    }
}

fn resolve<Message>(walk: &mut Walk<Message>, scroll: Scroll, last: Option<Anchor>, height: f32) -> Top {
    match scroll {
        Scroll::Start => Top::START,
        Scroll::End => walk.end(height),
        Scroll::At(Anchor { item, row, offset }) => {
            // A row that shrank, as on a wider window, must still be the one at the top.
            let row = walk.find(item, row);
            let row_height = walk.height(row);
            Top { row, offset: if offset < row_height { offset } else { 0.0 } }
        }
        Scroll::Center(mark) => {
            let row = walk.find(mark.item, mark.row);
            let (point, _) = walk.node(row).locate(mark).unwrap_or_default();
            Top { row, offset: point.y - height / 2.0 }
        }
        Scroll::Reveal(item) => {
            let row = walk.find(item, 0);
            let current = resolve(walk, last.map_or(Scroll::Start, Scroll::At), None, height);
            let covered = walk.covered_above(row);
            let highest = walk.normalize(Top { row, offset: -covered });
            if (highest.row, highest.offset) <= (current.row, current.offset) {
                return highest;
            }
            let lowest = walk.ending_with(row, height);
            if (lowest.row, lowest.offset) > (current.row, current.offset) { lowest } else { current }
        }
    }
}
