//! An image, fitted to its box.

use super::{Inherited, Painter};
use crate::geometry::Rect;
use crate::image::{Fit, Image};
use crate::scene::{ImageQuad, Quad};
use crate::style::BoxStyle;
use crate::tree::Node;

impl<Message> Painter<'_, Message> {
    pub(super) fn image(
        &mut self,
        node: &Node<Message>,
        image: &Image,
        fit: Fit,
        bounds: Rect,
        here: Inherited,
    ) {
        let scale = self.scene.scale;
        let placement = fit.place(image.size(), bounds).to_physical(scale);
        let rect = placement.intersection(bounds.to_physical(scale));
        let clip = here.clip.to_physical(scale);
        // An image that does not show is not uploaded.
        if rect.intersection(clip).is_empty() {
            return;
        }
        let BoxStyle { border, border_color, radii, .. } = node.style;
        self.images.push(ImageQuad {
            image: image.clone(),
            layer: here.layer,
            quads_below: self.scene.layers[here.layer].quads.len(),
            placement,
            rect,
            clip,
            radii: self.physical_radii(radii, rect),
            opacity: here.opacity,
        });
        self.quad(Quad { rect: bounds, border, border_color, radii, ..Quad::default() }, here);
    }
}
