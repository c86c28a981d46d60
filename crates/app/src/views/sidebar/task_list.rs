//! The task list: the hub's rooms, each with its tasks, and then each connection with its own.

use autopilot_domain::status::assess;
use autopilot_model::command::Command;
use autopilot_model::screens::ScreenKind;
use autopilot_model::sidebar::task_list::Row;
use autopilot_model::sidebar::{self, SidebarMessage};
use autopilot_model::stores::tasks::Paging;
use autopilot_model::{Action, Message, RoomAction};
use autopilot_protocol::client::Connection;
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::room::Room;
use autopilot_protocol::room_state::Status;
use wgpui::{Edges, Id, LazyRow, List, MenuItem, Role, Time, Weight, column, row, text};

use super::task_row::TaskRow;
use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::view::{Element, Look, Pixels, ViewContext};
use crate::views::status_bar::{expiry, urgency};
use crate::widgets::{badge, caption, choice_row, icon, nav_link, status};

const MARKS_PER_ROOM: usize = 4;

pub(crate) fn list(cx: ViewContext<'_>) -> Element<'_> {
    let stores = &cx.model.stores;
    let look = cx.look;
    let rows = cx.model.sidebar.list.rows();
    let current = cx.model.focused_task().filter(|_| cx.model.screens.current().kind() != ScreenKind::Inbox);
    let row = move |index: usize| match &rows[index] {
        Row::Backend(id) => {
            let name =
                stores.backends.remotes().find(|(other, _)| *other == id).map(|(_, backend)| &*backend.name);
            LazyRow::new((name.unwrap_or_default(), stores.backends.connection(id), look), backend_row)
        }
        Row::Room(id) => match stores.rooms.get(id) {
            Some(room) => LazyRow::new(RoomRow::new(id, room, index == 0, cx), RoomRow::view),
            None => gap(look.target(size::ROW)),
        },
        Row::Task(key) => match stores.tasks.get_with_room(key) {
            Some((task, room)) => {
                LazyRow::new(TaskRow::new(key, task, room, current.as_ref() == Some(key), cx), |row| {
                    inset(row.view())
                })
            }
            None => gap(size::TALL_ROW),
        },
        Row::Earlier { room, count, is_open } => LazyRow::new((room, *count, *is_open, look), earlier_row),
        Row::More(room) => LazyRow::new((room, stores.tasks.paging(room), look), more_row),
        Row::Newcomers => LazyRow::new(look, |look| {
            inset(
                column()
                    .padding(Edges { top: space::M, ..Edges::all(space::S) })
                    .child(caption("New", look.theme)),
            )
        }),
    };
    wgpui::list(Id::new(sidebar::LIST), List::from_fn(rows.len(), row))
}

/// What has gone while the rows are held in place leaves its room.
fn gap(height: f32) -> LazyRow<'static, Message> {
    LazyRow::new(Pixels(height), |Pixels(height)| column().height(height))
}

fn quiet_row(symbol: Icon, words: String, message: SidebarMessage, look: Look) -> Element<'static> {
    choice_row(&words, false, message.into(), look.theme)
        .height(look.target(size::CONTROL))
        .padding(Edges::xy(space::S, 0.0))
        .gap(space::S)
        .child(icon(symbol, look.theme.faint))
        .child(text(words, look.theme.metadata()).ellipsis())
}

fn earlier_row((room, count, is_open, look): (&RoomId, Option<usize>, bool, Look)) -> Element<'static> {
    let words = count.map_or_else(|| "Earlier".to_owned(), |count| format!("{count} earlier"));
    let symbol = if is_open { Icon::ChevronDown } else { Icon::ChevronRight };
    inset(
        quiet_row(symbol, words, SidebarMessage::ToggleEarlier(room.clone()), look)
            .key(("earlier", room))
            .expanded(is_open),
    )
}

fn more_row((room, paging, look): (&RoomId, &Paging, Look)) -> Element<'static> {
    let (symbol, words) = match paging {
        Paging::Loading => (Icon::Hourglass, "Loading…".to_owned()),
        Paging::Failed(error) => (Icon::Refresh, format!("Try again. {error}")),
        Paging::Partial(_) | Paging::Complete => (Icon::More, "Show more".to_owned()),
    };
    inset(quiet_row(symbol, words, SidebarMessage::LoadEarlier(room.clone()), look))
}

