//! The views, each a function of the model.

pub(crate) mod approval;
pub(crate) mod chat_pane;
mod connections;
mod cost;
pub(crate) mod find;
pub(crate) mod inbox;
mod overlay;
pub(crate) mod pace;
pub(crate) mod palette;
mod receipt;
mod replay;
pub(crate) mod repository;
mod room;
mod rule_draft;
mod settings;
mod shortcuts;
mod sidebar;
pub(crate) mod start;
pub(crate) mod status_bar;
mod stopping;
pub(crate) mod thread;
pub(crate) mod timeline;
mod tool_card;
mod workbench;

use autopilot_model::palette::PaletteMessage;
use autopilot_model::{Message, Model, Screen};
use wgpui::{Context, Edges, Id, Role, Weight, column, row, text};

use crate::icon::Icon;
use crate::theme::{Theme, space};
use crate::widgets::{Button, Element, Look, backdrop, header, notice};
use chat_pane::AutopilotChatPane;

pub(crate) fn root<'a>(model: &'a Model, context: &Context) -> Element<'a> {
    let look = look(model, context);
    let viewport = context.environment.viewport;
    let width = viewport.width - if look.is_narrow { 0.0 } else { sidebar::WIDTH };
    let (main, floating) = match (model.screen, &model.repository, &model.rooms.open, &model.replay) {
        (Screen::Repository, Some(repository), ..) => (
            repository::view(model, repository, width, look),
            if model.launcher.workbench.is_visible {
                workbench::view(model, look, context)
            } else {
                AutopilotChatPane::new(repository)
                    .view(model, look, context)
                    .or_else(|| workbench::view(model, look, context))
            },
        ),
        (Screen::Room, _, Some(room), _) => {
            (room::view(model, room, look, context), room::floating(model, room, look, context))
        }
        (Screen::Inbox, ..) => (inbox::view(model, look, context), None),
        (Screen::Timeline, ..) => (timeline::view(model, width, look, context), None),
        (Screen::Cost, ..) => (cost::view(model, width, look), None),
        (Screen::Settings, ..) => (settings::view(model, look), None),
        (Screen::Replay, .., Some(replay)) => (replay::view(model, replay, look), None),
        _ => (start::view(model, look), None),
    };
    let sidebar = || sidebar::view(model, look, context);
    let drawer = (look.is_narrow && model.is_sidebar_open).then(|| {
        let drawer = sidebar().grow().block_pointer().shadow(look.theme.shadow());
        backdrop(Message::ShowSidebar(false), look.theme).key("drawer").child(drawer)
    });
    row()
        .align_stretch()
        .children((!look.is_narrow).then(sidebar))
        .child(main.key(("screen", model.screen as u8)).grow())
        .children(floating)
        .children(model.rooms.open.as_ref().and_then(|room| room::pickers::view(model, room, look, context)))
        .children(drawer)
        .children(
            model
                .rooms
                .backends
                .form
                .as_ref()
                .map(|form| connections::view(&model.rooms.backends, form, viewport, look)),
        )
        .children(model.rules.draft.as_ref().map(|draft| rule_draft::view(draft, viewport, look)))
        .children(model.stopping.as_ref().map(|state| stopping::view(model, state, viewport, look)))
        .children(model.palette.as_ref().map(|open| palette::view(model, open, viewport, look)))
        .children(
            model
                .shows_shortcuts
                .then(|| shortcuts::view(viewport, context.environment.has_command_key, look)),
        )
        .children(receipt::view(model, look, context))
}

/// A room's thread is scrolled most, so it is described without the rest.
pub(crate) fn around<'a>(id: Id, model: &'a Model, context: &Context) -> Element<'a> {
    match &model.rooms.open {
        Some(room) if model.screen == Screen::Room && id == thread_id(model) => {
            room::chat(model, room, look(model, context))
        }
        _ => root(model, context),
    }
}

fn look(model: &Model, context: &Context) -> Look {
    Look::new(Theme::choose(model.appearance(), &context.environment), model.utc_offset, context)
}

/// The id of the thread on screen. Each has its own, and so keeps its own position.
pub(crate) fn thread_id(model: &Model) -> Id {
    match (model.screen, &model.repository, &model.rooms.open) {
        (_, _, Some(room)) => Id::new(("room", &room.id)),
        (Screen::Timeline, ..) => Id::new("moment"),
        (Screen::Repository, Some(repository), _) => AutopilotChatPane::new(repository).thread_id(),
        _ => replay::thread_id(model.replay.as_ref().map_or(0, |replay| replay.shown)),
    }
}

pub(crate) fn activity_id(model: &Model) -> Id {
    thread_id(model).child("activity")
}

/// A screen with its header, to which the caller adds the rest.
fn screen<'a>(
    model: &Model,
    title: &str,
    controls: impl IntoIterator<Item = Element<'a>>,
    look: Look,
) -> Element<'a> {
    let menu = look.is_narrow.then(|| {
        Button::new("Menu", Message::ShowSidebar(true))
            .icon_only(Icon::Menu)
            .count(model.inbox.items.len() as u64)
            .view(look)
    });
    // With no keyboard, this is the way to Find and the rest.
    let commands = look.is_narrow.then(|| {
        Button::new("Commands", Message::Palette(PaletteMessage::Show(true))).icon_only(Icon::More).view(look)
    });
    let title = text(title, look.theme.prose().weight(Weight::Semibold)).ellipsis().main_heading();
    let bar = header(look).when(look.is_narrow, |bar| bar.gap(space::XS).padding(Edges::xy(space::XS, 0.0)));
    let bulletin = model.bulletins.shown().map(|bulletin| {
        row()
            .key("bulletin")
            .gap(space::S)
            .padding(Edges { left: space::L, ..Edges::all(space::S) })
            .background(look.theme.warning.opacity(0.12))
            .child(
                notice(Icon::Warning, &bulletin.words(), look.theme.control().color(look.theme.warning))
                    .role(Role::Alert)
                    .grow(),
            )
            .child(Button::new("Dismiss", Message::Bulletin(None)).icon_only(Icon::Cross).view(look))
    });
    column().child(bar.children(menu).child(title).children(controls).children(commands)).children(bulletin)
}
