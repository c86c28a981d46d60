//! The widths at which a text breaks just as it does now, so that resizing a pane wraps only the paragraphs in
//! which a word moves.

use std::ops::Range;

use cosmic_text::{Buffer, BufferLine, LayoutLine, ShapeWord};

/// More than adding the same widths in another order can change their sum.
const ROUNDING: f32 = 0.02;

/// The range may be narrower than the truth, and is `None` where only `width` itself is sure to do.
/// `buffer` must be laid out at `width`, and set against the left.
pub(super) fn stable_widths(buffer: &Buffer, width: Option<f32>) -> Option<Range<f32>> {
    let font_size = buffer.metrics().font_size;
    buffer.lines.iter().try_fold(0.0..f32::INFINITY, |known: Range<f32>, line| {
        let own = of_line(line, font_size, width.unwrap_or(f32::INFINITY))?;
        Some(known.start.max(own.start)..known.end.min(own.end))
    })
}

fn of_line(line: &BufferLine, font_size: f32, width: f32) -> Option<Range<f32>> {
    let (shape, visual_lines) = (line.shape_opt()?, line.layout_opt()?);
    if let [only] = &visual_lines[..] {
        let whole: f32 =
            shape.spans.iter().flat_map(|span| &span.words).map(|word| word.width(font_size)).sum();
        // Otherwise it ends in an ellipsis, or has lost its last spaces.
        let is_whole = whole <= width + ROUNDING && (whole - only.w).abs() < ROUNDING;
        return is_whole.then_some(only.w..f32::INFINITY);
    }
    let [span] = &shape.spans[..] else { return None };
    if shape.rtl || span.level.is_rtl() {
        return None;
    }
    let narrowest = visual_lines.iter().map(|visual| visual.w).fold(0.0, f32::max);
    let mut widest = f32::INFINITY;
    for (above, below) in visual_lines.iter().zip(&visual_lines[1..]) {
        widest = widest.min(above.w + room_for_first_word(below, &span.words, font_size)? - ROUNDING);
    }
    Some(narrowest..widest)
}

/// What the first word of `line` would add to the line above. `None` unless `line` starts with a whole word,
/// after one space at most.
fn room_for_first_word(line: &LayoutLine, words: &[ShapeWord], font_size: f32) -> Option<f32> {
    let start = line.glyphs.first()?.start;
    let start_of = |word: &ShapeWord| word.glyphs.first().map(|glyph| glyph.start);
    let (before, [first, ..]) = words.split_at(words.partition_point(|word| start_of(word) < Some(start)))
    else {
        return None;
    };
    if first.blank || start_of(first) != Some(start) {
        return None;
    }
    match before {
        [.., last] if !last.blank => Some(first.width(font_size)),
        [.., last, space] if !last.blank => Some(space.width(font_size) + first.width(font_size)),
        _ => None,
    }
}
