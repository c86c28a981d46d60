//! Committing, merging and pushing.

use autopilot_model::call::exact;
use autopilot_model::modals::review_dialog::{
    FileChoice, Message, commit_message, open_pull_request, pull_request_title,
};
use autopilot_model::stores::reviews::TaskReview;
use autopilot_model::words;
use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::review::CheckStatus;
use wgpui::{Field, row, text};

use super::files;
use super::parts::{FormContext, FormView, failure, say, text_area, waiting, warning};
use crate::view::{Element, Look};
use crate::widgets::{Button, spacer, text_field, tick_row};

const MESSAGE_LINES: u8 = 6;
const TEXT_LINES: u8 = 10;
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
            "This merges {} of this task into {name}, on its machine. Nothing is pushed.",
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
    report: Option<&ApiResult<String>>,
    is_draft: bool,
    context: FormContext<'a>,
) -> FormView<'a> {
    let FormContext { dialog, review, task, look, .. } = context;
    let theme = look.theme;
    let branch = branch(review).unwrap_or_else(|| "the task's branch".to_owned());
    if let Some(request) = open_pull_request(review) {
        let mut parts = vec![say(
            format!("This pushes {branch}, which adds its new commits to pull request #{}.", request.number),
            look,
        )];
        parts.extend(cautions(review, look));
        return FormView::new("Push to the pull request", parts, "Push commits", context);
    }
    let title = text_field(
        pull_request_title(review, task),
        "What it does",
        Message::TitleChanged,
        Message::Confirm,
        theme,
    );
    let mut parts = vec![
        say(format!("This pushes {branch}, and publishes the title and the text below."), look),
        text_area("Title", Field { style: theme.control(), ..title }, look),
    ];
    parts.push(match dialog.pull_request_text(review) {
        None => waiting("Writing the report…", look),
        Some(body) => {
            // Enter in a long text must not publish it, so it changes nothing.
            let unchanged = Message::TextChanged(review.drafts().pull_request_text.clone());
            let field = text_field(
                body,
                "What a reviewer should know",
                |text| Message::TextChanged(Some(text)),
                unchanged,
                theme,
            );
            text_area(
                "Text, in Markdown",
                Field { style: theme.code(), max_lines: TEXT_LINES, autofocus: false, ..field },
                look,
            )
        }
    });
    parts.extend(report.and_then(|report| report.as_ref().err()).map(|error| failure(error, look)));
    let reset = review
        .drafts()
        .pull_request_text
        .is_some()
        .then(|| Button::new("Use the report again", Message::TextChanged(None)).view(look));
    let draft = tick_row("As a draft", is_draft, Message::ToggleDraft, look)
        .child(text("As a draft", theme.control()));
    parts.push(row().key("options").child(draft).child(spacer()).children(reset));
    parts.extend(cautions(review, look));
    FormView { width: PUSH_WIDTH, ..FormView::new("Open a pull request", parts, "Push and open", context) }
}

fn branch(review: &TaskReview) -> Option<String> {
    review.standing()?.branch.as_deref().map(exact::one_line)
}

/// What should give the user pause before commits leave the task.
fn cautions(state: &TaskReview, look: Look) -> Vec<Element<'static, Message>> {
    let Some(review) = &state.review else { return Vec::new() };
    let uncommitted = state.standing().map_or(0, |standing| standing.uncommitted_files);
    let cautions = [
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
            Some(CheckStatus::Stale) => Some("Files have changed since its check ran.".to_owned()),
            Some(CheckStatus::Passed | CheckStatus::None) | None => None,
        },
    ];
    cautions.into_iter().flatten().map(|words| warning(&words, look)).collect()
}
