//! Committing, merging and pushing.

use autopilot_model::call::exact;
use autopilot_model::code::split_lines;
use autopilot_model::modals::review_dialog::{
    FileChoice, Message, commit_message, open_pull_request, pull_request_title,
};
use autopilot_model::stores::reviews::TaskReview;
use autopilot_model::words;
use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::inquiry::CheckState;
use autopilot_protocol::review::{CheckOutcome, CheckStatus};
use wgpui::{Edges, Field, Id, LazyRow, List, column, list, row, text};

use super::files;
use super::parts::{FormContext, FormView, failure, say, text_area, waiting, warning, well};
use crate::theme::space;
use crate::view::{Element, Look};
use crate::widgets::{Button, caption, code, spacer, text_field, tick_row};

const MESSAGE_LINES: u8 = 6;
const TEXT_LINES: u8 = 10;
const TEXT_LABEL: &str = "Text, in Markdown";
const PUSH_WIDTH: f32 = 640.0;

pub(super) fn commit<'a>(choice: &'a FileChoice, context: FormContext<'a>) -> FormView<'a> {
    let FormContext { review, task, look, .. } = context;
    let theme = look.theme;
    let message = commit_message(review, task);
    let field = Field {
        style: theme.control(),
        max_lines: MESSAGE_LINES,
        ..text_field(message, "What changed, and why", Message::CommitMessageChanged, Message::Confirm, theme)
    };
    let mut parts = vec![text_area("Commit message", field, look)];
    parts.extend(files::parts(choice, "Everything is committed already.", look));
    let title = branch(review).map_or_else(|| "Commit".to_owned(), |branch| format!("Commit to {branch}"));
    let verb = format!("Commit {}", words::count(choice.chosen().count() as u64, "file"));
    FormView::new(title, parts, if choice.loaded().is_some() { &verb } else { "Commit" }, context)
}

pub(super) fn merge(context: FormContext<'_>) -> FormView<'_> {
    let FormContext { review, look, .. } = context;
    let Some(base) = review.standing().and_then(|standing| standing.base.as_ref()) else {
        let words =
            "This task has no base branch to be merged into. Open a pull request, or merge it with git.";
        return FormView::new("Merge", vec![say(words, look)], "Merge", context);
    };
    let name = exact::one_line(&base.name);
    let words = match base.ahead {
        0 => format!("{name} has all of this task's commits already."),
        ahead => format!(
            "This merges {} of this task into {name} in its repository. Nothing is pushed.",
            words::count(ahead, "commit")
        ),
    };
    let mut parts = vec![say(words, look)];
    parts.extend(cautions(review, look));
    FormView::new(
        format!("Merge into {name}"),
        parts,
        &format!("Merge {}", words::count(base.ahead, "commit")),
        context,
    )
}

pub(super) fn push<'a>(
    report: Option<&'a ApiResult<String>>,
    is_draft: bool,
    context: FormContext<'a>,
) -> FormView<'a> {
    let FormContext { review, task, look, .. } = context;
    let theme = look.theme;
    let branch = branch(review).unwrap_or_else(|| "the task's branch".to_owned());
    if let Some(base) =
        review.standing().and_then(|standing| standing.base.as_ref()).filter(|base| base.ahead == 0)
    {
        let words = format!(
            "This task has no commit that {} lacks. Commit its changes first.",
            exact::one_line(&base.name)
        );
        return FormView::new("Nothing to push", vec![say(words, look)], "Push", context);
    }
    if let Some(request) = open_pull_request(review) {
        let words =
            format!("This pushes {branch}, which adds its new commits to pull request #{}.", request.number);
        let parts = [say(words, look)].into_iter().chain(cautions(review, look)).collect();
        return FormView::new("Push to the pull request", parts, "Push commits", context);
    }
    let title = text_field(
        pull_request_title(review, task),
        "What it does",
        Message::TitleChanged,
        Message::Confirm,
        theme,
    );
    let mut parts =
        vec![say(format!("This pushes {branch}, and publishes the title and the text below."), look)];
    parts.extend(cautions(review, look));
    parts.push(text_area(
        "Title",
        Field { style: theme.control(), autofocus: !look.is_narrow, ..title },
        look,
    ));

    let own_text = review.drafts().pull_request_text.as_deref();
    let default = report.map(|report| report.as_deref().unwrap_or_default());
    parts.push(match (own_text, report) {
        (Some(own), _) => text_editor(own, look),
        (None, None) => waiting("Writing the report…", look),
        (None, Some(Ok(report))) => text_preview(report, look),
        (None, Some(Err(error))) => failure(error, look),
    });
    let switch = match own_text {
        Some(_) => Some(Button::new("Discard my edits", Message::TextChanged(None))),
        None => {
            default.map(|report| Button::new("Edit the text", Message::TextChanged(Some(report.to_owned()))))
        }
    };
    let draft = tick_row("As a draft", is_draft, Message::ToggleDraft, look)
        .child(text("As a draft", theme.control()));
    parts.push(
        row().key("options").child(draft).child(spacer()).children(switch.map(|button| button.view(look))),
    );
    FormView { width: PUSH_WIDTH, ..FormView::new("Open a pull request", parts, "Push and open", context) }
}

