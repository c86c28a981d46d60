//! A list's position, its movement and its cached rows.

use super::walk::{RowCache, RowIndex, Top, Walk};
use crate::layout::Layout;
use crate::tree::{PlacedRow, Viewport};
use crate::{Anchor, Id, List, Scroll, Size, Time};

/// Rows kept beyond those on screen, so that scrolling back a little lays nothing out.
const SPARE_ROWS: usize = 20;
/// A list is near its start while it shows one of this many first items.
const NEAR_START_ITEMS: usize = 8;
/// One frame at 60 Hz: the step that a glide takes when it begins.
const FIRST_STEP_SECONDS: f32 = 1.0 / 60.0;

/// A way of moving a list by a distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Motion {
    Instant,
    /// A wheel notch or a key.
    Quick,
    /// A finger let go while moving.
    Fling,
}

impl Motion {
    /// The time in which the remaining distance falls to a third.
    pub(crate) fn decay_seconds(self) -> f32 {
        match self {
            Self::Instant => 0.0,
            Self::Quick => 0.045,
            Self::Fling => 0.325,
        }
    }
}

struct Glide {
    remaining: f32,
    motion: Motion,
    last_step: Option<Time>,
}

pub(crate) struct ListState<Message> {
    scroll: Scroll,
    /// The top of the last layout.
    anchor: Option<Anchor>,
    /// The height of the very first row, if that was at the top.
    first_row_height: Option<f32>,
    reported: Scroll,
    jump: f32,
    glide: Option<Glide>,
    seek: Option<f32>,
    disclosed_at: Option<f32>,
    cache: RowCache<Message>,
    width: f32,
    pass: u64,
}

impl<Message: Clone> ListState<Message> {
    pub(crate) fn new(scroll: Scroll) -> Self {
        Self {
            scroll,
            anchor: None,
            first_row_height: None,
            reported: scroll,
            jump: 0.0,
            glide: None,
            seek: None,
            disclosed_at: None,
            cache: RowCache::default(),
            width: 0.0,
            pass: 0,
        }
    }

    pub(crate) fn scroll_to(&mut self, scroll: Scroll) {
        self.stop();
        self.scroll = scroll;
    }

    pub(crate) fn scroll_by(&mut self, distance: f32, motion: Motion) {
        if motion == Motion::Instant {
            self.glide = None;
            self.jump += distance;
            return;
        }
        let same_way = self.glide.take().filter(|glide| glide.remaining.signum() == distance.signum());
        let (remaining, last_step) = same_way.map_or((0.0, None), |glide| (glide.remaining, glide.last_step));
        self.glide = Some(Glide { remaining: remaining + distance, motion, last_step });
    }

    /// Moves to `fraction` of the way through, as the scrollbar measures it.
    pub(crate) fn seek(&mut self, fraction: f32) {
        self.stop();
        self.seek = Some(fraction);
    }

    pub(crate) fn stop(&mut self) {
        (self.jump, self.glide, self.seek) = (0.0, None, None);
    }

    /// The item at height `y` is about to open or close. It does so where it is, and
    /// then glides up as far as it takes to show what it opened.
    pub(crate) fn disclose_at(&mut self, y: f32) {
        if let Some(anchor) = self.anchor {
            (self.scroll, self.disclosed_at) = (Scroll::At(anchor), Some(y));
        }
    }

    /// Stays where it is in the next layout, even if it was following its end.
    pub(crate) fn hold(&mut self) {
        if let Some(anchor) = self.anchor.filter(|_| self.scroll == Scroll::End) {
            self.scroll = Scroll::At(anchor);
        }
    }

    pub(crate) fn is_gliding(&self) -> bool {
        self.glide.is_some()
    }

    pub(crate) fn forget_rows(&mut self) {
        self.cache.clear();
    }

    /// The distance to move in this frame.
    fn step(&mut self, now: Time, reduced_motion: bool) -> f32 {
        let jump = std::mem::take(&mut self.jump);
        let Some(mut glide) = self.glide.take() else { return jump };
        let elapsed = glide.last_step.map_or(FIRST_STEP_SECONDS, |last| now.since(last).as_secs_f32());
        let remaining = glide.remaining * (-elapsed / glide.motion.decay_seconds()).exp();
        if reduced_motion || remaining.abs() < 0.5 {
            return jump + glide.remaining;
        }
        let step = glide.remaining - remaining;
        (glide.remaining, glide.last_step) = (remaining, Some(now));
        self.glide = Some(glide);
        jump + step
    }

