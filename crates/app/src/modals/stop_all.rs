//! The dialog of "stop all".

use autopilot_model::modals::ModalMessage;
use autopilot_model::modals::stop_all::{StopAll, StopOutcome};
use autopilot_model::{Action, words};
use wgpui::{Edges, Id, LazyRow, List, Role, column, list, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, dialog, notice, option};

const QUESTION: &str = "This ends the turn of every agent that Autopilot steers, and takes back their \
    waiting requests. Their conversations stay open. Any that it cannot stop are listed.";
const ROW_HEIGHT: f32 = 56.0;
const ROWS_SHOWN: usize = 6;

pub(super) fn view<'a>(state: &'a StopAll, cx: ViewContext<'a>) -> Element<'a> {
    let look = cx.look;
    let theme = look.theme;
    let status = match state {
        StopAll::Proposed => text(QUESTION, theme.control()),
        StopAll::Stopping => text("Stopping…", theme.control()),
        StopAll::Finished(Ok(outcomes)) => text(summary(outcomes), theme.label()),
        StopAll::Finished(Err(error)) => {
            let message = format!("No agent is known to have stopped. {error}");
            notice(Icon::Warning, &message, theme.control().color(theme.danger))
        }
    };
    let status =
        column().role(Role::Status).padding(Edges { bottom: space::S, ..Edges::all(space::L) }).child(status);

    let mut outcomes: Vec<_> =
        if let StopAll::Finished(Ok(all)) = state { all.iter().collect() } else { Vec::new() };
    outcomes.sort_by_key(|outcome| outcome.obstacle.is_none());
    let height = outcomes.len().min(ROWS_SHOWN) as f32 * ROW_HEIGHT;
    let rows = List::from_fn(outcomes.len(), move |index| {
        let room_title = cx.model.stores.rooms.title(&outcomes[index].room).unwrap_or_default();
        LazyRow::new((outcomes[index], room_title, look), outcome_row)
    });
    let agents = column().height(height).shrink().child(list(Id::new("stopped"), rows.take_keys()));

    let buttons = row().justify_end().gap(space::S).min_height(size::CONTROL).padding(Edges::all(space::M));
    let buttons = if *state == StopAll::Proposed {
        buttons.child(Button::new("Cancel", ModalMessage::Close).view(look)).child(
            Button::new("Stop them all", ModalMessage::ConfirmStopAll).filled().view(look).deliberate(),
        )
    } else {
        buttons.child(Button::new("Done", ModalMessage::Close).outlined().view(look))
    };
    dialog("Stop all", ModalMessage::Close, [status, agents, buttons], cx.viewport(), look)
}

fn summary(outcomes: &[StopOutcome]) -> String {
    let unstopped = outcomes.iter().filter(|outcome| outcome.obstacle.is_some()).count();
    let stopped = words::count((outcomes.len() - unstopped) as u64, "agent");
    match unstopped {
        _ if outcomes.is_empty() => "No agent was at work.".to_owned(),
        0 => format!("Stopped {stopped}."),
        _ => format!("Stopped {stopped}. Could not stop {unstopped}."),
    }
}

fn outcome_row((outcome, room_title, look): (&StopOutcome, &str, Look)) -> Element<'static> {
    let (symbol, detail) = match &outcome.obstacle {
        Some(obstacle) => ((Icon::Warning, look.theme.danger), obstacle.as_str()),
        None => ((Icon::Check, look.theme.success), "Told to stop."),
    };
    let title = format!("{} in {room_title}", outcome.agent);
    let open = Action::OpenRoom(outcome.room.clone()).into();
    column().padding(Edges::xy(space::S, 0.0)).child(option(symbol, &title, Some(detail), open, look))
}