/// A field shows only the lines around its caret. This can be read from its start, by a wheel or a finger too.
fn text_preview(report: &str, look: Look) -> Element<'_, Message> {
    let pieces: Vec<_> = split_lines(report).collect();
    let rows = List::from_fn(pieces.len(), move |index| {
        LazyRow::new((pieces[index], look), |(lines, look)| {
            let lines = code::exact(&exact::show(lines), look.theme.code(), look.theme).unselectable();
            column().padding(Edges::xy(space::S, 0.0)).child(lines)
        })
    });
    let height = f32::from(TEXT_LINES) * look.theme.code().line_height + 2.0 * space::S;
    let text = well(look)
        .height(height)
        .padding(Edges::xy(0.0, space::S))
        .child(list(Id::new("pull request text"), rows.take_keys()));
    column().key("preview").gap(space::XS).child(caption(TEXT_LABEL, look.theme)).child(text)
}

fn text_editor(own: &str, look: Look) -> Element<'static, Message> {
    let on_change = |text| Message::TextChanged(Some(text));
    // Enter in a long text must not publish it, so it changes nothing.
    let field =
        text_field(own, "What a reviewer should know", on_change, on_change(own.to_owned()), look.theme);
    text_area(
        TEXT_LABEL,
        Field { style: look.theme.code(), max_lines: TEXT_LINES, autofocus: false, ..field },
        look,
    )
}

fn branch(review: &TaskReview) -> Option<String> {
    review.standing()?.branch.as_deref().map(exact::one_line)
}

/// What should give the user pause before commits leave the task.
fn cautions(state: &TaskReview, look: Look) -> Vec<Element<'static, Message>> {
    let Some(review) = &state.review else { return Vec::new() };
    let uncommitted = state.standing().map_or(0, |standing| standing.uncommitted_files);
    let has_failed =
        review.check.as_ref().is_some_and(|run| matches!(run.outcome, Some(CheckOutcome::Failed { .. })));
    let cautions = [
        open_pull_request(state)
            .filter(|request| request.summary().checks == Some(CheckState::Failed))
            .map(|request| format!("Checks of pull request #{} failed.", request.number)),
        (review.comment_count > 0)
            .then(|| format!("You have {} not sent.", words::count(review.comment_count, "comment"))),
        (uncommitted > 0).then(|| {
            format!("Changes to {} are not committed, and stay behind.", words::count(uncommitted, "file"))
        }),
        review
            .conflicts
            .iter()
            .find(|found| found.task.is_none())
            .map(|base| format!("It conflicts with {}.", exact::one_line(&base.name))),
        match review.check.as_ref().map(|run| run.status()) {
            Some(CheckStatus::Failed) => Some("Its check failed.".to_owned()),
            Some(CheckStatus::Stale) if has_failed => {
                Some("Its check failed, and has not run since the files changed.".to_owned())
            }
            Some(CheckStatus::Stale) => Some("Files have changed since its check ran.".to_owned()),
            Some(CheckStatus::Passed | CheckStatus::None) | None => None,
        },
    ];
    cautions.into_iter().flatten().map(|words| warning(&words, look)).collect()
}
