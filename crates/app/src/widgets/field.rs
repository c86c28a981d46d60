//! Text fields.

use std::rc::Rc;

use wgpui::{Edges, Field, Id, Key, field, row};

use crate::theme::{Theme, radius, size, space};
use crate::view::{Element, Look};

/// A one-line field with this design's styles. Other values are set on the result.
pub(crate) fn text_field<M>(
    value: &str,
    placeholder: &str,
    on_change: impl Fn(String) -> M + 'static,
    on_submit: M,
    theme: &Theme,
) -> Field<M> {
    Field {
        value: value.to_owned(),
        style: theme.prose(),
        placeholder: placeholder.to_owned(),
        placeholder_color: theme.faint,
        max_lines: 1,
        is_secret: false,
        autofocus: true,
        on_change: Rc::new(on_change),
        on_submit,
        on_recall: None,
    }
}

/// A field's frame, holding the field between whatever is added before and after it.
pub(crate) fn field_frame<'a, M>(theme: &Theme) -> Element<'a, M> {
    row()
        .gap(space::S)
        .background(theme.raised)
        .border(Edges::all(1.0), theme.field_border)
        .focus_border(theme.accent)
        .radius(radius::CONTROL)
}

pub(crate) fn labelled_field<'a, M>(id: Id, label: &str, description: Field<M>) -> Element<'a, M> {
    field(id, description).label(label).grow()
}

/// Gives these keys to a list of completions, and not to `field`.
pub(crate) fn with_keys<M>(field: Element<'_, M>, keys: Vec<(Key, M)>) -> Element<'_, M> {
    keys.into_iter().fold(field, |field, (key, message)| field.on_key(key, message))
}

/// A field in its frame, one row tall.
pub(crate) fn compact_field<'a, M>(id: Id, label: &str, description: Field<M>, look: Look) -> Element<'a, M> {
    let field = labelled_field(id, label, Field { style: look.theme.control(), ..description });
    field_frame(look.theme).height(look.target(size::ROW)).padding(Edges::xy(space::S, 0.0)).child(field)
}
