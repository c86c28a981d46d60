//! The builder methods that change how an element is drawn, and never its layout.

use super::Element;
use crate::color::Color;
use crate::geometry::Edges;
use crate::id::Id;
use crate::style::{Fade, Shadow, Stacking};

/// Fills, borders, layers and animation.
impl<Message> Element<'_, Message> {
    /// The fill.
    pub fn background(mut self, color: Color) -> Self {
        self.0.style.background = color;
        self
    }

    /// The fill while the pointer is over an element that can be activated, and while its menu is open.
    pub fn hover(mut self, color: Color) -> Self {
        self.0.style.hover_background = Some(color);
        self
    }

    /// The fill while it has the focus. The fill for hovering wins.
    pub fn focus_background(mut self, color: Color) -> Self {
        self.0.style.focus_background = Some(color);
        self
    }

    /// A border inside the box's edges. It takes no space.
    pub fn border(mut self, widths: Edges, color: Color) -> Self {
        self.0.style.border = widths;
        self.0.style.border_color = color;
        self
    }

    /// The border's colour while something inside has the focus.
    pub fn focus_border(mut self, color: Color) -> Self {
        self.0.style.focus_border_color = Some(color);
        self
    }

    /// Rounds all corners.
    pub fn radius(self, radius: f32) -> Self {
        self.radii(radius, radius)
    }

    /// Rounds the top and the bottom corners separately.
    pub fn radii(mut self, top: f32, bottom: f32) -> Self {
        self.0.style.radii = [top, top, bottom, bottom];
        self
    }

    /// Casts a shadow.
    pub fn shadow(mut self, shadow: Shadow) -> Self {
        self.0.style.shadow = Some(shadow);
        self
    }

    /// Cuts children off at the box's edges.
    pub fn clip(mut self) -> Self {
        self.0.style.clips = true;
        self
    }

    /// Lets the user scroll a box sideways, together with all others of this `id`. The list or scroll box
    /// around it draws the scrollbar.
    pub fn scroll_sideways(mut self, id: Id) -> Self {
        self.0.style.sideways = Some(id);
        self.clip()
    }

    /// Breathes while on screen, at no cost in layout.
    pub fn pulse(mut self) -> Self {
        self.0.style.pulses = true;
        self
    }

    /// Fades in or out.
    pub fn fade(mut self, fade: Fade) -> Self {
        self.0.style.fade = Some(fade);
        self
    }

    /// Draws in a new layer, over the text beneath.
    pub fn floating(mut self) -> Self {
        self.0.style.stacking = Stacking::Floating;
        self
    }

    /// Floats, and keeps all input and the focus from everything beneath.
    pub fn modal(mut self) -> Self {
        self.0.style.stacking = Stacking::Modal;
        self
    }
}
