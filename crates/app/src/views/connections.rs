//! The dialog that adds, renames and removes connections.

use autopilot_model::Message;
use autopilot_model::room::{BackendMessage, Backends, Form, RoomMessage};
use autopilot_protocol::backend::{Backend, url_backend_id};
use autopilot_protocol::client::Connection;
use wgpui::{Edges, Field, Id, Role, Size, column, row, text};

use super::status_bar::connection;
use crate::icon::Icon;
use crate::theme::space;
use crate::widgets::{Button, Element, Look, compact_field, dialog, notice, text_field};

pub(crate) fn message(message: BackendMessage) -> Message {
    RoomMessage::Backend(message).into()
}

pub(super) fn view(backends: &Backends, form: &Form, viewport: Size, look: Look) -> Element<'static> {
    let theme = look.theme;
    let entry = |label: &'static str, description: Field<Message>| {
        let frame = compact_field(Id::new(("connection", label)), label, description, look);
        row()
            .child(text(label, theme.control().color(theme.muted)).width(2.0 * space::XXL).decorative())
            .child(frame.grow())
    };
    let field = |value: &str, placeholder, on_change: fn(String) -> Message| {
        text_field(value, placeholder, on_change, message(BackendMessage::Add), theme)
    };
    let key =
        field(&form.backend.key, "API key, token or cookie value", |key| message(BackendMessage::Key(key)));
    let advice = "A Rooms worker, a Supervisor, an Autopilot worker or another hub. Enter an address again to rename it or renew its key.";
    let connect =
        Button::new(if form.is_connecting { "Connecting…" } else { "Connect" }, message(BackendMessage::Add))
            .filled();
    let adding = column()
        .key("form")
        .padding(Edges::all(space::L))
        .gap(space::S)
        .child(text(advice, theme.control().color(theme.muted)))
        .child(entry(
            "Address",
            field(&form.backend.url, "https://worker.example.com", |url| message(BackendMessage::Url(url))),
        ))
        .child(entry("Key", Field { is_secret: true, ..key }))
        .child(entry(
            "Name",
            field(&form.backend.name, "Optional", |name| message(BackendMessage::Name(name))),
        ))
        .children(
            form.error.as_ref().map(|error| {
                notice(Icon::Warning, error, theme.control().color(theme.danger)).role(Role::Alert)
            }),
        )
        .child(row().key("submit").justify_end().child(connect.view(look)));
    let known = backends.iter().map(|backend| known(backend, &backends.health(&backend.id).connection, look));
    dialog(
        "Connections",
        message(BackendMessage::Show(false)),
        [adding].into_iter().chain(known),
        viewport,
        look,
    )
}

fn known(backend: &Backend, state: &Connection, look: Look) -> Element<'static> {
    let theme = look.theme;
    let kind = backend.kind.map_or("not reached yet", |kind| kind.describe());
    let about = column()
        .grow()
        .child(row().gap(space::S).child(text(&backend.name, theme.label()).ellipsis()).child(connection(
            state,
            "Connected",
            theme,
        )))
        .child(text(format!("{kind} at {}", backend.host), theme.metadata()).ellipsis());
    // What `--url` named lasts as long as the process.
    let remove = (backend.id != url_backend_id(&backend.host)).then(|| {
        Button::new("Remove", message(BackendMessage::Remove(backend.id.clone())))
            .view(look)
            .label(format!("Remove {}", backend.name))
    });
    let trouble = match state {
        Connection::Reconnecting(cause) | Connection::Closed(cause) => {
            Some(text(cause, theme.metadata().color(theme.muted)))
        }
        Connection::Connecting | Connection::Live => None,
    };
    column()
        .key(&backend.id)
        .gap(space::XS)
        .padding(Edges { right: space::S, ..Edges::xy(space::L, space::S) })
        .border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(row().child(about).children(remove))
        .children(trouble)
}
