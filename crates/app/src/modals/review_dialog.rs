//! The dialogs of a review. Each form gives its title, its parts and its buttons, and this file frames them.

mod check;
mod files;
mod parts;
mod pull_request;
mod ship;
mod undo;

use autopilot_model::Message;
use autopilot_model::modals::ModalMessage;
use autopilot_model::modals::review_dialog::{Form, ReviewDialog};
use wgpui::{Edges, Id, Role, column, row, scroll_box, text};

use crate::theme::space;
use crate::view::{Element, ViewContext};
use crate::widgets::{Button, dialog_within, error_notice};
use parts::{FormContext, warning};

pub(super) fn view<'a>(dialog: &'a ReviewDialog, cx: ViewContext<'a>) -> Option<Element<'a>> {
    let stores = &cx.model.stores;
    let look = cx.look;
    let theme = look.theme;
    let review = stores.reviews.get(&dialog.task)?;
    let is_ready = dialog.order(stores).is_some();
    let context = FormContext { dialog, review, task: stores.tasks.get(&dialog.task)?, is_ready, look };
    let form = match &dialog.form {
        Form::Undo { turn, files } => undo::form(*turn, files, context),
        Form::Check { offer, suggestion, log } => {
            check::form(offer.as_ref(), suggestion.as_ref(), log.as_ref(), context)
        }
        Form::Commit(files) => ship::commit(files, context),
        Form::Merge => ship::merge(context),
        Form::Push { report, is_draft } => ship::push(report.as_ref(), *is_draft, context),
        Form::PullRequest { comments, has_failed_checks } => {
            pull_request::form(comments, *has_failed_checks, context)
        }
    };
    let obstacle = dialog
        .form
        .access()
        .and_then(|needed| review.obstacle_to(needed))
        .filter(|_| review.review.is_some());
    let own = |element: Element<'a, _>| element.map(|message| Message::from(ModalMessage::Review(message)));
    let body = column().gap(space::M).padding(Edges::all(space::L)).children(form.parts);
    let progress = dialog
        .is_sending()
        .then(|| text("Asking the hub…", theme.control().color(theme.muted)).role(Role::Status));
    let buttons = row()
        .key("buttons")
        .wrap()
        .justify_end()
        .gap(space::S)
        .children(progress)
        .child(Button::new(form.way_out, ModalMessage::Close).view(look).key("close"))
        .children(form.buttons.into_iter().map(own));
    let footer = column()
        .gap(space::M)
        .padding(Edges { top: 0.0, ..Edges::all(space::L) })
        .children(obstacle.map(|words| warning(words, look)))
        .children(dialog.error.as_ref().map(|error| error_notice(&error.message, theme.control(), theme)))
        .child(buttons);
    let content = [own(scroll_box(Id::new(("review dialog", &form.title)), body)), footer];
    Some(dialog_within(form.width, &form.title, ModalMessage::Close, content, cx.viewport(), look))
}
