//! How far some work has got.

use wgpui::{Role, row};

use crate::theme::{Theme, space};
use crate::view::Element;

/// `fraction` is from 0 to 1.
pub(crate) fn progress_bar<M>(subject: &str, fraction: f32, theme: &Theme) -> Element<'static, M> {
    let fraction = fraction.clamp(0.0, 1.0);
    let part = |share| row().share(share).height(space::XS).radius(space::XS / 2.0);
    row()
        .radius(space::XS / 2.0)
        .background(theme.hairline)
        .role(Role::ProgressIndicator)
        .label(format!("{subject}, {:.0}% done", (100.0 * fraction).floor()))
        .children([part(fraction).background(theme.accent), part(1.0 - fraction)])
}
