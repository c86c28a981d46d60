//! Running a check, and its output.

use autopilot_model::call::exact;
use autopilot_model::code::Code;
use autopilot_model::modals::review_dialog::{CheckLog, Message};
use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::browse::Step;
use autopilot_protocol::review::{
    Access, CheckOffer, CheckOutcome, CheckRun, CheckStatus, Feedback, ReviewEdit,
};
use wgpui::{
    Edges, Field, Id, ItemKey, LazyRow, List, ListSelection, ListSource, Mark, column, list, row, text,
};

use super::parts::{FormContext, FormView, confirm, failure, say, text_area, waiting, well};
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look};
use crate::views::changes::check_line;
use crate::widgets::{Button, code, text_field};

const OUTPUT_HEIGHT: f32 = 280.0;

pub(super) fn form<'a>(
    offer: Option<&ApiResult<Option<CheckOffer>>>,
    suggestion: Option<&Step>,
    log: Option<&'a CheckLog>,
    context: FormContext<'a>,
) -> FormView<'a> {
    let FormContext { review, look, .. } = context;
    let run = review.review.as_ref().and_then(|review| review.check.as_ref());
    let edit = |label, edit| Button::new(label, Message::Edit(Box::new(edit))).outlined();
    let mut parts = Vec::new();
    let mut buttons = Vec::new();
    if let Some((run, log)) = run.zip(log) {
        parts.push(output(run, log, look));
        parts.extend(log.failure.as_ref().map(|error| failure(error, look)));
        if run.status() == CheckStatus::Failed {
            buttons.push(edit("Send to the agent", ReviewEdit::Send(Feedback::Check)).view(look));
        }
    }
    if run.is_some_and(|run| run.outcome.is_none()) {
        buttons.push(edit("Stop", ReviewEdit::StopCheck).icon(Icon::Stop).view(look));
    } else if review.allows(Access::Run) {
        parts.extend(choice(offer, context));
        let is_new = |step: &&Step| step.command != review.drafts().check_command.trim();
        parts.extend(suggestion.filter(is_new).map(|step| suggested(step, look)));
        buttons.push(confirm("Run", context));
    }
    FormView { title: "Check".to_owned(), width: size::PROSE, parts, buttons, way_out: "Done" }
}

/// What there is to run.
fn choice(
    offer: Option<&ApiResult<Option<CheckOffer>>>,
    context: FormContext<'_>,
) -> Vec<Element<'static, Message>> {
    let look = context.look;
    let theme = look.theme;
    let accepted = offer.and_then(|offer| offer.as_ref().ok()?.as_ref()).filter(|offer| offer.is_accepted);
    let placeholder =
        accepted.map_or_else(|| "Such as npm test".to_owned(), |offer| exact::one_line(&offer.command));
    let field = text_field(
        &context.review.drafts().check_command,
        &placeholder,
        Message::CommandChanged,
        Message::Confirm,
        theme,
    );
    // A phone's keyboard would cover the output.
    let autofocus = !look.is_narrow;
    let about = match offer {
        None => waiting("Looking for the repository's check…", look),
        Some(Err(error)) => failure(error, look),
        Some(Ok(None)) => {
            say("It runs in the task's checkout. A check in .autopilot.toml would be the default.", look)
        }
        Some(Ok(Some(offer))) if offer.is_accepted => say("Leave it empty for the repository's check.", look),
        Some(Ok(Some(offer))) => acceptance(offer, look),
    };
    vec![
        text_area("Command to run", Field { style: theme.code(), autofocus, ..field }, look),
        about.key("offer"),
    ]
}

/// It only fills the field, since it is read from files that nobody has accepted.
fn suggested(step: &Step, look: Look) -> Element<'static, Message> {
    let theme = look.theme;
    let words = column()
        .grow()
        .child(text(format!("Suggested by {}", exact::one_line(&step.source)), theme.metadata()))
        .child(code::exact(&exact::show(&step.command), theme.code(), theme));
    let take = Button::new("Use it", Message::CommandChanged(step.command.clone())).outlined();
    row().key("suggestion").gap(space::S).child(words).child(take.view(look))
}

/// An agent or a stranger may have written the file, so all of it shows, with nothing invisible.
fn acceptance(offer: &CheckOffer, look: Look) -> Element<'static, Message> {
    let theme = look.theme;
    let words =
        "Or run the repository's check. You have not accepted this .autopilot.toml, so read it first:";
    let file = code::exact(&exact::show(offer.file_text.trim_end_matches('\n')), theme.code(), theme);
    let accept = Button::new("Accept this text and run its check", Message::RunRepositoryCheck).outlined();
    column()
        .gap(space::S)
        .child(say(words, look))
        .child(well(look).padding(Edges::all(space::S)).child(file))
        // A new text is a new button, which ignores a click that was meant for the old one.
        .child(row().child(accept.view(look).key(&offer.file_text).deliberate()))
}

fn output<'a>(run: &CheckRun, log: &'a CheckLog, look: Look) -> Element<'a, Message> {
    let theme = look.theme;
    let place = |mark: Mark| (usize::try_from(mark.item).unwrap_or(usize::MAX), mark.byte);
    let copy = move |selection: ListSelection| {
        Message::CopyOutput(place(selection.marks.start)..place(selection.marks.end))
    };
    let rows = List::from_source(Output { log, look }).follow_end(column()).take_keys().on_copy(copy);
    let content = match (log.rows.is_empty(), log.is_complete) {
        (false, _) => list(Id::new(("check output", run.started_at, run.number)), rows),
        (true, is_complete) => {
            let words = if is_complete { "It printed nothing." } else { "No output yet." };
            column().padding(Edges::xy(space::S, 0.0)).child(text(words, theme.metadata()))
        }
    };
    let ending = match run.outcome {
        Some(CheckOutcome::Failed { exit_code: Some(code) }) => Some(format!("exit code {code}")),
        Some(CheckOutcome::Failed { exit_code: None }) => Some("ended by a signal".to_owned()),
        _ => None,
    };
    let copy_all = Button::new("Copy the output", Message::CopyOutput((0, 0)..(usize::MAX, usize::MAX)))
        .icon_only(Icon::Copy);
    let status = row()
        .gap(space::S)
        .child(check_line(run, false, theme).statement(look).grow())
        .children(ending.map(|words| text(words, theme.metadata())))
        .child(copy_all.view(look));
    column()
        .key("output")
        .gap(space::XS)
        .child(status)
        .child(well(look).height(OUTPUT_HEIGHT).padding(Edges::xy(0.0, space::S)).child(content))
        .children(
            (log.dropped > 0)
                .then(|| text("The output is long, so only its end is kept here.", theme.metadata())),
        )
}

struct Output<'a> {
    log: &'a CheckLog,
    look: Look,
}

impl ListSource<Message> for Output<'_> {
    fn item_count(&self) -> usize {
        self.log.rows.len()
    }

    fn key(&self, index: usize) -> ItemKey {
        (self.log.dropped + index) as ItemKey
    }

    fn row(&self, index: usize, _: usize) -> LazyRow<'_, Message> {
        LazyRow::new((&self.log.rows[index], self.look), |(lines, look): (&Code, Look)| {
            column().padding(Edges::xy(space::S, 0.0)).child(code::colored(
                lines,
                look.theme.code(),
                look.theme,
            ))
        })
    }
}
