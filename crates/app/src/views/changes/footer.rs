//! How far the review has got, and its next step.

use autopilot_model::changes::Document;
use autopilot_model::modals::review_dialog::open_pull_request;
use autopilot_model::stores::reviews::{ReviewMessage, Sheet, TaskReview};
use autopilot_model::words;
use autopilot_protocol::review::Access;
use wgpui::{Edges, column, row, text};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look};
use crate::widgets::{Button, line_counts};

pub(super) fn view(state: &TaskReview, look: Look) -> Option<Element<'static, ReviewMessage>> {
    let theme = look.theme;
    let comments = state.review.as_ref()?.comment_count;
    let send = (comments > 0).then(|| {
        Button::new(format!("Send {}", words::count(comments, "comment")), ReviewMessage::SendComments)
    });
    let ship = next_step(state).map(|(label, sheet)| Button::new(label, ReviewMessage::Open(sheet)));
    let buttons = send.into_iter().chain(ship).enumerate();
    let buttons = buttons
        .map(|(index, button)| if index == 0 { button.filled() } else { button.outlined() }.view(look));
    let more = Button::new("More to do with the changes", ReviewMessage::Open(Sheet::Actions))
        .icon_only(Icon::More)
        .outlined();
    let document = state.document.as_ref().filter(|document| !document.files().is_empty());
    let footer = row()
        .key("footer")
        .gap(space::S)
        .padding(Edges { left: space::L, ..Edges::all(space::S) })
        .border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(column().grow().clip().children(document.map(|document| progress(document, state, look))))
        .children(buttons)
        .child(more.view(look));
    Some(footer)
}

fn progress(document: &Document, state: &TaskReview, look: Look) -> Element<'static, ReviewMessage> {
    let theme = look.theme;
    let files = document.files().len() as u64;
    let extent = match document.viewed_count() {
        0 => words::count(files, "file"),
        viewed => format!("{} of {} viewed", words::grouped(viewed as u64), words::grouped(files)),
    };
    let has_comments = state.review.as_ref().is_some_and(|review| review.comment_count > 0);
    let advice = match state.drafts().unsaved_comments().count() {
        0 if has_comments || state.is_read_only => None,
        0 => Some(text(
            if look.is_narrow { "Tap a number to comment" } else { "Click a line's number to comment" },
            theme.metadata(),
        )),
        drafts => Some(text(
            format!("{} not added", words::count(drafts as u64, "comment")),
            theme.metadata().color(theme.accent),
        )),
    };
    let totals = row().wrap().gap(space::S).height(theme.metadata().line_height).clip().align_start();
    column()
        .child(
            totals
                .child(text(extent, theme.metadata().color(theme.muted)).ellipsis())
                .child(line_counts(document.totals, theme)),
        )
        .children(advice.map(Element::ellipsis))
}

/// Work is committed first, and then goes where its pull request or its base is.
fn next_step(state: &TaskReview) -> Option<(&'static str, Sheet)> {
    let standing = state.standing().filter(|_| state.allows(Access::Run))?;
    if standing.uncommitted_files > 0 {
        return Some(("Commit…", Sheet::Commit));
    }
    standing.base.as_ref().filter(|base| base.ahead > 0 && !standing.is_merged)?;
    Some(if open_pull_request(state).is_some() {
        ("Push…", Sheet::Push)
    } else {
        ("Merge…", Sheet::Merge)
    })
}
