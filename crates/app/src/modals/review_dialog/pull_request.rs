//! A pull request's checks and comments. Anyone may have written those, so all that would go to the agent shows whole.

use std::collections::BTreeSet;

use autopilot_model::call::exact;
use autopilot_model::code::split_lines;
use autopilot_model::modals::review_dialog::Message;
use autopilot_protocol::inquiry::{Check, CheckState};
use autopilot_protocol::review::{PullRequest, PullRequestComment, ReviewEdit};
use autopilot_text::plain::plain;
use wgpui::{Edges, Id, LazyRow, List, column, list, row, text};

use super::parts::{FormContext, FormView, say, warning, well};
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look};
use crate::views::changes::check_mark;
use crate::views::changes::pull_request_mark;
use crate::widgets::{Button, caption, code, icon, link, tick_row};

const WIDTH: f32 = 640.0;
const LIST_HEIGHT: f32 = 340.0;

#[derive(Clone, Copy, Hash)]
enum Line<'a> {
    Heading(&'static str),
    /// With its tick.
    FailedChecks(bool),
    Check(&'a Check),
    /// With its tick.
    Comment(&'a PullRequestComment, bool),
    Text(&'a str),
}

pub(super) fn form<'a>(
    chosen: &BTreeSet<u64>,
    has_failed_checks: bool,
    context: FormContext<'a>,
) -> FormView<'a> {
    let FormContext { review, look, .. } = context;
    let Some(request) = review.review.as_ref().and_then(|review| review.pull_request.as_ref()) else {
        return FormView::new(
            "Pull request",
            vec![say("This task has no pull request.", look)],
            "Send to the agent",
            context,
        );
    };
    let is_refreshing = review.is_sending(|edit| *edit == ReviewEdit::RefreshPullRequest);
    let mut parts = vec![heading(request, is_refreshing, look)];
    parts.extend(request.problem.as_deref().map(|problem| warning(&plain(problem), look)));
    let lines = lines(request, chosen, has_failed_checks);
    parts.push(if lines.is_empty() {
        let is_known = request.problem.is_none();
        say(
            if is_known {
                "It has no checks and no comments yet."
            } else {
                "Its checks and comments are unknown."
            },
            look,
        )
    } else {
        let rows = List::from_fn(lines.len(), move |index| LazyRow::new((lines[index], look), line));
        well(look)
            .height(LIST_HEIGHT)
            .padding(Edges::all(space::XS))
            .child(list(Id::new(("pull request", &request.url)), rows.take_keys()))
    });
    FormView {
        width: WIDTH,
        way_out: "Done",
        ..FormView::new("Pull request", parts, "Send to the agent", context)
    }
}

fn heading(request: &PullRequest, is_refreshing: bool, look: Look) -> Element<'static, Message> {
    let theme = look.theme;
    let (color, state) = pull_request_mark(request.summary(), theme);
    let age = if is_refreshing {
        "Asking GitHub…".to_owned()
    } else {
        format!("as of {}", look.clock(request.fetched_at))
    };
    let words = column()
        .grow()
        .child(link(&plain(&request.title), &request.url, theme.label(), theme))
        .child(text(format!("{} {state} · {age}", plain(&request.repository)), theme.metadata()));
    let refresh = Button::new("Refresh", Message::Edit(Box::new(ReviewEdit::RefreshPullRequest)))
        .icon_only(Icon::Refresh);
    row().gap(space::S).child(icon(Icon::PullRequest, color)).child(words).child(refresh.view(look))
}

fn lines<'a>(request: &'a PullRequest, chosen: &BTreeSet<u64>, has_failed_checks: bool) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    let (failed, others): (Vec<_>, Vec<_>) =
        request.checks.iter().partition(|check| check.state == CheckState::Failed);
    if !failed.is_empty() {
        lines.push(Line::FailedChecks(has_failed_checks));
    }
    for check in failed {
        lines.push(Line::Check(check));
        lines.extend(check.summary.iter().flat_map(|summary| split_lines(summary)).map(Line::Text));
    }
    if !request.comments.is_empty() {
        lines.push(Line::Heading("Comments"));
    }
    for comment in &request.comments {
        lines.push(Line::Comment(comment, chosen.contains(&comment.id)));
        lines.extend(split_lines(&comment.text).filter(|piece| !piece.is_empty()).map(Line::Text));
    }
    if !others.is_empty() {
        lines.push(Line::Heading("Checks"));
    }
    lines.extend(others.into_iter().map(Line::Check));
    lines
}

fn line((line, look): (Line<'_>, Look)) -> Element<'static, Message> {
    let theme = look.theme;
    let indent = space::S + size::ICON + space::S;
    match line {
        Line::Heading(words) => column()
            .padding(Edges { top: space::M, bottom: space::XS, ..Edges::all(space::S) })
            .child(caption(words, theme)),
        Line::FailedChecks(is_ticked) => {
            tick_row("Failed checks", is_ticked, Message::ToggleFailedChecks, look)
                .child(text("Failed checks", theme.label()))
        }
        Line::Check(check) => {
            let (symbol, color) = check_mark(check.state, theme);
            let name = link(
                &exact::one_line(&check.name),
                check.url.as_deref().unwrap_or_default(),
                theme.control(),
                theme,
            );
            row()
                .min_height(look.target(size::CONTROL))
                .padding(Edges::xy(space::S, 0.0))
                .gap(space::S)
                .child(icon(symbol, color))
                .child(name.grow())
                .child(text(check.state.describe(), theme.metadata()))
        }
        Line::Comment(comment, is_ticked) => {
            let author = exact::one_line(&comment.author);
            let place = comment.path.as_deref().map(|path| match comment.line {
                Some(line) => format!("{}:{line}", exact::one_line(path)),
                None => exact::one_line(path),
            });
            let facts = [
                comment.verdict.as_deref().map(exact::one_line),
                place,
                comment.is_sent.then(|| "sent already".to_owned()),
            ];
            let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
            tick_row(
                format!("Comment by {author}. {facts}"),
                is_ticked,
                Message::ToggleComment(comment.id),
                look,
            )
            .child(text(author, theme.label()))
            .child(text(facts, theme.metadata()).grow())
        }
        Line::Text(words) => {
            // GitHub ends a comment's lines in CRLF, which hides nothing.
            let shown = exact::show(words.replace("\r\n", "\n").trim_end_matches('\r'));
            column()
                .padding(Edges { left: indent, right: space::S, bottom: space::XS, top: 0.0 })
                .child(code::exact(&shown, theme.control().color(theme.muted), theme).unselectable())
        }
    }
}
