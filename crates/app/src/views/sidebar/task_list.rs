//! The room list: the hub's rooms, and then each connection with its own.

use autopilot_domain::status::assess;
use autopilot_model::command::Command;
use autopilot_model::{Action, Message};
use autopilot_protocol::backend::Backend;
use autopilot_protocol::client::Connection;
use autopilot_protocol::ids::{BackendId, RoomId};
use autopilot_protocol::room::Room;
use autopilot_protocol::room_state::Status;
use wgpui::{Edges, LazyRow, List, Role, Time, Weight, column, row, text};

use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::view::{Element, Look, ViewContext};
use crate::views::status_bar::{expiry, urgency};
use crate::widgets::{badge, nav_link, status};

const MARKS_PER_ROOM: usize = 4;

#[derive(Clone, Copy)]
enum Item<'a> {
    Backend(&'a BackendId, &'a Backend),
    Room(&'a RoomId, &'a Room),
}

pub(super) fn list(cx: ViewContext<'_>) -> List<'_, Message> {
    let stores = &cx.model.stores;
    let rooms_of = |backend: BackendId| {
        stores
            .rooms
            .iter()
            .filter(move |(id, _)| id.backend == backend)
            .map(|(id, room)| Item::Room(id, room))
    };
    let mut items: Vec<_> = rooms_of(BackendId::Local).collect();
    for (id, backend) in stores.backends.remotes() {
        items.push(Item::Backend(id, backend));
        items.extend(rooms_of(id.clone()));
    }
    List::from_fn(items.len(), move |index| match items[index] {
        Item::Backend(id, backend) => {
            LazyRow::new((backend.name.as_str(), stores.backends.connection(id), cx.look), backend_row)
        }
        Item::Room(id, room) => LazyRow::new(RoomRow::new(id, room, cx), RoomRow::view),
    })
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
    look: Look,
}

impl<'a> RoomRow<'a> {
    fn new(id: &'a RoomId, room: &'a Room, cx: ViewContext<'_>) -> Self {
        let stores = &cx.model.stores;
        let now = cx.time_on(&id.backend);
        let mut agents: Vec<_> = room.agents.values().map(|agent| assess(agent, now)).collect();
        agents.retain(|agent| agent.status != Status::Offline);
        agents.sort_by_key(|agent| urgency(agent.status));
        agents.truncate(MARKS_PER_ROOM);
        Self {
            id,
            title: &room.name,
            statuses: agents.iter().map(|agent| agent.status).collect(),
            expires: expiry(&agents, stores.backends.clock_offset(&id.backend)),
            unread: stores.rooms.unread(id),
            is_current: stores.rooms.is_visible(id),
            look: cx.look,
        }
    }

    fn view(self) -> Element<'static> {
        let Self { id, title, statuses, expires, unread, is_current, look } = self;
        let mut label = vec![format!("Room {title}")];
        label.extend(statuses.iter().map(|status| status.describe().to_owned()));
        if unread > 0 {
            label.push(format!("{unread} unread"));
        }
        let marks = statuses.into_iter().map(|status| status::mark(status, look.theme));
        let link = nav_link(Icon::Hash, title, is_current, Action::OpenRoom(id.clone()).into(), look)
            .key(id)
            .label(label.join(", "))
            .expires(expires)
            .child(row().gap(space::XS).children(marks))
            .children((unread > 0).then(|| badge(unread, look.theme)));
        inset(link)
    }
}
