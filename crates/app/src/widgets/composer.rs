//! Where the user writes.

use wgpui::{Edges, Field, Id, row};

use super::button::Button;
use super::field::{field_frame, labelled_field};
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look};

const LINES: u8 = 8;

/// A field that grows with its text, `controls`, and Send. Up and Down send `on_recall` from its edges.
pub(crate) fn composer<M: Clone>(
    id: Id,
    field: Field<M>,
    on_recall: fn(isize) -> M,
    controls: Option<Element<'static, M>>,
    look: Look,
) -> Element<'static, M> {
    let send = Button::new("Send", field.on_submit.clone()).icon_only(Icon::Send);
    let send = if field.value.trim().is_empty() { send.outlined() } else { send.filled() };
    field_frame(look.theme)
        .key("composer")
        .align_end()
        .padding(Edges { left: space::M, ..Edges::all(if look.is_narrow { space::XS } else { space::S }) })
        .child(row().grow().min_height(look.target(size::CONTROL)).child(labelled_field(
            id,
            "Message",
            Field { max_lines: LINES, on_recall: Some(on_recall), ..field },
        )))
        .children(controls)
        .child(send.view(look))
}
