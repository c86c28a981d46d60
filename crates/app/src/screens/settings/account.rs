//! Who is signed in to a team hub, and the way to publish from their computer.

use autopilot_model::screens::settings::Message;
use wgpui::{Edges, Id, Role, column, row, scroll_box, text};

use crate::theme::space;
use crate::view::{Element, ViewContext};
use crate::widgets::{Button, page_row};

const PUBLISHING: &str = "Your agents run on your own computer, and one command shows a repository's tasks here. \
    Only you can approve or steer them, unless you say otherwise.";
const SIGNING_OUT: &str = "Signing out also ends the links that you have shared from this browser.";

pub(super) fn view(cx: ViewContext<'_>) -> Element<'static, Message> {
    let look = cx.look;
    let part = |title: String, about: &str, button: Button<Message>| {
        column()
            .gap(space::M)
            .padding(Edges { top: space::XL, ..Edges::xy(0.0, space::L) })
            .child(text(title, look.theme.title()).role(Role::Heading))
            .child(text(about, look.theme.control().color(look.theme.muted)))
            .child(row().child(button.view(look)))
    };
    let who = cx.model.stores.known_user_name().unwrap_or("the team hub's owner");
    let parts = [
        part(
            "Publish from your computer".to_owned(),
            PUBLISHING,
            Button::new("Get the command", Message::ConnectComputer).filled(),
        ),
        part(
            format!("Signed in as {who}"),
            SIGNING_OUT,
            Button::new("Sign out", Message::SignOut).outlined(),
        ),
    ];
    scroll_box(Id::new("account settings"), page_row(column().children(parts)))
}
