//! The question before the hub ends.

use autopilot_model::modals::ModalMessage;
use autopilot_model::modals::quit::{Occasion, QuitDialog, agents_at_stake};
use autopilot_model::words;
use autopilot_protocol::hub_process::HubOrder;
use wgpui::{Edges, Role, column, row, text};

use crate::theme::space;
use crate::view::{Element, ViewContext};
use crate::widgets::{Button, error_notice, scrolling_dialog};

const KEEPING: &str = "The hub can keep running in the background. Open Autopilot again to see its agents, \
    and to answer any that ask. To end it later, run:";
const STOPPING: &str = "Stopping the hub ends the agents that it runs. Their conversations can be resumed. \
    Agents in terminals go on.";
const STOP_COMMAND: &str = "autopilot hub stop";

pub(super) fn view<'a>(state: &'a QuitDialog, cx: ViewContext<'a>) -> Element<'a> {
    let look = cx.look;
    let theme = look.theme;
    let at_stake = agents_at_stake(&cx.model.stores);
    let headline = match at_stake {
        0 => "No agent of this hub is at work.".to_owned(),
        1 => "1 agent is still at work.".to_owned(),
        count => format!("{} are still at work.", words::count(count as u64, "agent")),
    };
    let words = column()
        .gap(space::S)
        .padding(Edges { bottom: space::S, ..Edges::all(space::L) })
        .child(text(headline, theme.label()).role(Role::Status));
    let explain = |sentence| text(sentence, theme.control().color(theme.muted));
    let buttons = row()
        .wrap()
        .justify_end()
        .gap(space::S)
        .padding(Edges::all(space::M))
        .child(Button::new("Cancel", ModalMessage::Close).view(look));
    let stop_label = if at_stake == 0 { "Stop and quit" } else { "Stop them and quit" };
    let stop = Button::new(stop_label, ModalMessage::Quit(HubOrder::Stop));
    let (title, words, buttons) = match state.occasion {
        Occasion::Closing => (
            "Close Autopilot",
            words.child(explain(KEEPING)).child(text(STOP_COMMAND, theme.code())),
            buttons
                .child(stop.outlined().view(look).deliberate())
                .child(Button::new("Keep running", ModalMessage::Quit(HubOrder::Keep)).filled().view(look)),
        ),
        Occasion::StoppingHub => (
            "Stop the hub",
            words.child(explain(STOPPING)),
            buttons.child(stop.filled().view(look).deliberate()),
        ),
    };
    let error = state.error.as_ref().map(|error| error_notice(&error.message, theme.control(), theme));
    scrolling_dialog(title, ModalMessage::Close, [words.children(error), buttons], cx.viewport(), look)
}
