//! Adds quads and texts to the scene, converting logical pixels to device pixels.

use std::rc::Rc;

use super::{Inherited, Painter};
use crate::color::Color;
use crate::geometry::{Edges, Point, Rect, snap};
use crate::scene::{Quad, TextRun};
use crate::text::paragraph::Paragraph;
use crate::time::{Time, earliest};

/// How far glyphs may reach out of their paragraph. A tower of combining marks ends there.
const OVERHANG: f32 = 6.0;

impl<Message> Painter<'_, Message> {
    pub(super) fn text(&mut self, paragraph: &Rc<Paragraph>, origin: Point, color: Color, here: Inherited) {
        let extent = Rect::of_size(paragraph.extent()).translate(origin);
        if extent.intersection(here.clip).is_empty() {
            return;
        }
        let scale = self.scene.scale;
        self.scene.layers[here.layer].texts.push(TextRun {
            paragraph: Rc::clone(paragraph),
            origin: Point::new(snap(origin.x, scale), snap(origin.y, scale)),
            clip: here.clip.intersection(extent.expand(OVERHANG)).to_physical(scale),
            color: color.opacity(here.opacity),
        });
    }

    pub(super) fn fill(&mut self, rect: Rect, fill: Color, here: Inherited) {
        self.quad(Quad { rect, fill, ..Quad::default() }, here);
    }

    /// Adds a quad that is given in logical pixels.
    pub(super) fn quad(&mut self, quad: Quad, here: Inherited) {
        let is_invisible = !quad.fill.is_visible() && !quad.border_color.is_visible();
        if is_invisible || quad.rect.expand(quad.blur).intersection(here.clip).is_empty() {
            return;
        }
        let scale = self.scene.scale;
        // As in a browser: a border is whole pixels wide, and never vanishes.
        let width = |logical: f32| if logical > 0.0 { (logical * scale).floor().max(1.0) } else { 0.0 };
        let Edges { top, right, bottom, left } = quad.border;
        let rect = quad.rect.to_physical(scale);
        let radii = self.physical_radii(quad.radii, rect);
        self.scene.layers[here.layer].quads.push(Quad {
            rect,
            clip: here.clip.to_physical(scale),
            fill: quad.fill.opacity(here.opacity),
            border: Edges { top: width(top), right: width(right), bottom: width(bottom), left: width(left) },
            border_color: quad.border_color.opacity(here.opacity),
            radii,
            blur: quad.blur * scale,
        });
    }

    /// `radii` in device pixels, and no larger than `rect` in device pixels has room for.
    pub(super) fn physical_radii(&self, radii: [f32; 4], rect: Rect) -> [f32; 4] {
        radii.map(|radius| (radius * self.scene.scale).min(rect.width.min(rect.height) / 2.0))
    }

    pub(super) fn wake_at(&mut self, time: Time) {
        self.scene.next_wake = earliest(self.scene.next_wake, Some(time));
    }
}
