//! Boxes that only arrange what is in them.

use wgpui::{Edges, column, row};

use crate::theme::{size, space};
use crate::view::{Element, Look};

/// Takes up the free space.
pub(crate) fn spacer<M>() -> Element<'static, M> {
    row().grow()
}

/// A row of a page, as wide as prose.
pub(crate) fn page_row<M>(content: Element<'static, M>) -> Element<'static, M> {
    column().padding(Edges::xy(space::L, 0.0)).child(column().centered_within(size::PROSE).child(content))
}

/// The bar at the top of a view or a pane.
pub(crate) fn header<'a, M>(look: Look) -> Element<'a, M> {
    row()
        .height(look.target(size::HEADER))
        .gap(space::S)
        .padding(Edges { left: space::L, right: space::S, ..Edges::ZERO })
        .border(Edges { bottom: 1.0, ..Edges::ZERO }, look.theme.hairline)
}
