//! The thin line that ends a turn.

use wgpui::{Edges, row, text};

use crate::theme::{Theme, space};
use crate::view::Element;

pub(super) fn line<M>(words: String, theme: &Theme) -> Element<'static, M> {
    let rule = || row().grow().height(1.0).background(theme.hairline);
    let label = text(words, theme.metadata().tabular()).ellipsis();
    row().gap(space::S).padding(Edges { top: space::M, ..Edges::ZERO }).children([rule(), label, rule()])
}
