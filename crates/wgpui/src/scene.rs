//! A frame as plain data, in device pixels.

use std::fmt::Write as _;
use std::rc::Rc;

use cosmic_text::FontSystem;

use crate::color::Color;
use crate::geometry::{Edges, Point, Rect};
use crate::image::Image;
use crate::text::paragraph::Paragraph;
use crate::time::Time;

/// Everything that a renderer needs for one frame.
#[non_exhaustive]
pub struct DrawList<'a> {
    /// The quads and the texts.
    pub scene: &'a Scene,
    /// Sorted by layer, and in drawing order within each.
    pub images: &'a [ImageQuad],
    /// What the scene's glyphs come from. Rasterising one needs it mutably.
    pub fonts: &'a mut FontSystem,
}

/// The quads and texts of one frame. Its images are beside it in the [`DrawList`].
#[derive(Debug, Default)]
pub struct Scene {
    /// What shows where nothing is drawn.
    pub background: Color,
    /// Device pixels per logical pixel, by which paragraphs are to be scaled.
    pub scale: f32,
    /// From the bottom up.
    pub layers: Vec<Layer>,
    /// When the picture next changes by itself, if ever.
    pub next_wake: Option<Time>,
}

/// Quads, and then text over them.
#[derive(Debug, Default)]
pub struct Layer {
    /// In drawing order.
    pub quads: Vec<Quad>,
    /// In drawing order.
    pub texts: Vec<TextRun>,
}

/// A rounded rectangle, or its shadow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Quad {
    /// Its outer edge.
    pub rect: Rect,
    /// Nothing is drawn outside this.
    pub clip: Rect,
    /// The colour inside the border.
    pub fill: Color,
    /// The border's widths.
    pub border: Edges,
    /// The border's colour.
    pub border_color: Color,
    /// Corner radii, clockwise from the top left.
    pub radii: [f32; 4],
    /// The width of the soft edge. Zero for a sharp one.
    pub blur: f32,
}

/// An image at a place. It is drawn among the quads of its layer, and so under that layer's text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImageQuad {
    /// Holding it keeps the pixels alive for the renderer.
    pub image: Image,
    /// An index into [`Scene::layers`].
    pub layer: usize,
    /// How many of that layer's quads are under it.
    pub quads_below: usize,
    /// Where the whole image would go. With [`Fit::Cover`](crate::Fit::Cover) this is larger than `rect`.
    pub placement: Rect,
    /// The part of `placement` that shows, before its corners are rounded.
    pub rect: Rect,
    /// Nothing is drawn outside this.
    pub clip: Rect,
    /// Corner radii of `rect`, clockwise from the top left.
    pub radii: [f32; 4],
    /// From 0 to 1. It multiplies the image's own alpha.
    pub opacity: f32,
}

/// A paragraph at a place.
#[derive(Clone, Debug)]
pub struct TextRun {
    /// The shaped text, in logical pixels.
    pub paragraph: Rc<Paragraph>,
    /// Its top left corner, on a whole pixel.
    pub origin: Point,
    /// Nothing is drawn outside this.
    pub clip: Rect,
    /// The colour of text that no span colours.
    pub color: Color,
}

impl Scene {
    /// Every text, from the bottom layer up.
    pub fn texts(&self) -> impl Iterator<Item = &TextRun> {
        self.layers.iter().flat_map(|layer| &layer.texts)
    }

    /// One line for each quad and each line of text, for comparing scenes between platforms.
    pub fn describe(&self) -> String {
        let rect = |rect: Rect| format!("{},{} {}x{}", rect.x, rect.y, rect.width, rect.height);
        let color = |color: Color| format!("#{:08x}", u32::from_be_bytes(color.0));
        let mut lines = String::new();
        for layer in &self.layers {
            lines.push_str("layer\n");
            for quad in &layer.quads {
                let fill = color(quad.fill);
                let border = color(quad.border_color);
                let visible = rect(quad.rect.intersection(quad.clip));
                let _ = writeln!(lines, "  quad {visible} {fill} {border} r{} b{}", quad.radii[0], quad.blur);
            }
            for text in &layer.texts {
                let Point { x, y } = text.origin;
                let _ = write!(lines, "  text {x},{y} {} {:?}", color(text.color), text.paragraph.content());
                for run in text.paragraph.buffer().layout_runs() {
                    let glyphs: u32 = run.glyphs.iter().map(|glyph| u32::from(glyph.glyph_id)).sum();
                    let _ = write!(lines, " [{:.2} {glyphs}]", run.line_w);
                }
                lines.push('\n');
            }
        }
        lines
    }
}
