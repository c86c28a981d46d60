//! What stands above the files: the evidence, what the range is, and all that the user must know to read it rightly.

use autopilot_model::call::exact;
use autopilot_model::changes::short_prompt;
use autopilot_model::stores::reviews::{ReviewMessage, Sheet, TaskReview};
use autopilot_protocol::review::{Access, Range, TurnChanges};
use autopilot_protocol::task::Task;
use autopilot_text::plain::plain;
use wgpui::{Edges, Role, column, text};

use super::evidence::{self, Fact, some_of};
use crate::icon::Icon;
use crate::theme::{Theme, size, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::empty_state;

#[derive(Hash)]
pub(super) struct Summary {
    facts: Vec<Fact>,
    body: Body,
    look: Look,
}

/// What follows the facts.
#[derive(Hash)]
enum Body {
    Files,
    Loading,
    /// A title, and what to do next.
    Empty(&'static str, &'static str),
}

impl Summary {
    pub(super) fn new(review: &TaskReview, cx: ViewContext<'_>) -> Self {
        let theme = cx.look.theme;
        let task = cx.model.stores.tasks.get(&review.task);
        let mut facts = problems(review, task, theme);
        facts.extend(task.into_iter().flat_map(|task| evidence::facts(review, task, theme)));
        facts.extend(about_range(review, cx));
        facts.extend(left_out(review, theme));
        Self { facts, body: body(review), look: cx.look }
    }

    pub(super) fn view(self) -> Element<'static, ReviewMessage> {
        let look = self.look;
        let theme = look.theme;
        let body = match self.body {
            Body::Files => None,
            Body::Loading => {
                Some(text("Reading the changes…", theme.control().color(theme.faint)).role(Role::Status))
            }
            Body::Empty(title, advice) => {
                Some(empty_state(title, advice, theme).max_width(size::EMPTY_STATE))
            }
        };
        let facts = (!self.facts.is_empty()).then(|| {
            let lines = self.facts.into_iter().map(|fact| fact.view(look));
            column()
                .gap(space::XS)
                .padding(Edges { left: space::L, right: space::M, ..Edges::all(space::S) })
                .children(lines)
        });
        column()
            .children(facts)
            .children(body.map(|body| column().padding(Edges::xy(space::L, space::XL)).child(body)))
    }
}

fn body(review: &TaskReview) -> Body {
    let Some(document) = &review.document else {
        return if review.is_loading() {
            Body::Loading
        } else {
            Body::Empty("The changes are unknown", "They show here once the task's checkout can be read.")
        };
    };
    match review.range() {
        _ if !document.files().is_empty() => Body::Files,
        Range::Turn(_) => {
            Body::Empty("No file changed in this turn", "Choose All for what the whole task changed.")
        }
        Range::SinceReview => {
            Body::Empty("Nothing new since your review", "Choose All for what the whole task changed.")
        }
        Range::Task(_) => {
            Body::Empty("Both tasks have the same files", "Choose All for what this one changed.")
        }
        Range::All | Range::Uncommitted | Range::Undo(_) => Body::Empty(
            "No changes yet",
            "Whatever changes in the task's checkout shows here, however it is changed.",
        ),
    }
}

fn problems(state: &TaskReview, task: Option<&Task>, theme: &Theme) -> Vec<Fact> {
    let review = state.review.as_ref();
    let cause =
        state.failure().map(|error| &error.message).or(review.and_then(|review| review.problem.as_ref()));
    if let Some(cause) = cause {
        let age = if state.document.is_some() { " What shows is how it was last seen." } else { "" };
        let fact = Fact::new(Icon::Warning, theme.danger, format!("{}{age}", plain(cause)));
        return vec![fact.action("Try again", ReviewMessage::Retry)];
    }
    let is_expected = review.is_none() || task.is_some_and(Task::is_archived);
    let obstacle =
        state.obstacle_to(Access::Edit).or(state.obstacle_to(Access::Run)).filter(|_| !is_expected);
    Vec::from_iter(obstacle.map(|words| Fact::new(Icon::Lock, theme.faint, words)))
}

fn about_range(state: &TaskReview, cx: ViewContext<'_>) -> Vec<Fact> {
    let theme = cx.look.theme;
    let info = |words: String| Fact::new(Icon::Info, theme.faint, words);
    let Some(review) = &state.review else { return Vec::new() };
    let mut facts = match state.range() {
        Range::Turn(number) => state
            .turn(*number)
            .map(|turn| about_turn(turn, state, review.is_shared, theme))
            .unwrap_or_default(),
        Range::Task(other) => {
            let other = cx.model.stores.tasks.get(&state.task.backend.task(other));
            let name = other.map_or("another task".to_owned(), |task| {
                format!("“{}” ({})", plain(task.name()), task.agent)
            });
            vec![info(format!("From the files of {name} to this task's"))]
        }
        Range::SinceReview if review.reviewed.is_none() => {
            let fact = info("You have not finished a review yet, so this is everything".to_owned());
            vec![fact.action("Finish my review", ReviewMessage::FinishReview)]
        }
        _ if review.is_shared => vec![info(
            "You and other agents share this checkout, so not all of this may be the task's".to_owned(),
        )],
        _ => Vec::new(),
    };
    let remark = state.document.as_ref().and_then(|document| document.remark.as_deref());
    let caveat = if let Range::Turn(number) = state.range() {
        state.turn(*number).and_then(|turn| turn.coverage.caveat())
    } else {
        None
    };
    // The hub may repeat a turn's caveat in its remark.
    let caveat = caveat.filter(|caveat| !remark.is_some_and(|remark| remark.contains(caveat)));
    facts.extend(
        caveat.into_iter().chain(remark).map(|words| Fact::new(Icon::Warning, theme.warning, plain(words))),
    );
    facts
}

fn about_turn(turn: &TurnChanges, state: &TaskReview, is_shared: bool, theme: &Theme) -> Vec<Fact> {
    let number = turn.number;
    let standing = match (turn.is_undone, turn.last_seq) {
        (true, _) => ", undone",
        (false, None) => ", so far",
        (false, Some(_)) => "",
    };
    let prompt = short_prompt(turn).map(|prompt| format!(": {prompt}")).unwrap_or_default();
    let title = Fact::new(Icon::Nested, theme.faint, format!("Turn {number}{standing}{prompt}"))
        .action("Go to turn", ReviewMessage::GoToTurn(number))
        .action_if(
            turn.can_be_undone() && state.allows(Access::Edit),
            "Undo…",
            ReviewMessage::Open(Sheet::Undo(number)),
        );
    let company = match (turn.others.as_slice(), is_shared) {
        ([], false) => None,
        ([], true) => Some("Made during this turn, in a checkout that you may have changed too".to_owned()),
        (others, _) => {
            let names = some_of(others.iter().map(|name| format!("“{}”", plain(name))));
            Some(format!("Made during this turn, while {names} also worked in this checkout"))
        }
    };
    [title].into_iter().chain(company.map(|words| Fact::new(Icon::People, theme.warning, words))).collect()
}

fn left_out(review: &TaskReview, theme: &Theme) -> Option<Fact> {
    let files = &review.standing().filter(|standing| !standing.left_out.is_empty())?.left_out;
    let names = some_of(
        files.iter().map(|file| format!("{} ({})", exact::one_line(&file.path), file.reason.describe())),
    );
    Some(Fact::new(Icon::Info, theme.faint, format!("Left out, so neither shown nor undone: {names}")))
}
