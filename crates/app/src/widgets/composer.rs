//! Where the user writes.

use wgpui::{Edges, Field, Id, Key, row};

use super::button::Button;
use super::field::{field_frame, labelled_field, with_keys};
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look};

const LINES: u8 = 8;

/// What a composer has besides its field and Send.
pub(crate) struct Extras<M> {
    /// They go before Send.
    pub controls: Vec<Element<'static, M>>,
    /// The keys that a list of completions takes from the field.
    pub keys: Vec<(Key, M)>,
    /// Whether there is something to send even with no text.
    pub has_images: bool,
}

impl<M> Default for Extras<M> {
    fn default() -> Self {
        Self { controls: Vec::new(), keys: Vec::new(), has_images: false }
    }
}

/// A field that grows with its text, and Send. Up and Down send `on_recall` from its edges.
pub(crate) fn composer<M: Clone>(
    id: Id,
    field: Field<M>,
    on_recall: fn(isize) -> M,
    Extras { controls, keys, has_images }: Extras<M>,
    look: Look,
) -> Element<'static, M> {
    let send = Button::new("Send", field.on_submit.clone()).icon_only(Icon::Send);
    let send = if field.value.trim().is_empty() && !has_images { send.outlined() } else { send.filled() };
    let field =
        labelled_field(id, "Message", Field { max_lines: LINES, on_recall: Some(on_recall), ..field });
    field_frame(look.theme)
        .key("composer")
        .align_end()
        .padding(Edges { left: space::M, ..Edges::all(if look.is_narrow { space::XS } else { space::S }) })
        .child(row().grow().min_height(look.target(size::CONTROL)).child(with_keys(field, keys)))
        .children(controls)
        .child(send.view(look))
}
