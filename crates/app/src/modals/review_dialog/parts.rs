//! What the forms of a review's dialog are made of.

use autopilot_model::modals::review_dialog::{Message, ReviewDialog};
use autopilot_model::stores::reviews::TaskReview;
use autopilot_protocol::api_error::ApiError;
use autopilot_protocol::task::Task;
use wgpui::{Edges, Field, Id, Role, column, row, text};

use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::view::{Element, Look};
use crate::widgets::{Button, caption, error_notice, field_frame, labelled_field, notice};

const WIDTH: f32 = 520.0;

#[derive(Clone, Copy)]
pub(super) struct FormContext<'a> {
    pub dialog: &'a ReviewDialog,
    pub review: &'a TaskReview,
    pub task: &'a Task,
    /// Whether there is something to confirm.
    pub is_ready: bool,
    pub look: Look,
}

pub(super) struct FormView<'a> {
    pub title: String,
    pub width: f32,
    pub parts: Vec<Element<'a, Message>>,
    pub buttons: Vec<Element<'a, Message>>,
    /// The label of the button that closes it.
    pub way_out: &'static str,
}

impl<'a> FormView<'a> {
    /// A form that ends in one decision.
    pub(super) fn new(
        title: impl Into<String>,
        parts: Vec<Element<'a, Message>>,
        verb: &str,
        context: FormContext<'_>,
    ) -> Self {
        Self {
            title: title.into(),
            width: WIDTH,
            parts,
            buttons: vec![confirm(verb, context)],
            way_out: "Cancel",
        }
    }
}

pub(super) fn confirm(verb: &str, context: FormContext<'_>) -> Element<'static, Message> {
    let is_ready = context.is_ready && !context.dialog.is_sending();
    let button = Button::new(verb, Message::Confirm);
    if is_ready { button.filled() } else { button.dimmed() }
        .view(context.look)
        .key("confirm")
        .disabled(!is_ready)
}

pub(super) fn say(words: impl Into<String>, look: Look) -> Element<'static, Message> {
    text(words, look.theme.control().color(look.theme.muted))
}

pub(super) fn waiting(words: &str, look: Look) -> Element<'static, Message> {
    say(words, look).role(Role::Status)
}

pub(super) fn warning<M>(words: &str, look: Look) -> Element<'static, M> {
    notice(Icon::Warning, words, look.theme.control().color(look.theme.warning))
}

pub(super) fn failure(error: &ApiError, look: Look) -> Element<'static, Message> {
    row()
        .gap(space::S)
        .child(error_notice(&error.message, look.theme.control(), look.theme).grow())
        .child(Button::new("Try again", Message::Retry).outlined().view(look))
}

/// Sets a list or a text off from the dialog.
pub(super) fn well<'a>(look: Look) -> Element<'a, Message> {
    column().clip().radius(radius::CONTROL).background(look.theme.app)
}

/// A field under its label, which grows with its text.
pub(super) fn text_area(label: &str, field: Field<Message>, look: Look) -> Element<'static, Message> {
    let theme = look.theme;
    let field = labelled_field(Id::new(("review dialog", label)), label, field);
    let frame = field_frame(theme)
        .min_height(look.target(size::ROW))
        .padding(Edges::xy(space::S, space::XS))
        .child(field);
    column().key(label).gap(space::XS).child(caption(label, theme).decorative()).child(frame)
}
