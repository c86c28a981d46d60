//! The dialog of "stop all".

use autopilot_model::modals::ModalMessage;
use autopilot_model::modals::stop_all::{StopAll, StopOutcome, StopState};
use autopilot_model::{Action, words};
use wgpui::{Edges, Id, LazyRow, List, Role, column, list, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, notice, option, scrolling_dialog};

const QUESTION: &str = "This ends the turn of every agent that Autopilot steers, and takes back their \
    waiting requests. Their conversations stay open. Any that it cannot stop are listed.";
const ROW_HEIGHT: f32 = 56.0;
const NARROW_ROW_HEIGHT: f32 = 72.0;
const ROWS_SHOWN: usize = 6;

pub(super) fn view<'a>(state: &'a StopAll, cx: ViewContext<'a>) -> Element<'a> {
    let look = cx.look;
    let theme = look.theme;
    let mut outcomes: Vec<_> =
        if let StopAll::Finished(Ok(all)) = state { all.iter().collect() } else { Vec::new() };
    // A row keeps its place when its agent confirms.
    outcomes.sort_by_key(|outcome| outcome.obstacle.is_none());
    let states: Vec<_> = outcomes.iter().map(|outcome| outcome.state(&cx.model.stores)).collect();
    let status = match state {
        StopAll::Proposed => text(QUESTION, theme.control()),
        StopAll::Stopping => text("Stopping…", theme.control()),
        StopAll::Finished(Ok(_)) => text(summary(&states), theme.label()),
        StopAll::Finished(Err(error)) => {
            let message = format!("No agent is known to have stopped. {error}");
            notice(Icon::Warning, &message, theme.control().color(theme.danger))
        }
    };
    let status =
        column().role(Role::Status).padding(Edges { bottom: space::S, ..Edges::all(space::L) }).child(status);

    let height =
        outcomes.len().min(ROWS_SHOWN) as f32 * if look.is_narrow { NARROW_ROW_HEIGHT } else { ROW_HEIGHT };
    let rows = List::from_fn(outcomes.len(), move |index| {
        let room_title = cx.model.stores.rooms.title(&outcomes[index].room).unwrap_or_default();
        LazyRow::new((outcomes[index], states[index], room_title, look), outcome_row)
    });
    let agents = column().height(height).child(list(Id::new("stopped"), rows.take_keys()));

    let buttons = row().justify_end().gap(space::S).min_height(size::CONTROL).padding(Edges::all(space::M));
    let buttons = if *state == StopAll::Proposed {
        buttons.child(Button::new("Cancel", ModalMessage::Close).view(look)).child(
            Button::new("Stop them all", ModalMessage::ConfirmStopAll).filled().view(look).deliberate(),
        )
    } else {
        buttons.child(Button::new("Done", ModalMessage::Close).outlined().view(look))
    };
    scrolling_dialog("Stop all", ModalMessage::Close, [status, agents, buttons], cx.viewport(), look)
}

fn summary(states: &[StopState]) -> String {
    if states.is_empty() {
        return "No agent was known to be at work.".to_owned();
    }
    let sentence = |state| {
        let count = states.iter().filter(|other| **other == state).count();
        let agents = words::count(count as u64, "agent");
        (count > 0).then(|| match state {
            StopState::Stopped => format!("Stopped {agents}."),
            StopState::Unconfirmed => format!("Waiting for {agents} to stop."),
            StopState::Obstructed => format!("Could not stop {agents}."),
        })
    };
    let sentences = [StopState::Stopped, StopState::Unconfirmed, StopState::Obstructed].map(sentence);
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn outcome_row(
    (outcome, state, room_title, look): (&StopOutcome, StopState, &str, Look),
) -> Element<'static> {
    let theme = look.theme;
    let (symbol, detail) = match state {
        StopState::Obstructed => ((Icon::Warning, theme.danger), outcome.obstacle.as_deref()),
        StopState::Unconfirmed => {
            ((Icon::Hourglass, theme.muted), Some("Told to stop. It has not confirmed."))
        }
        StopState::Stopped => ((Icon::Check, theme.success), Some("Its turn has ended.")),
    };
    let title = format!("{} in {room_title}", outcome.agent);
    let open = Action::OpenRoom(outcome.room.clone()).into();
    column().padding(Edges::xy(space::S, 0.0)).child(option(symbol, &title, detail, open, look))
}
