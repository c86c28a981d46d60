//! An image in a box of a known height, so that nothing moves when its pixels come.

use autopilot_model::stores::pictures::Picture;
use wgpui::{Edges, Fit, Image, image, row};

use super::label::icon;
use crate::icon::Icon;
use crate::theme::{Theme, radius};
use crate::view::Element;

/// How many times wider than tall a thumbnail may be.
const WIDEST: f32 = 2.5;

pub(crate) fn pixels_of(picture: Option<&Picture>) -> Option<&Image> {
    if let Picture::Ready(pixels) = picture? { pixels.get() } else { None }
}

/// It is at least square, and wider if its image is.
pub(crate) fn thumbnail<M>(picture: Option<&Picture>, height: f32, theme: &Theme) -> Element<'static, M> {
    let frame = row()
        .center()
        .radius(radius::CONTROL)
        .background(theme.hover)
        .border(Edges::all(1.0), theme.hairline);
    let Some(pixels) = pixels_of(picture) else {
        let has_failed = matches!(picture, Some(Picture::Failed(_)));
        let (symbol, color) =
            if has_failed { (Icon::Warning, theme.danger) } else { (Icon::File, theme.faint) };
        return frame.square(height).child(icon(symbol, color));
    };
    let width = (height * (pixels.width() as f32 / pixels.height() as f32).clamp(1.0, WIDEST)).round();
    let inner = image(pixels, "").fit(Fit::ScaleDown).width(width - 2.0).height(height - 2.0);
    frame.width(width).height(height).child(inner.radius(radius::CONTROL - 1.0))
}
