//! What is drawn around content: fills, borders, shadows, underlines and the focus ring.

use super::{Inherited, Painter};
use crate::color::Color;
use crate::geometry::{Edges, Point, Rect};
use crate::id::Id;
use crate::scene::Quad;
use crate::target::Action;
use crate::text::description::FILL_PADDING;
use crate::text::paragraph::Paragraph;
use crate::tree::{Content, Node};

const FOCUS_RING_WIDTH: f32 = 2.0;

impl<Message: Clone> Painter<'_, Message> {
    pub(super) fn background(&mut self, node: &Node<Message>, rect: Rect, here: Inherited) {
        let style = &node.style;
        if let Some(shadow) = style.shadow {
            let rect = rect.translate(Point::new(0.0, shadow.drop));
            self.quad(
                Quad { rect, fill: shadow.color, radii: style.radii, blur: shadow.blur, ..Quad::default() },
                here,
            );
        }
        let is_hovered = [self.state.interaction.hovered, self.state.menu_owner].contains(&Some(node.id));
        let fill = match (style.hover_background, style.focus_background) {
            (Some(color), _) if is_hovered => color,
            (_, Some(color)) if self.state.interaction.focused == Some(node.id) => color,
            _ => style.background,
        };
        let holds_focus =
            || self.state.interaction.focused.is_some_and(|focused| node.find(focused).is_some());
        let border_color = match style.focus_border_color {
            Some(color) if holds_focus() => color,
            _ => style.border_color,
        };
        // An image would cover its border, so it draws that itself.
        let border_color =
            if matches!(node.content, Content::Image(..)) { Color::TRANSPARENT } else { border_color };
        self.quad(
            Quad { rect, fill, border: style.border, border_color, radii: style.radii, ..Quad::default() },
            here,
        );
    }

    pub(super) fn ring(&mut self, id: Id, rect: Rect, radii: [f32; 4], here: Inherited) {
        if self.state.interaction.shows_ring && self.state.interaction.focused == Some(id) {
            let ring = |rect, width, border_color| Quad {
                rect,
                border: Edges::all(width),
                border_color,
                radii,
                ..Quad::default()
            };
            // The inner line sets the ring off from a control that has its colour.
            self.quad(ring(rect, FOCUS_RING_WIDTH + 1.0, self.colors.background), here);
            self.quad(ring(rect, FOCUS_RING_WIDTH, self.colors.accent), here);
        }
    }

    pub(super) fn spans(
        &mut self,
        id: Id,
        paragraph: &Paragraph,
        origin: Point,
        color: Color,
        here: Inherited,
    ) {
        for (span, line) in paragraph.span_boxes() {
            let line = line.translate(origin);
            let color = span.style.color.unwrap_or(color);
            let rule =
                |fraction: f32| Rect::new(line.x, (line.y + line.height * fraction).round(), line.width, 1.0);
            if let Some(fill) = span.style.background {
                let rect = Rect::new(
                    line.x - FILL_PADDING,
                    line.y + 2.0,
                    line.width + FILL_PADDING,
                    line.height - 3.0,
                );
                self.quad(Quad { rect, fill, radii: [4.0; 4], ..Quad::default() }, here);
            }
            if span.style.struck {
                self.fill(rule(0.55), color, here);
            }
            if let Some(link) = &span.style.link {
                let id = id.child(span.range.start);
                let opacity = if self.state.interaction.hovered == Some(id) { 1.0 } else { 0.4 };
                self.fill(rule(0.82), color.opacity(opacity), here);
                self.ring(id, line.expand(FOCUS_RING_WIDTH + 1.0), [4.0; 4], here);
                self.target(id, line, Action::Link(link.to_string()), here);
            }
        }
    }
}
