//! The dialog that renames a room, or says what deleting it would remove.

use autopilot_model::modals::ModalMessage;
use autopilot_model::modals::room_dialog::{Message, Purpose, RoomDialog};
use autopilot_model::stores::Stores;
use autopilot_model::words;
use autopilot_protocol::ids::RoomId;
use autopilot_text::plain::plain;
use wgpui::{Edges, Id, Role, column, row, text};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, compact_field, error_notice, notice, scrolling_dialog, text_field};

const CONSEQUENCE: &str =
    "All its messages, events and tasks are removed for good, for everyone who uses it.";

pub(super) fn view(state: &RoomDialog, cx: ViewContext<'_>) -> Element<'static> {
    let look = cx.look;
    let theme = look.theme;
    let confirm = |verb| Button::new(verb, ModalMessage::Room(Message::Confirm));
    let (title, content, action, progress) = match &state.purpose {
        Purpose::Rename(name) => {
            let field = text_field(name, "Name", Message::NameChanged, Message::Confirm, theme);
            let field = compact_field(Id::new("new room name"), "Name", field, look);
            let field = field.map(|message| ModalMessage::Room(message).into());
            ("Rename the room", vec![field], confirm("Rename").filled().view(look), "Renaming…")
        }
        Purpose::Delete => {
            let button = confirm("Delete").dangerous().view(look).deliberate();
            ("Delete the room", consequences(&state.room, &cx.model.stores, look), button, "Deleting…")
        }
    };
    let action = if state.is_confirmed {
        text(progress, theme.control().color(theme.muted)).role(Role::Status)
    } else {
        action
    };
    let close =
        Button::new(if state.is_confirmed { "Close" } else { "Cancel" }, ModalMessage::Close).view(look);
    let body = column()
        .gap(space::M)
        .padding(Edges::all(space::L))
        .children(content)
        .children(state.error.as_ref().map(|error| error_notice(&error.message, theme.control(), theme)))
        .child(row().key("buttons").justify_end().gap(space::S).child(close.key("close")).child(action));
    scrolling_dialog(title, ModalMessage::Close, [body], cx.viewport(), look)
}

fn consequences(room: &RoomId, stores: &Stores, look: Look) -> Vec<Element<'static>> {
    let theme = look.theme;
    let name = stores.rooms.label(room, &stores.backends).unwrap_or_default();
    let mut parts =
        vec![text(plain(&name), theme.label()), text(CONSEQUENCE, theme.control().color(theme.muted))];
    parts.extend(unsent_warning(stores.count_unsent(|id| id == room), look));
    parts
}

pub(super) fn unsent_warning<M>(count: usize, look: Look) -> Option<Element<'static, M>> {
    let words =
        format!("You have {} there, which would be lost.", words::count(count as u64, "unsent message"));
    (count > 0).then(|| notice(Icon::Warning, &words, look.theme.control().color(look.theme.warning)))
}
