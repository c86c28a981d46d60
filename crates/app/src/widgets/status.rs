//! How an agent or a socket is doing, at a glance.

use autopilot_protocol::client::Connection;
use autopilot_protocol::room_state::Status;
use wgpui::{Edges, Role, row, text};

use super::label::icon;
use crate::icon::Icon;
use crate::theme::{Theme, space};
use crate::view::Element;

/// Each status has its own shape as well as its colour.
pub(crate) fn mark<M>(status: Status, theme: &Theme) -> Element<'static, M> {
    let color = theme.status_color(status);
    let dot = row().square(space::S).radius(space::XS).border(Edges::all(2.0), color);
    match status {
        Status::Working => dot.background(color),
        Status::Waiting => icon(Icon::Shield, color),
        Status::Idle => dot,
        Status::Stuck => dot.background(color).radius(1.0),
        Status::Offline => dot.height(2.0),
    }
}

/// A socket's state in a word. While all is well it is `live_word`, and grey.
pub(crate) fn connection<M>(connection: &Connection, live_word: &str, theme: &Theme) -> Element<'static, M> {
    let (word, color) = match connection {
        Connection::Connecting => ("Connecting…", theme.faint),
        Connection::Live => (live_word, theme.faint),
        Connection::Reconnecting(_) => ("Reconnecting…", theme.warning),
        Connection::Closed(_) => ("Disconnected", theme.danger),
    };
    row().role(Role::Status).child(text(word, theme.metadata().color(color)))
}
