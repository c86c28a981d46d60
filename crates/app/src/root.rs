//! The whole window, from the bottom layer up.

use autopilot_model::screens::ScreenKind;
use autopilot_model::sidebar::SidebarMessage;
use wgpui::{Id, row};

use crate::view::{Element, ViewContext};
use crate::views::{conversation, sidebar, thread, toast};
use crate::widgets::backdrop;
use crate::{modals, screens};

pub(crate) fn view(cx: ViewContext<'_>) -> Element<'_> {
    let ViewContext { model, look, .. } = cx;
    let screen = model.screens.current();
    let (main, floating) = screens::view(screen, cx).into_layers(cx);
    let drawer = (look.is_narrow && model.sidebar.is_open).then(|| {
        let drawer = sidebar::view(cx).grow().block_pointer().shadow(look.theme.shadow());
        backdrop(SidebarMessage::SetOpen(false).into(), look.theme).key("drawer").child(drawer)
    });
    row()
        .align_stretch()
        .children((!look.is_narrow).then(|| sidebar::view(cx)))
        .child(main.key(screen.kind()).grow())
        .children(floating)
        .children(drawer)
        .children(model.modals.iter().filter_map(|modal| modals::view(modal, cx)))
        .children(toast::view(cx))
}

/// A room's thread is scrolled most, so it is described without the rest.
pub(crate) fn view_around(id: Id, cx: ViewContext<'_>) -> Element<'_> {
    let rooms = &cx.model.stores.rooms;
    let scrolled = rooms.visible().iter().find(|visible| thread::list_id(&(*visible).clone().into()) == id);
    match scrolled.and_then(|scrolled| rooms.conversation(scrolled)) {
        Some(scrolled) if cx.model.screens.current().kind() == ScreenKind::Room => {
            conversation::chat(scrolled, cx)
        }
        _ => view(cx),
    }
}
