//! Where the user writes.

use autopilot_model::Message;
use wgpui::{Edges, Field, Id, row};

use super::{Button, Element, Look, field_frame, labelled_field};
use crate::icon::Icon;
use crate::theme::{size, space};

const LINES: u8 = 8;

/// A field that grows with its text, `controls`, and Send.
pub(crate) fn composer(
    id: Id,
    field: Field<Message>,
    controls: Option<Element<'static>>,
    look: Look,
) -> Element<'static> {
    let send = Button::new("Send", field.on_submit.clone()).icon_only(Icon::Send);
    let send = if field.value.trim().is_empty() { send.outlined() } else { send.filled() };
    field_frame(look.theme)
        .key("composer")
        .align_end()
        .padding(Edges { left: space::M, ..Edges::all(if look.is_narrow { space::XS } else { space::S }) })
        .child(row().grow().min_height(look.target(size::CONTROL)).child(labelled_field(
            id,
            "Message",
            Field { max_lines: LINES, on_recall: Some(Message::Recall), ..field },
        )))
        .children(controls)
        .child(send.view(look))
}
