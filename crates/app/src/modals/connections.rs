//! The dialog that adds, renames and removes connections.

use autopilot_model::modals::ModalMessage;
use autopilot_model::modals::connections::{ConnectionsDialog, Message};
use autopilot_protocol::backend::{Backend, url_backend_id};
use autopilot_protocol::client::Connection;
use autopilot_protocol::ids::BackendId;
use wgpui::{Edges, Field, Id, column, row, text};

use super::room_dialog::unsent_warning;
use crate::theme::space;
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, compact_field, error_notice, scrolling_dialog, status, text_field};

const LABEL_WIDTH: f32 = 2.0 * space::XXL;
const ADVICE: &str = "A Rooms worker, a Supervisor, an Autopilot worker or another hub. Enter an address \
    again to rename it or renew its key.";
const REMOVAL: &str = "Its key is forgotten, and its rooms leave the list. Nothing is deleted there.";

pub(super) fn view(state: &ConnectionsDialog, cx: ViewContext<'_>) -> Element<'static> {
    let backends = &cx.model.stores.backends;
    let known = backends.remotes().map(|(id, backend)| {
        let is_questioned = state.questioned.as_ref() == Some(id);
        backend_row(id, backend, backends.connection(id), is_questioned, cx.look)
            .children(is_questioned.then(|| question(id, cx)))
    });
    let content = [form(state, cx.look)].into_iter().chain(known);
    let content = content.map(|part| part.map(|message| ModalMessage::Connections(message).into()));
    scrolling_dialog("Connections", ModalMessage::Close, content, cx.viewport(), cx.look)
}

fn form(state: &ConnectionsDialog, look: Look) -> Element<'static, Message> {
    let theme = look.theme;
    let field = |value, placeholder, on_change: fn(String) -> Message| {
        text_field(value, placeholder, on_change, Message::Connect, theme)
    };
    let labelled = |label: &'static str, field: Field<Message>| {
        row()
            .child(text(label, theme.control().color(theme.muted)).width(LABEL_WIDTH).decorative())
            .child(compact_field(Id::new(("connection", label)), label, field, look).grow())
    };
    let key = field(&state.form.key, "API key, token or cookie value", Message::KeyChanged);
    let connect = Button::new(if state.is_connecting { "Connecting…" } else { "Connect" }, Message::Connect);
    column()
        .key("form")
        .padding(Edges::all(space::L))
        .gap(space::S)
        .child(text(ADVICE, theme.control().color(theme.muted)))
        .child(labelled("Address", field(&state.form.url, "https://worker.example.com", Message::UrlChanged)))
        .child(labelled("Key", Field { is_secret: true, ..key }))
        .child(labelled("Name", field(&state.form.name, "Optional", Message::NameChanged)))
        .children(state.error.as_ref().map(|error| error_notice(&error.message, theme.control(), theme)))
        .child(row().key("submit").justify_end().child(connect.filled().view(look)))
}

fn question(id: &BackendId, cx: ViewContext<'_>) -> Element<'static, Message> {
    let look = cx.look;
    let remove = Button::new("Remove the connection", Message::Remove(id.clone())).dangerous().view(look);
    let keep = Button::new("Keep it", Message::ProposeRemoval(None)).view(look);
    column()
        .key("question")
        .gap(space::S)
        .child(text(REMOVAL, look.theme.control()))
        .children(unsent_warning(cx.model.stores.count_unsent(|room| room.backend == *id), look))
        .child(row().justify_end().gap(space::S).child(keep).child(remove.deliberate()))
}

fn backend_row(
    id: &BackendId,
    backend: &Backend,
    connection: &Connection,
    is_questioned: bool,
    look: Look,
) -> Element<'static, Message> {
    let theme = look.theme;
    let kind = backend.kind.map_or("not reached yet", |kind| kind.describe());
    let name = text(&backend.name, theme.label()).ellipsis();
    let about = column()
        .grow()
        .child(row().gap(space::S).child(name).child(status::connection(connection, "Connected", theme)))
        .child(text(format!("{kind} at {}", backend.host), theme.metadata()).ellipsis());
    // What `--url` named lasts as long as the process.
    let remove = (backend.id != url_backend_id(&backend.host) && !is_questioned).then(|| {
        Button::new("Remove", Message::ProposeRemoval(Some(id.clone())))
            .view(look)
            .label(format!("Remove {}", backend.name))
    });
    let error = match connection {
        Connection::Reconnecting(error) | Connection::Closed(error) => Some(&error.message),
        Connection::Connecting | Connection::Live => None,
    };
    column()
        .key(id)
        .gap(space::XS)
        .padding(Edges { right: space::S, ..Edges::xy(space::L, space::S) })
        .border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(row().child(about).children(remove))
        .children(error.map(|error| text(error, theme.metadata().color(theme.muted))))
}
