//! A room: its agents, its chat and its composer.

mod activity;
mod catch_up;
mod footer;
pub(super) mod pickers;
mod share;
mod tasks;

use autopilot_domain::status::assess;
use autopilot_model::room::{Older, OpenRoom, RoomMessage, ShareMessage};
use autopilot_model::{Message, Model};
use autopilot_protocol::backend::locate;
use autopilot_protocol::client::Connection;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::{Timestamp, access};
use wgpui::{Context, Edges, column, list, row};

use super::status_bar::{StatusBar, connection};
use super::thread::{ThreadView, bookmark};
use super::tool_card::Clock;
use super::{screen, thread_id};
use crate::icon::Icon;
use crate::theme::space;
use crate::widgets::{Button, Element, Look, backdrop, code, empty_state, spacer};

/// Below this width, an activity panel beside the chat would leave too little of it.
const PANEL_FITS_FROM: f32 = 960.0;

pub(super) fn view<'a>(model: &'a Model, room: &'a OpenRoom, look: Look, context: &Context) -> Element<'a> {
    let theme = look.theme;
    let events = Button::new("Events", RoomMessage::ShowActivity(!room.is_activity_open))
        .icon(Icon::Activity)
        .selected(room.is_activity_open)
        .count(room.unseen_events(100) as u64);
    let share =
        Button::new("Share", RoomMessage::Share(ShareMessage::Make(access::Role::Viewer))).icon(Icon::Share);
    let buttons =
        [Some(events), (model.role() == access::Role::Operator && !room.is_supervisor()).then_some(share)];
    let buttons = buttons.into_iter().flatten().map(|button| button.show_label(!look.is_narrow).view(look));
    let controls = [connection(&room.connection, "Live", theme), spacer()].into_iter().chain(buttons);

    let status = status_bar(model, room, |name| RoomMessage::RevealAgent(name).into(), look, context);
    let chat = conversation(model, room, look, context);
    let has_panel = room.is_activity_open && context.environment.viewport.width >= PANEL_FITS_FROM;
    screen(model, model.rooms.open_name().unwrap_or("Room"), controls, look).children(status).child(
        row()
            .key("body")
            .grow()
            .align_stretch()
            .child(chat)
            .children(has_panel.then(|| activity::view(model, room, look))),
    )
}

pub(super) fn status_bar(
    model: &Model,
    room: &OpenRoom,
    on_agent: fn(String) -> Message,
    look: Look,
    context: &Context,
) -> Option<Element<'static>> {
    let clock_offset = model.rooms.clock_offset(&room.id);
    let now = Timestamp(context.now.0).shifted(clock_offset);
    StatusBar {
        board: &room.conversation.board,
        now,
        clock_offset: Some(clock_offset),
        on_agent: Some(on_agent),
        look,
    }
    .view()
}

/// The chat and all below it.
pub(super) fn conversation<'a>(
    model: &'a Model,
    room: &'a OpenRoom,
    look: Look,
    context: &Context,
) -> Element<'a> {
    // A phone has no room for both, and a request must be seen before it is answered.
    let is_crowded = look.is_narrow
        && model.role() == access::Role::Operator
        && room
            .conversation
            .board
            .agents
            .values()
            .any(|agent| assess(agent, Timestamp(context.now.0)).status == Status::Waiting);
    column()
        .key("conversation")
        .grow()
        .children((!is_crowded).then(|| catch_up::view(room, look, context)).flatten())
        .children(super::find::bar(model, look))
        .child(chat(model, room, look))
        .child(footer::view(model, room, look))
}

/// What floats over the room.
pub(super) fn floating<'a>(
    model: &'a Model,
    room: &'a OpenRoom,
    look: Look,
    context: &Context,
) -> Option<Element<'a>> {
    let viewport = context.environment.viewport;
    if let Some(share) = &room.share {
        return Some(share::view(share, viewport, look));
    }
    (room.is_activity_open && viewport.width < PANEL_FITS_FROM).then(|| {
        let drawer = activity::view(model, room, look)
            .max_width(viewport.width)
            .grow()
            .block_pointer()
            .shadow(look.theme.shadow());
        backdrop(RoomMessage::ShowActivity(false).into(), look.theme)
            .key("activity")
            .align_end()
            .child(drawer)
    })
}

pub(super) fn chat<'a>(model: &'a Model, room: &'a OpenRoom, look: Look) -> Element<'a> {
    let thread = &room.conversation.thread;
    if thread.entries().is_empty() && (room.older == Older::Nothing || room.desk.agent.is_some()) {
        return column().grow().center().padding(Edges::all(space::L)).children(
            if matches!(room.connection, Connection::Closed(_)) {
                Some(empty_state("This room cannot be opened", "Pick another in the sidebar.", look.theme))
            } else {
                room.is_loaded.then(|| first_steps(room, look))
            },
        );
    }
    let entries = ThreadView {
        clock: Clock::Ahead(model.rooms.clock_offset(&room.id)),
        can_answer: model.role() == access::Role::Operator,
        left_off: room.visit.left_off,
        ..ThreadView::new(&room.conversation, model, look)
    }
    .list()
    .on_near_start(matches!(room.older, Older::Before(_)).then_some(RoomMessage::LoadOlder.into()))
    .on_scroll(|scroll| RoomMessage::Scrolled(bookmark(scroll)).into());
    list(thread_id(model), entries)
}

fn first_steps(room: &OpenRoom, look: Look) -> Element<'static> {
    let theme = look.theme;
    if let Some(agent) = &room.desk.agent {
        let title = if room.session().is_none_or(|(_, session)| session.is_steerable()) {
            format!("What should {agent} do?")
        } else {
            "Nothing here yet".to_owned()
        };
        return empty_state(
            &title,
            "Its replies, its tool calls and its requests for approval show here.",
            theme,
        );
    }
    if !locate(&room.id).0.is_empty() {
        return empty_state("Nothing here yet", "Write a message below to begin.", theme);
    }
    let command =
        format!(r#"autopilot push-event {} my-agent status_change --data '{{"status":"working"}}'"#, room.id);
    let intro = empty_state(
        "Nothing here yet",
        "Write a message below, or have an agent report from a terminal:",
        theme,
    );
    column().centered_within(520.0).gap(space::L).child(intro).child(code::snippet(&command, look))
}