fn inset(content: Element<'static>) -> Element<'static> {
    column().padding(Edges::xy(space::S, 0.0)).child(content)
}

fn backend_row((name, connection, look): (&str, &Connection, Look)) -> Element<'static> {
    let theme = look.theme;
    let heading = row()
        .height(look.target(size::ROW))
        .padding(Edges::xy(space::S, 0.0))
        .gap(space::S)
        .radius(radius::CONTROL)
        .hover(theme.hover)
        .role(Role::Button)
        .label(format!("Connection {name}"))
        .on_activate(Command::ShowConnections.into())
        .child(text(name, theme.metadata().weight(Weight::Medium)).ellipsis().grow())
        .child(status::connection(connection, "", theme));
    inset(column().padding(Edges { top: space::S, ..Edges::ZERO }).child(heading))
}

#[derive(Hash)]
struct RoomRow<'a> {
    id: &'a RoomId,
    title: &'a str,
    /// The most urgent first.
    statuses: Vec<Status>,
    /// When one of those changes by itself.
    expires: Option<Time>,
    unread: u64,
    is_current: bool,
    is_first: bool,
    can_rename: bool,
    can_delete: bool,
    look: Look,
}

impl<'a> RoomRow<'a> {
    fn new(id: &'a RoomId, room: &'a Room, is_first: bool, cx: ViewContext<'_>) -> Self {
        let stores = &cx.model.stores;
        let now = cx.time_on(&id.backend);
        // Tasks have their own marks.
        let has_tasks = stores.tasks.has_any_in(id);
        let agents = (!has_tasks).then(|| room.agents.values()).into_iter().flatten();
        let mut agents: Vec<_> = agents.map(|agent| assess(agent, now)).collect();
        agents.retain(|agent| agent.status != Status::Offline);
        agents.sort_by_key(|agent| urgency(agent.status));
        agents.truncate(MARKS_PER_ROOM);
        Self {
            id,
            title: &room.name,
            statuses: agents.iter().map(|agent| agent.status).collect(),
            expires: expiry(&agents, stores.backends.clock_offset(&id.backend)),
            unread: if room.repository.is_some() && has_tasks { 0 } else { stores.rooms.unread(id) },
            is_current: cx.model.screens.current().kind() == ScreenKind::Room && stores.rooms.is_visible(id),
            is_first,
            can_rename: stores.can_rename(id),
            can_delete: stores.can_delete(id),
            look: cx.look,
        }
    }

    fn view(self) -> Element<'static> {
        let Self { id, title, statuses, expires, unread, is_current, is_first, can_rename, can_delete, look } =
            self;
        let mut label = vec![format!("Room {title}")];
        label.extend(statuses.iter().map(|status| status.describe().to_owned()));
        if unread > 0 {
            label.push(format!("{unread} unread"));
        }
        let marks = statuses.into_iter().map(|status| status::mark(status, look.theme));
        let manage =
            |verb, action| MenuItem::new(verb, Message::from(Action::ManageRoom(id.clone(), action)));
        let changes = [
            can_rename.then(|| manage("Rename", RoomAction::Rename)),
            can_delete.then(|| manage("Delete", RoomAction::Delete).color(look.theme.danger).starts_group()),
        ];
        let copy = MenuItem::new("Copy its id", Message::Copy(id.name.to_string().into()));
        let link = nav_link(Icon::Hash, title, is_current, Action::OpenRoom(id.clone()).into(), look)
            .key(id)
            .label(label.join(", "))
            .expires(expires)
            .context_menu([copy].into_iter().chain(changes.into_iter().flatten()))
            .child(row().gap(space::XS).children(marks))
            .children((unread > 0).then(|| badge(unread, look.theme)));
        inset(
            column()
                .padding(Edges { top: if is_first { 0.0 } else { space::XS }, ..Edges::ZERO })
                .child(link),
        )
    }
}
