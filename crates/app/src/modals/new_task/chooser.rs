//! The list from which a new task's repository, base branch or model is picked.

use autopilot_model::modals::new_task::{Choice, Chooser, LIST, Message, NewTaskDialog, Subject};
use autopilot_text::plain::plain;
use wgpui::{Edges, Field, Id, LazyRow, List, Role, column, list, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, choice_row, compact_field, error_notice, text_field};

const VISIBLE_CHOICES: f32 = 7.5;

pub(super) fn view<'a>(
    chooser: &'a Chooser,
    state: &'a NewTaskDialog,
    cx: ViewContext<'a>,
) -> Element<'a, Message> {
    let look = cx.look;
    let theme = look.theme;
    let (label, placeholder, advice) = match &chooser.subject {
        Subject::Repository => (
            "Repository",
            "A name, or a folder's whole path",
            "Type the whole path of a repository on the hub's machine.",
        ),
        Subject::Base => ("Base branch", "A branch, a tag or a commit", "Type a branch, a tag or a commit."),
        Subject::Model(_) => ("Model", "A model", "No model has those words."),
    };
    let field = text_field(&chooser.query, placeholder, Message::QueryChanged, Message::PickSelected, theme);
    let field = Field { on_recall: Some(Message::MoveSelection), ..field };
    let bar = row()
        .gap(space::XS)
        .child(Button::new("Back", Message::CloseChooser).icon_only(Icon::ArrowLeft).view(look))
        .child(compact_field(Id::new("new task query"), label, field, look).grow());

    let choices = state.choices(&cx.model.stores);
    let muted = |words| text(words, theme.control().color(theme.muted)).role(Role::Status);
    let remark = match state.choices_status() {
        Some(Err(error)) => Some(error_notice(&error.message, theme.control(), theme)),
        Some(Ok(())) => choices.is_empty().then(|| muted(advice)),
        None => Some(muted("Loading…")),
    };
    let rows = List::from_fn(choices.len(), move |index| {
        LazyRow::new((choices[index].clone(), index == chooser.selected, look), choice)
    });
    column()
        .shrink()
        .gap(space::S)
        .padding(Edges::all(space::S))
        .child(bar)
        .children(remark.map(|remark| column().padding(Edges::all(space::S)).child(remark)))
        .child(
            column()
                .height(VISIBLE_CHOICES * look.target(size::ROW))
                .shrink()
                .child(list(Id::new(LIST), rows)),
        )
}

fn choice(
    (Choice { value, label, detail }, is_selected, look): (Choice, bool, Look),
) -> Element<'static, Message> {
    let theme = look.theme;
    choice_row(&label, is_selected, Message::Pick(value), theme)
        .height(look.target(size::ROW))
        .padding(Edges::xy(space::S, 0.0))
        .gap(space::S)
        .child(text(plain(&label), theme.control()).ellipsis())
        .child(text(plain(detail.as_deref().unwrap_or_default()), theme.metadata()).ellipsis().grow())
}
