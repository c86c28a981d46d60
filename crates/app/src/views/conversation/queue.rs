//! The messages that an agent has yet to take, above its composer.

use autopilot_model::stores::rooms::ConversationMessage;
use autopilot_protocol::ids::Seq;
use autopilot_protocol::queue::{QueueAction, QueueState, QueuedMessage};
use autopilot_protocol::session::Session;
use wgpui::{Edges, Role, column, row, text};

use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::view::{Element, Look};
use crate::widgets::{Button, queue_state_label};

/// More would crowd out the thread. The rest come up as these go.
const SHOWN: usize = 3;

pub(super) fn view(
    session: &Session,
    is_working: bool,
    look: Look,
) -> Option<Element<'static, ConversationMessage>> {
    if session.queue.is_empty() {
        return None;
    }
    let theme = look.theme;
    let interrupts =
        is_working && session.abilities.is_some_and(|abilities| !abilities.takes_messages_mid_turn);
    let send_label =
        session.takes_messages().then_some(if interrupts { "Stop and send" } else { "Send now" });
    // A message that was just written must be seen to have arrived, so the latest are the ones that show.
    let hidden = session.queue.len().saturating_sub(SHOWN);
    let earlier = (hidden > 0).then(|| {
        let count = text(format!("{hidden} earlier in the queue"), theme.metadata());
        row().key("earlier").height(size::ROW).child(count)
    });
    let lines = session.queue[hidden..].iter().map(|message| line(message, send_label, look));
    let list = column()
        .key("queue")
        .role(Role::Group)
        .label("Queued messages")
        .padding(Edges { left: space::M, ..Edges::all(space::XS) })
        .background(theme.hover)
        .radius(radius::CONTROL);
    Some(list.children(earlier).children(lines))
}

fn line(
    message: &QueuedMessage,
    send_label: Option<&str>,
    look: Look,
) -> Element<'static, ConversationMessage> {
    let theme = look.theme;
    let QueuedMessage { seq, state, preview, remark } = message;
    let button =
        |label: &str, action| Button::new(label, ConversationMessage::ChangeQueue(Seq(*seq), action));
    let mut buttons = Vec::new();
    if *state == QueueState::Waiting || state.awaits_user() {
        buttons.extend(send_label.map(|label| button(label, QueueAction::SendNow)));
    }
    if *state != QueueState::Sent {
        buttons.push(button("Edit", QueueAction::Edit).icon_only(Icon::Pencil));
        buttons.push(button("Withdraw", QueueAction::Withdraw).icon_only(Icon::Cross));
    }
    let label = queue_state_label(*state);
    let status = remark.as_ref().map_or_else(|| label.to_owned(), |remark| format!("{label}. {remark}"));
    let color = if state.awaits_user() { theme.warning } else { theme.muted };
    let words = column()
        .grow()
        .padding(Edges::xy(0.0, space::XS))
        .child(text(preview, theme.control()).ellipsis())
        .child(text(status, theme.metadata().color(color)).role(Role::Status));
    row().key(seq).gap(space::XS).child(words).children(buttons.into_iter().map(|button| button.view(look)))
}
