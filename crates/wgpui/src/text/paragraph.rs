//! Shaped text, and the geometry of positions in it.

use std::ops::Range;

use cosmic_text::{Buffer, FontSystem, LayoutRun};

use super::breaks::stable_widths;
use super::description::{Align, Span, Text};
use crate::geometry::{Point, Rect, Size};
use crate::id::fingerprint;

/// Text that is shaped and broken into lines.
#[derive(Clone, Debug)]
pub struct Paragraph {
    buffer: Buffer,
    content: String,
    spans: Vec<Span>,
    align: Align,
    /// Where each of the buffer's lines starts in `content`.
    line_starts: Vec<usize>,
    shape_key: u64,
    /// The fingerprint of `shape_key` and `wrap_width`.
    key: u64,
    wrap_width: Option<f32>,
    /// Other widths that give the same lines.
    stable_widths: Option<Range<f32>>,
    size: Size,
    /// The size with no width limit, once it is known.
    natural_size: Option<Size>,
    span_boxes: Vec<(usize, Rect)>,
}

impl Paragraph {
    pub(super) fn new(buffer: Buffer, text: &Text, line_starts: Vec<usize>, shape_key: u64) -> Self {
        Self {
            buffer,
            content: text.content.clone(),
            spans: text.spans.clone(),
            align: text.align,
            line_starts,
            shape_key,
            key: shape_key,
            // Equal to no width, so that the first request lays the lines out.
            wrap_width: Some(f32::NAN),
            stable_widths: None,
            size: Size::default(),
            natural_size: None,
            span_boxes: Vec::new(),
        }
    }

    /// The positioned glyphs.
    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// The text itself.
    pub fn content(&self) -> &str {
        &self.content
    }

    /// The extent of the lines.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Equal for two paragraphs only if they draw alike, so a renderer can keep what it prepared.
    pub fn key(&self) -> u64 {
        self.key
    }

    /// Whether the lines are already broken as they would be at `width`.
    pub(super) fn fits(&self, width: Option<f32>) -> bool {
        self.wrap_width == width
            || self.stable_widths.as_ref().is_some_and(|stable| stable.contains(&width.unwrap_or(f32::MAX)))
    }

    /// The size at `width`, if that is known without breaking lines again.
    pub(super) fn known_size(&self, width: Option<f32>) -> Option<Size> {
        if self.fits(width) {
            return Some(self.size);
        }
        self.natural_size.filter(|natural| width.is_none_or(|width| width >= natural.width))
    }

    pub(super) fn break_lines(&mut self, fonts: &mut FontSystem, width: Option<f32>) {
        self.wrap_width = width;
        self.key = fingerprint((self.shape_key, width.map(f32::to_bits)));
        self.buffer.set_size(width, None);
        self.buffer.shape_until_scroll(fonts, false);
        self.size = self.buffer.layout_runs().fold(Size::default(), |size, run| {
            Size::new(size.width.max(run.line_w.ceil()), run.line_top + run.line_height)
        });
        self.stable_widths =
            if self.align == Align::Left { stable_widths(&self.buffer, width) } else { None };
        if self.fits(None) {
            self.natural_size = Some(self.size);
        }
        let is_drawn =
            |span: &Span| span.style.background.is_some() || span.style.link.is_some() || span.style.struck;
        self.span_boxes = (self.spans.iter().enumerate())
            .filter(|(_, span)| is_drawn(span))
            .flat_map(|(index, span)| self.boxes(span.range.clone()).map(move |rect| (index, rect)))
            .collect();
    }

    /// Characters for which no font had a glyph.
    pub(super) fn missing_characters(&self) -> impl Iterator<Item = char> {
        self.buffer.layout_runs().flat_map(|run| {
            let missing = run.glyphs.iter().filter(|glyph| glyph.glyph_id == 0);
            missing.filter_map(move |glyph| run.text.get(glyph.start..)?.chars().next())
        })
    }

    /// Each line's box of each span that draws more than its glyphs.
    pub(crate) fn span_boxes(&self) -> impl Iterator<Item = (&Span, Rect)> {
        self.span_boxes.iter().map(|(index, rect)| (&self.spans[*index], *rect))
    }

    /// The boxes that cover `bytes`: one for each line, or more where directions mix.
    pub(crate) fn boxes(&self, bytes: Range<usize>) -> impl Iterator<Item = Rect> {
        let mut boxes: Vec<Rect> = Vec::new();
        for run in self.buffer.layout_runs().take_while(|_| !bytes.is_empty()) {
            let start = self.line_starts[run.line_i];
            let mut covered: Vec<_> =
                run.glyphs.iter().filter(|glyph| bytes.contains(&(start + glyph.start))).collect();
            covered.sort_by(|one, other| one.x.total_cmp(&other.x));
            for glyph in covered {
                match boxes.last_mut().filter(|last| last.y == run.line_top && glyph.x < last.right() + 1.0) {
                    Some(last) => last.width = last.width.max(glyph.x + glyph.w - last.x),
                    None => boxes.push(Rect::new(glyph.x, run.line_top, glyph.w, run.line_height)),
                }
            }
        }
        boxes.into_iter()
    }

    /// The box that its lines were set in.
    pub(crate) fn extent(&self) -> Size {
        let set_width = self.wrap_width.filter(|_| self.align != Align::Left);
        Size::new(self.size.width.max(set_width.unwrap_or_default()), self.size.height)
    }

    /// The caret before `byte`, as a box of no width.
    pub(crate) fn caret(&self, byte: usize) -> Rect {
        let line = self.line_starts.partition_point(|start| *start <= byte).saturating_sub(1);
        let index = byte.saturating_sub(self.line_starts[line]);
        let mut caret = Rect::new(0.0, 0.0, 0.0, self.buffer.metrics().line_height);
        for run in self.buffer.layout_runs().filter(|run| run.line_i == line) {
            if let Some(x) = caret_in_run(&run, index) {
                caret = Rect::new(x, run.line_top, 0.0, run.line_height);
            }
        }
        caret
    }

    /// The caret position nearest to `point`.
    pub(crate) fn byte_at(&self, point: Point) -> usize {
        let inside = point.y.clamp(0.0, (self.size.height - 1.0).max(0.0));
        let hit = self.buffer.hit(point.x, inside);
        hit.map_or(self.content.len(), |cursor| self.line_starts[cursor.line] + cursor.index)
    }
}

/// Where the caret before `index` is, if this run starts at or before it.
fn caret_in_run(run: &LayoutRun, index: usize) -> Option<f32> {
    if run.glyphs.is_empty() {
        return Some(0.0);
    }
    let glyph = run.glyphs.iter().filter(|glyph| glyph.start <= index).max_by_key(|glyph| glyph.start)?;
    let is_after = index >= glyph.end;
    Some(if is_after != glyph.level.is_rtl() { glyph.x + glyph.w } else { glyph.x })
}
