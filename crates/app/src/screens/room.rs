//! A room: its agents, its chosen conversation, and the activity panel.

pub(crate) mod activity;

use autopilot_model::command::Command;
use autopilot_model::screens::room::{self, RoomScreen};
use autopilot_model::{Action, Message, RoomAction};
use wgpui::row;

use crate::icon::Icon;
use crate::view::ViewContext;
use crate::views::conversation;
use crate::views::page::Page;
use crate::views::status_bar::StatusBar;
use crate::widgets::{Button, backdrop, spacer, status};

/// Below this width, an activity panel beside the chat would leave too little of it.
const PANEL_FITS_FROM: f32 = 960.0;
/// A badge shows no more than "99+".
const COUNTED_EVENTS: usize = 100;

pub(super) fn view<'a>(screen: &'a RoomScreen, cx: ViewContext<'a>) -> Page<'a, Message> {
    let look = cx.look;
    let stores = &cx.model.stores;
    let shown = screen.room().and_then(|id| stores.rooms.conversation(&stores.rooms.chosen_conversation(id)));
    let Some(shown) = shown else { return Page::new("Room") };
    let room = shown.room;

    let events = Button::new("Events", room::Message::ShowActivity(!screen.is_activity_open))
        .icon(Icon::Activity)
        .selected(screen.is_activity_open)
        .count(shown.unseen_events(COUNTED_EVENTS) as u64)
        .show_label(!look.is_narrow);
    let share = Button::new("Share", Command::ShareRoom).icon(Icon::Share).show_label(!look.is_narrow);
    let can_share =
        stores.operates(&room.id.backend) && !room.id.is_supervisor() && stores.rooms.get(&room.id).is_some();
    let manage = [
        ("Rename the room", Icon::Pencil, RoomAction::Rename, stores.can_rename(&room.id)),
        ("Delete the room", Icon::Trash, RoomAction::Delete, stores.can_delete(&room.id)),
    ]
    .into_iter()
    // A phone has these among its commands.
    .filter(|(.., is_possible)| *is_possible && !look.is_narrow)
    .map(|(label, symbol, action, _)| {
        Button::new(label, Command::ManageRoom(action)).icon_only(symbol).view(look)
    });

    let panel = screen.is_activity_open.then(|| activity::view(room, cx));
    let (beside, over) = if cx.viewport().width >= PANEL_FITS_FROM { (panel, None) } else { (None, panel) };
    let drawer = over.map(|panel| {
        let panel = panel.max_width(cx.viewport().width).grow().block_pointer().shadow(look.theme.shadow());
        backdrop(room::Message::ShowActivity(false).into(), look.theme)
            .key("activity")
            .align_end()
            .child(panel)
    });
    // The channel ends in whichever request came last, so an agent that waits leads to its own.
    let reveal =
        |agent: &str| match stores.inbox.of_agent(&room.id, agent).filter(|item| item.need.is_request()) {
            Some(item) => Action::OpenInboxItem(item.id.clone()).into(),
            None => room::Message::RevealAgent(agent.to_owned()).into(),
        };
    Page::new(stores.rooms.label(&room.id, &stores.backends).unwrap_or_else(|| "Room".to_owned()))
        .controls([status::connection(&room.connection, "Live", look.theme), spacer(), events.view(look)])
        .controls(can_share.then(|| share.view(look)))
        .controls(manage)
        .children(StatusBar::live(room, &reveal, cx).view())
        .child(
            row()
                .key("body")
                .grow()
                .align_stretch()
                .child(conversation::view(shown, None, cx))
                .children(beside),
        )
        .floating(drawer)
}
