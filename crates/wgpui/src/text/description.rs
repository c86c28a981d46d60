//! A text before it is shaped: its content, style and spans.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use crate::color::Color;

/// A typeface, by its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// Prose and controls.
    Sans,
    /// Code. It has one weight.
    Mono,
    /// Icons.
    Icons,
}

/// How heavy the strokes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Weight {
    /// Body text.
    Regular = 400,
    /// Labels.
    Medium = 500,
    /// Titles.
    Semibold = 600,
}

/// The style of a whole text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextStyle {
    /// One of the families that [`Fonts`](crate::Fonts) names.
    pub family: Family,
    /// Needs a font file of this weight.
    pub weight: Weight,
    /// The font size, in logical pixels.
    pub size: f32,
    /// The distance between baselines, in logical pixels.
    pub line_height: f32,
    /// The colour, which can change without shaping again.
    pub color: Color,
    /// Whether all digits are equally wide, so that a ticking number stands still.
    pub tabular: bool,
}

impl TextStyle {
    /// Regular sans text.
    pub const fn new(size: f32, line_height: f32, color: Color) -> Self {
        Self { family: Family::Sans, weight: Weight::Regular, size, line_height, color, tabular: false }
    }

    /// This style with `family` as its typeface.
    pub const fn family(self, family: Family) -> Self {
        Self { family, ..self }
    }

    /// This style with `weight` as its weight.
    pub const fn weight(self, weight: Weight) -> Self {
        Self { weight, ..self }
    }

    /// This style with `color` as its colour.
    pub const fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// With equally wide digits.
    pub const fn tabular(self) -> Self {
        Self { tabular: true, ..self }
    }
}

/// A part of a text that differs from the rest.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    /// The bytes it covers.
    pub range: Range<usize>,
    /// How it differs.
    pub style: SpanStyle,
}

/// What a [`Span`] changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SpanStyle {
    /// `None` keeps the weight of the text around it.
    pub weight: Option<Weight>,
    /// Slanted.
    pub italic: bool,
    /// In the code typeface, one pixel smaller so that it matches the prose around it.
    pub code: bool,
    /// Struck through.
    pub struck: bool,
    /// `None` keeps the colour of the text around it.
    pub color: Option<Color>,
    /// A fill behind it.
    pub background: Option<Color>,
    /// Where a click leads. Links are underlined.
    pub link: Option<Arc<str>>,
}

/// The room on each side of a span that has a fill.
pub(crate) const FILL_PADDING: f32 = 3.0;
/// The most bytes of a one-line text that are shaped. No screen shows more.
const ONE_LINE_LIMIT: usize = 512;

#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub content: String,
    pub style: TextStyle,
    pub spans: Vec<Span>,
    pub overflow: Overflow,
    pub align: Align,
}

/// The side of its box that a text's lines are set against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Align {
    Left,
    Center,
    Right,
}

/// What a line does when it is too long.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Overflow {
    Wrap,
    Ellipsis,
    Run,
}

impl Text {
    pub(crate) fn new(content: String, style: TextStyle) -> Self {
        Self { content, style, spans: Vec::new(), overflow: Overflow::Wrap, align: Align::Left }
    }

    pub(crate) fn keep_to_one_line(&mut self) {
        self.overflow = Overflow::Ellipsis;
        self.content.truncate(self.content.floor_char_boundary(ONE_LINE_LIMIT));
        if self.content.contains(char::is_control) {
            // Byte for byte, so that the spans stay where they are.
            let mut line = String::with_capacity(self.content.len());
            for character in self.content.chars() {
                if character.is_control() {
                    line.extend(std::iter::repeat_n(' ', character.len_utf8()));
                } else {
                    line.push(character);
                }
            }
            self.content = line;
        }
        self.clip_spans();
    }

    pub(crate) fn set_spans(&mut self, spans: Vec<Span>) {
        self.spans = spans;
        self.clip_spans();
    }

    fn clip_spans(&mut self) {
        let length = self.content.len();
        self.spans.retain(|span| span.range.start <= length);
        for span in &mut self.spans {
            span.range.end = span.range.end.min(length);
        }
    }
}

/// Hashes all that affects shaping, which leaves out the base colour.
impl Hash for Text {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let TextStyle { family, weight, size, line_height, tabular, color: _ } = self.style;
        (&self.content, &self.spans, self.overflow, self.align).hash(hasher);
        (family, weight, size.to_bits(), line_height.to_bits(), tabular).hash(hasher);
    }
}
