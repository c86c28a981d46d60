//! Which files of a turn to take back.

use autopilot_model::changes::short_prompt;
use autopilot_model::modals::review_dialog::FileChoice;
use autopilot_model::modals::task_dialog::is_in_turn;
use autopilot_model::words;
use autopilot_text::plain::plain;

use super::files;
use super::parts::{FormContext, FormView, say, warning};

pub(super) fn form<'a>(number: u64, choice: &'a FileChoice, context: FormContext<'a>) -> FormView<'a> {
    let FormContext { review, task, look, .. } = context;
    let turns: Vec<_> = review.turns().iter().filter(|turn| turn.number >= number).collect();
    let later = turns.iter().filter(|turn| turn.number > number && turn.files > 0 && !turn.is_undone).count();
    let scope = match later {
        0 => String::new(),
        later => format!(" and the {} after it", words::count(later as u64, "turn")),
    };
    let prompt = review.turn(number).and_then(short_prompt).map(|prompt| format!(" (“{prompt}”)"));
    let words = format!(
        "This takes back turn {number}{}{scope}. The agent is told, and Redo brings it all back.",
        prompt.unwrap_or_default()
    );
    let mut parts = vec![say(words, look)];

    let mut others: Vec<_> =
        turns.iter().flat_map(|turn| &turn.others).map(|name| format!("“{}”", plain(name))).collect();
    others.sort();
    others.dedup();
    if !others.is_empty() {
        let words = format!(
            "{} also worked in this checkout meanwhile, so some of this may not be the task's.",
            others.join(", ")
        );
        parts.push(warning(&words, look));
    } else if review.review.as_ref().is_some_and(|review| review.is_shared) {
        parts.push(warning("Whatever you changed in this checkout during the turn is among these.", look));
    }
    parts.extend(files::parts(choice, "The files are already as they were before it.", look));
    if is_in_turn(task) {
        parts.push(say("The agent is at work, so the undo will wait for the end of its turn.", look));
    }
    let verb = format!("Undo {}", words::count(choice.chosen().count() as u64, "file"));
    FormView::new(
        format!("Undo turn {number}"),
        parts,
        if choice.loaded().is_some() { &verb } else { "Undo" },
        context,
    )
}