    pub(crate) fn lay_out(
        &mut self,
        layout: &mut Layout<Message>,
        id: Id,
        list: List<Message>,
        size: Size,
    ) -> Viewport<Message> {
        let mut viewport = Viewport {
            rows: Vec::new(),
            shown: None,
            takes_keys: list.takes_keys,
            on_copy: list.on_copy,
            away_from_end: None,
        };
        if list.source.item_count() == 0 || size.height <= 0.0 {
            self.stop();
            layout.messages.extend(list.on_near_start);
            return viewport;
        }
        if std::mem::replace(&mut self.width, size.width) != size.width {
            self.cache.clear();
        }
        self.pass += 1;
        let step = self.step(layout.context.now, layout.context.environment.reduced_motion);
        let rows = &*list.source;
        let mut walk =
            Walk { layout, rows, cache: &mut self.cache, list: id, width: size.width, pass: self.pass };

        let mut top = match self.seek.take() {
            Some(fraction) if fraction >= 1.0 => walk.end(size.height),
            Some(fraction) => walk.at_fraction(fraction),
            None => resolve(&mut walk, self.scroll, self.anchor, size.height),
        };
        // A first row loses its heading when history arrives above it. What is below must stand still.
        let is_unmoved = self.anchor.is_some_and(|anchor| self.scroll == Scroll::At(anchor));
        if let Some(height) = self.first_row_height.filter(|_| is_unmoved && top.row.item > 0) {
            top.offset = self.anchor.map_or(0.0, |anchor| anchor.offset) + walk.height(top.row) - height;
        }
        top = walk.normalize(Top { offset: top.offset + step, ..top });
        let (mut shown, at_end) = walk.fill(top, size.height);
        if at_end {
            top = walk.end(size.height);
            (shown, _) = walk.fill(top, size.height);
        }
        let at_start = top == Top::START;
        self.first_row_height = (top.row == Top::START.row).then(|| walk.height(top.row));
        self.glide.take_if(|glide| if glide.remaining < 0.0 { at_start } else { at_end });

        let disclosed = self.disclosed_at.take().and_then(|y| shown.iter().rfind(|(_, top)| *top <= y));
        if let Some(&(row, top)) =
            disclosed.and_then(|(row, _)| shown.iter().find(|(first, _)| first.item == row.item))
        {
            let remaining = (top + walk.height_of_rest(row, size.height) - size.height).min(top);
            self.glide = (remaining > 0.5).then_some(Glide {
                remaining,
                motion: Motion::Quick,
                last_step: Some(walk.layout.context.now),
            });
        }

        let anchor = Anchor { item: rows.key(top.row.item), row: top.row.row, offset: top.offset };
        self.anchor = Some(anchor);
        // The first step of a glide upwards may be too small to leave the end.
        self.scroll = match (list.follows_end, at_end && self.glide.is_none(), at_start) {
            (true, true, _) => Scroll::End,
            (false, _, true) => Scroll::Start,
            _ => Scroll::At(anchor),
        };

        if let Some(&(last, last_top)) = shown.last().filter(|_| !(at_start && at_end)) {
            viewport.shown =
                Some(walk.fraction(top.row, top.offset)..walk.fraction(last, size.height - last_top));
        }
        let place = |(at, top): (RowIndex, f32)| PlacedRow {
            top,
            item: rows.key(at.item),
            row: at.row,
            highlights: rows.highlights(at.item, at.row),
            node: walk.node(at),
        };
        viewport.rows = shown.into_iter().map(place).collect();
        viewport.away_from_end = (list.away_from_end.filter(|_| !at_end))
            .map(|element| layout.tree(element, id.child("away"), size.width, Some(size.height)));

        layout.messages.extend(list.on_near_start.filter(|_| top.row.item < NEAR_START_ITEMS));
        if self.glide.is_none() && std::mem::replace(&mut self.reported, self.scroll) != self.scroll {
            layout.notes.extend(list.on_scroll.map(|message| message(self.scroll)));
        }
        self.evict(viewport.rows.len() + SPARE_ROWS);
        viewport
    }

    fn evict(&mut self, keep: usize) {
        if self.cache.len() > keep + SPARE_ROWS {
            let mut passes: Vec<_> = self.cache.values().map(|cached| cached.last_pass).collect();
            passes.sort_unstable();
            let oldest_kept = passes[passes.len() - keep];
            self.cache.retain(|_, cached| cached.last_pass >= oldest_kept);
        }
    }
}

fn resolve<Message: Clone>(
    walk: &mut Walk<Message>,
    scroll: Scroll,
    last: Option<Anchor>,
    height: f32,
) -> Top {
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
            let (point, strip) = walk.node(row).locate(mark).unwrap_or_default();
            if let Some((id, width)) = strip {
                let offset = if point.x < 0.75 * width { 0.0 } else { point.x - width / 2.0 };
                walk.layout.sideways.insert(id, offset);
            }
            Top { row, offset: point.y - height / 2.0 }
        }
        Scroll::Reveal(item) => {
            let row = walk.find(item, 0);
            let current = resolve(walk, last.map_or(Scroll::Start, Scroll::At), None, height);
            if row <= current.row {
                return Top { row, offset: 0.0 };
            }
            let lowest = walk.ending_with(row, height);
            if (lowest.row, lowest.offset) > (current.row, current.offset) { lowest } else { current }
        }
    }
}
