//! The whole window, from the bottom layer up.

use autopilot_model::Message;
use autopilot_model::screens::{Screen, ScreenKind};
use autopilot_model::sidebar::SidebarMessage;
use autopilot_model::stores::preferences::Pane;
use autopilot_protocol::about::Capability;
use wgpui::{Edges, Id, column, row, split};

use crate::theme::{size, space};
use crate::view::{Element, NARROWEST_SCREEN, NARROWEST_SIDEBAR, ViewContext};
use crate::views::{changes, conversation, panes, sidebar, thread, toast};
use crate::widgets::{Button, backdrop, empty_state};
use crate::{modals, screens};

const DRAWER_WIDTH: f32 = 300.0;
const SIGNED_OUT_OF_TEAM: &str = "The team hub no longer takes this browser's key, so the copy of its rooms here \
    has been erased.";
const SIGNED_OUT: &str = "The hub no longer takes this browser's key, so the copy of its rooms here has been erased. \
    Ask for a new share link, or run autopilot serve and open the link that it prints.";

pub(crate) fn view(cx: ViewContext<'_>) -> Element<'_> {
    let ViewContext { model, look, .. } = cx;
    if model.stores.is_signed_out {
        let notice = if model.stores.backends.hub_has(Capability::GithubSignIn) {
            let sign_in = Button::new("Sign in with GitHub", Message::SignIn).filled().view(look);
            empty_state("You are signed out", SIGNED_OUT_OF_TEAM, look.theme).child(row().child(sign_in))
        } else {
            empty_state("This link was revoked", SIGNED_OUT, look.theme)
        };
        let notice = notice.centered_within(size::EMPTY_STATE);
        return column().center().padding(Edges::all(space::XL)).child(notice);
    }
    let screen = model.screens.current();
    let (main, floating) = screens::view(screen, cx).into_layers(cx);
    let main = main.key(screen.kind()).grow();
    let panes = if look.is_narrow {
        main
    } else {
        let divider = panes::divider(Pane::Sidebar, cx).min(NARROWEST_SIDEBAR).rest_min(NARROWEST_SCREEN);
        split(Id::new("sidebar divider"), divider, sidebar::view(cx), main)
    };
    let drawer = (look.is_narrow && model.sidebar.is_open).then(|| {
        let drawer = sidebar::view(cx).width(DRAWER_WIDTH).grow().block_pointer().shadow(look.theme.shadow());
        backdrop(SidebarMessage::SetOpen(false).into(), look.theme).key("drawer").child(drawer)
    });
    row()
        .align_stretch()
        .child(panes)
        .children(floating)
        .children(drawer)
        .children(model.modals.iter().filter_map(|modal| modals::view(modal, cx)))
        .children(toast::view(cx))
}

/// A conversation's thread and a task's changes are scrolled most, so they are described without the rest.
pub(crate) fn view_around(id: Id, cx: ViewContext<'_>) -> Element<'_> {
    if let Screen::Task(screen) = cx.model.screens.current()
        && let Some(review) =
            screen.review(&cx.model.stores).filter(|review| changes::list_id(&review.task) == id)
    {
        return changes::list(review, cx);
    }
    let rooms = &cx.model.stores.rooms;
    let scrolled = rooms.visible().iter().find(|visible| thread::list_id(&(*visible).clone().into()) == id);
    match scrolled.and_then(|scrolled| rooms.conversation(scrolled)) {
        Some(scrolled)
            if matches!(cx.model.screens.current().kind(), ScreenKind::Room | ScreenKind::Task) =>
        {
            conversation::chat(scrolled, cx)
        }
        _ => view(cx),
    }
}
