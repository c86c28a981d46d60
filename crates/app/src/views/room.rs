//! A room: its agents, its chat and its composer.

mod activity;
mod share;
mod tasks;

use autopilot_model::room::{Older, OpenRoom, RoomMessage, ShareMessage};
use autopilot_model::{Message, Model};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access;
use autopilot_protocol::backend::locate;
use autopilot_protocol::client::Connection;
use wgpui::{Context, Edges, Field, Role, column, list, row, text};

use super::status_bar::{StatusBar, connection};
use super::thread::{ThreadView, bookmark};
use super::{screen, thread_id};
use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::widgets::{
    Button, Element, Look, backdrop, empty_state, field_frame, labelled_field, notice, spacer, text_field,
};

const COMPOSER_LINES: u8 = 8;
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

    let clock_offset = model.rooms.clock_offset(&room.id);
    let status = StatusBar {
        board: &room.conversation.board,
        now: Timestamp(context.now.0).shifted(clock_offset),
        clock_offset: Some(clock_offset),
        on_agent: Some(|name| RoomMessage::RevealAgent(name).into()),
        look,
    };
    let chat = column().grow().child(chat(model, room, look)).child(footer(model, room, look));
    let has_panel = room.is_activity_open && context.environment.viewport.width >= PANEL_FITS_FROM;
    screen(model.rooms.open_name().unwrap_or("Room"), controls, look).children(status.view()).child(
        row()
            .key("body")
            .grow()
            .align_stretch()
            .child(chat)
            .children(has_panel.then(|| activity::view(model, room, look))),
    )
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

fn chat<'a>(model: &'a Model, room: &'a OpenRoom, look: Look) -> Element<'a> {
    let thread = &room.conversation.thread;
    if thread.entries().is_empty() && room.older == Older::Nothing {
        return column()
            .grow()
            .center()
            .padding(Edges::all(space::L))
            .children(room.is_loaded.then(|| first_steps(room, look)));
    }
    let entries = ThreadView {
        conversation: &room.conversation,
        clock_offset: model.rooms.clock_offset(&room.id),
        look,
    }
    .list()
    .on_near_start(matches!(room.older, Older::Before(_)).then_some(RoomMessage::LoadOlder.into()))
    .on_scroll(|scroll| RoomMessage::Scrolled(bookmark(scroll)).into());
    list(thread_id(model), entries)
}

fn first_steps(room: &OpenRoom, look: Look) -> Element<'static> {
    let theme = look.theme;
    if !locate(&room.id).0.is_empty() {
        return empty_state("Nothing here yet", "Write a message below to begin.", theme);
    }
    let command =
        format!(r#"autopilot push-event {} my-agent status_change --data '{{"status":"working"}}'"#, room.id);
    let snippet = row()
        .align_start()
        .gap(space::S)
        .padding(Edges { left: space::M, ..Edges::all(space::S) })
        .background(theme.app)
        .border(Edges::all(1.0), theme.hairline)
        .radius(radius::CONTROL)
        .child(column().grow().padding(Edges::xy(0.0, space::XS)).child(text(&command, theme.code())))
        .child(Button::new("Copy command", Message::Copy(command)).icon_only(Icon::Copy).view(look));
    let intro = empty_state(
        "Nothing here yet",
        "Write a message below, or have an agent report from a terminal:",
        theme,
    );
    column().centered_within(520.0).gap(space::L).child(intro).child(snippet)
}

fn footer(model: &Model, room: &OpenRoom, look: Look) -> Element<'static> {
    let theme = look.theme;
    let trouble = match (&room.connection, &room.refusal) {
        (Connection::Closed(cause), _) | (_, Some(cause)) => Some((cause, theme.danger)),
        (Connection::Reconnecting(cause), _) => Some((cause, theme.warning)),
        (Connection::Connecting | Connection::Live, None) => None,
    };
    let trouble = trouble
        .map(|(cause, color)| notice(Icon::Warning, cause, theme.metadata().color(color)).role(Role::Alert));
    let entry = match model.role() {
        access::Role::Viewer => notice(Icon::Lock, "This link is read-only.", theme.metadata()),
        access::Role::Agent | access::Role::Operator => composer(model, room, look),
    };
    let measure =
        column().centered_within(size::PROSE).gap(space::S).children(trouble).child(entry.key("composer"));
    column().key("footer").padding(Edges { top: space::XS, ..Edges::all(space::L) }).child(measure)
}

fn composer(model: &Model, room: &OpenRoom, look: Look) -> Element<'static> {
    let draft = &room.desk.draft;
    let description = text_field(
        draft,
        if room.is_supervisor() { "Message the Supervisor" } else { "Message the room" },
        |draft| RoomMessage::DraftChanged(draft).into(),
        RoomMessage::Send.into(),
        look.theme,
    );
    let field = labelled_field(
        thread_id(model).child("composer"),
        "Message",
        Field { max_lines: COMPOSER_LINES, ..description },
    );
    let send = Button::new("Send", RoomMessage::Send).icon_only(Icon::Send);
    let send = if draft.trim().is_empty() { send.outlined() } else { send.filled() };
    field_frame(look.theme)
        .align_end()
        .padding(Edges { left: space::M, ..Edges::all(space::S) })
        .child(row().grow().min_height(size::CONTROL).child(field))
        .children(
            room.active_run
                .map(|_| Button::new("Stop", RoomMessage::Stop).icon(Icon::Stop).outlined().view(look)),
        )
        .child(send.view(look))
}
