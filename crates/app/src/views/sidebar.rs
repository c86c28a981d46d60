//! The way to every screen and every task.

mod task_list;
mod task_marks;
mod task_row;

use autopilot_domain::usage::BudgetStatus;
use autopilot_model::Message;
use autopilot_model::command::Command;
use autopilot_model::screens::ScreenKind;
use autopilot_model::screens::replay::{self, ReplayScreen};
use autopilot_model::sidebar::SidebarMessage;
use autopilot_model::storage::Appearance;
use autopilot_protocol::Timestamp;
use autopilot_protocol::about::Capability;
use autopilot_protocol::access;
use autopilot_protocol::ids::BackendId;
use wgpui::{Edges, Id, Role, Weight, column, row, text};

use crate::icon::Icon;
use crate::theme::{Theme, radius, size, space};
use crate::view::{Element, ViewContext};
use crate::widgets::{
    Button, badge, caption, compact_field, error_notice, icon, nav_link, spacer, status, text_field,
};

pub(crate) fn view(cx: ViewContext<'_>) -> Element<'_> {
    let theme = cx.look.theme;
    let brand = row()
        .height(cx.look.target(size::HEADER))
        .gap(space::S)
        .padding(Edges { left: space::L, right: space::S, ..Edges::ZERO })
        .child(icon(Icon::Navigation, theme.accent))
        .child(text("Autopilot", theme.prose().weight(Weight::Semibold)).decorative().grow())
        .children(key_hint("K", cx).map(|hint| palette_button(hint, theme)));
    let repository = cx.model.repository.as_ref();
    let is_operator = cx.model.stores.is_operator();
    let screens = column()
        .padding(Edges::xy(space::S, space::XS))
        .children(cx.model.stores.can_start_tasks().then(|| new_task_link(cx)))
        .child(search_link(cx))
        .children([inbox_link(cx), link(Icon::Timeline, "Timeline", ScreenKind::Timeline, cx), cost_link(cx)])
        .children(is_operator.then(|| link(Icon::FolderTree, "Explore", ScreenKind::Start, cx)))
        .children(
            repository
                .map(|repository| link(Icon::Repository, &repository.title(), ScreenKind::Repository, cx)),
        )
        .children(replay_links(cx));
    column().key("sidebar").role(Role::Navigation).label("Sidebar").background(theme.app).children([
        brand,
        screens,
        rooms_heading(cx),
        task_list::list(cx),
        footer(cx),
    ])
}

/// The same for a narrow screen, which it fills.
pub(crate) fn as_screen(cx: ViewContext<'_>) -> Element<'_> {
    column()
        .grow()
        .child(column().padding(Edges::all(space::S)).children([search_link(cx), inbox_link(cx)]))
        .child(task_list::list(cx))
}

/// Names the keys that go with Ctrl, where there is a keyboard.
fn key_hint(keys: &str, cx: ViewContext<'_>) -> Option<Element<'static>> {
    let modifier = if cx.environment.has_command_key { "Cmd" } else { "Ctrl" };
    (!cx.look.is_narrow).then(|| text(format!("{modifier} {keys}"), cx.look.theme.metadata()).decorative())
}

fn palette_button(hint: Element<'static>, theme: &Theme) -> Element<'static> {
    row()
        .height(size::CONTROL)
        .padding(Edges::xy(space::S, 0.0))
        .radius(radius::CONTROL)
        .hover(theme.hover)
        .role(Role::Button)
        .label("Open the palette")
        .on_activate(Command::TogglePalette.into())
        .child(hint)
}

fn new_task_link(cx: ViewContext<'_>) -> Element<'static> {
    nav_link(Icon::Plus, "New task", false, Command::NewTask.into(), cx.look).children(key_hint("E", cx))
}

fn search_link(cx: ViewContext<'_>) -> Element<'static> {
    link(Icon::Search, "Search", ScreenKind::Search, cx).children(key_hint("Shift F", cx))
}

fn link(symbol: Icon, label: &str, screen: ScreenKind, cx: ViewContext<'_>) -> Element<'static> {
    let is_current = cx.model.screens.current().kind() == screen;
    nav_link(symbol, label, is_current, Command::Show(screen).into(), cx.look)
}

fn inbox_link(cx: ViewContext<'_>) -> Element<'static> {
    let link = link(Icon::Inbox, "Inbox", ScreenKind::Inbox, cx);
    match cx.model.stores.inbox.items().len() {
        0 => link,
        waiting => {
            link.label(format!("Inbox, {waiting} waiting")).child(badge(waiting as u64, cx.look.theme))
        }
    }
}

fn cost_link(cx: ViewContext<'_>) -> Element<'static> {
    let theme = cx.look.theme;
    let link = link(Icon::Coins, "Cost", ScreenKind::Cost, cx);
    let Some(warning) = cx.model.stores.spending.warning(Timestamp(cx.now.0)) else { return link };
    let note = match warning.status {
        BudgetStatus::Near => "near budget",
        BudgetStatus::Over => "over budget",
    };
    link.label(format!("Cost. {}", warning.text))
        .child(text(note, theme.metadata().color(theme.budget_color(warning.status))))
}

/// One for each thread of the recording that is open.
fn replay_links(cx: ViewContext<'_>) -> Vec<Element<'static>> {
    let screens = &cx.model.screens;
    let Some(replay) = screens.get::<ReplayScreen>().and_then(|screen| screen.replay.as_ref()) else {
        return Vec::new();
    };
    let links = replay.threads.iter().enumerate().map(|(index, thread)| {
        let is_current = screens.current().kind() == ScreenKind::Replay && replay.shown == index;
        let show = replay::Message::ShowThread(index).into();
        nav_link(Icon::History, &thread.title, is_current, show, cx.look).key(("replay", index))
    });
    links.collect()
}

fn rooms_heading(cx: ViewContext<'_>) -> Element<'static> {
    let ViewContext { model, look, .. } = cx;
    let theme = look.theme;
    let can_add = model.sidebar.new_room_name.is_none() && model.stores.role() >= access::Role::Agent;
    let heading = row()
        .height(look.target(size::ROW))
        .padding(Edges { left: space::S, ..Edges::ZERO })
        .child(caption("Rooms and tasks", theme))
        .child(spacer())
        .children(
            can_add.then(|| Button::new("New room", Command::NewRoom).icon_only(Icon::Plus).view(look)),
        );
    let name_field = model.sidebar.new_room_name.as_ref().map(|name| {
        let field = text_field(
            name,
            "Name, then Enter",
            SidebarMessage::RoomNameChanged,
            SidebarMessage::CreateRoom,
            theme,
        );
        compact_field(Id::new("room name"), "Room name", field, look).map(Message::Sidebar)
    });
    let has_own_rooms = model.stores.rooms.iter().any(|(id, _)| id.backend.is_local());
    let remark = match &model.sidebar.creation_error {
        Some(error) => Some(error_notice(&error.message, theme.metadata(), theme)),
        None if has_own_rooms || name_field.is_some() => None,
        None if !model.stores.backends.hub_has(Capability::Machine) => Some(text(
            "None yet. In Settings, pair a runner, or publish a repository from your computer.",
            theme.metadata(),
        )),
        None => Some(text("A room is where your agents report. None yet.", theme.metadata())),
    };
    column()
        .padding(Edges { top: space::S, ..Edges::xy(space::S, 0.0) })
        .child(heading)
        .children(name_field)
        .children(remark.map(|remark| column().padding(Edges::xy(space::S, space::XS)).child(remark)))
}

fn footer(cx: ViewContext<'_>) -> Element<'static> {
    let look = cx.look;
    let stores = &cx.model.stores;
    let button = |label, symbol, command: Command| Button::new(label, command).icon_only(symbol).view(look);
    let mut buttons = Vec::new();
    if stores.can_use(Capability::Connections) {
        buttons.push(button("Connections", Icon::Link, Command::ShowConnections));
    }
    if stores.is_operator() {
        buttons.push(button("Settings", Icon::Settings, Command::Show(ScreenKind::Settings)));
    }
    if !look.is_narrow {
        buttons.push(button("Keyboard shortcuts", Icon::Keyboard, Command::ToggleShortcuts));
    }
    let other_theme = match look.theme.appearance {
        Appearance::Dark => button("Light theme", Icon::Sun, Command::SetAppearance(Appearance::Light)),
        Appearance::Light => button("Dark theme", Icon::Moon, Command::SetAppearance(Appearance::Dark)),
    };
    row()
        .height(look.target(size::HEADER))
        .padding(Edges { left: space::L, right: space::S, ..Edges::ZERO })
        .child(
            status::connection(stores.backends.connection(&BackendId::Local), "Connected", look.theme)
                .shrink()
                .clip(),
        )
        .child(spacer())
        .children(buttons)
        .child(other_theme.key("theme"))
}
