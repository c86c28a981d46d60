//! The room list: the hub's rooms, and then each connection with its own.

use autopilot_domain::status::{Assessment, assess};
use autopilot_model::Message;
use autopilot_model::room::{BackendMessage, RoomMessage, Rooms};
use autopilot_protocol::Timestamp;
use autopilot_protocol::backend::{Backend, locate};
use autopilot_protocol::room::Room;
use autopilot_protocol::room_state::Status;
use wgpui::{Edges, Role, Rows, Time, Weight, column, fingerprint, row, text};

use super::link;
use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::views::connections;
use crate::views::status_bar::{connection, expiry, mark, urgency};
use crate::widgets::{Element, Look, badge};

const MARKS_PER_ROOM: usize = 4;

enum Item<'a> {
    Backend(&'a Backend),
    Room(&'a Room),
}

pub(super) struct RoomRows<'a> {
    rooms: &'a Rooms,
    items: Vec<Item<'a>>,
    now: Timestamp,
    look: Look,
}

impl<'a> RoomRows<'a> {
    pub(super) fn new(rooms: &'a Rooms, now: Timestamp, look: Look) -> Self {
        let rooms_of = |backend: &'a str| {
            rooms.list.iter().filter(move |room| locate(&room.id).0 == backend).map(Item::Room)
        };
        let connected = rooms
            .backends
            .iter()
            .flat_map(|backend| [Item::Backend(backend)].into_iter().chain(rooms_of(&backend.id)));
        Self { rooms, items: rooms_of("").chain(connected).collect(), now, look }
    }

    fn is_open(&self, room: &Room) -> bool {
        self.rooms.open.as_ref().is_some_and(|open| open.id == room.id)
    }

    /// The most urgent first.
    fn standings(&self, room: &Room) -> Vec<Assessment> {
        let now = self.now.shifted(self.rooms.clock_offset(&room.id));
        let mut standings: Vec<_> = room.agents.values().map(|agent| assess(agent, now)).collect();
        standings.retain(|standing| standing.status != Status::Offline);
        standings.sort_by_key(|standing| urgency(standing.status));
        standings.truncate(MARKS_PER_ROOM);
        standings
    }

    fn room(&self, room: &Room) -> Element<'static> {
        let (theme, standings, unread) = (self.look.theme, self.standings(room), self.rooms.unread(room));
        let states = standings.iter().map(|standing| standing.status.describe().to_owned());
        let label: Vec<_> = [format!("Room {}", room.name)]
            .into_iter()
            .chain(states)
            .chain((unread > 0).then(|| format!("{unread} unread")))
            .collect();
        link(Icon::Hash, &room.name, self.is_open(room), RoomMessage::Open(room.id.clone()).into(), self.look)
            .key(&room.id)
            .label(label.join(", "))
            .expires(expiry(&standings, self.rooms.clock_offset(&room.id)))
            .child(
                row().gap(space::XS).children(standings.iter().map(|standing| mark(standing.status, theme))),
            )
            .children((unread > 0).then(|| badge(unread, theme)))
    }

    fn backend(&self, backend: &Backend) -> Element<'static> {
        let theme = self.look.theme;
        let heading = row()
            .height(self.look.target(size::ROW))
            .padding(Edges::xy(space::S, 0.0))
            .gap(space::S)
            .radius(radius::CONTROL)
            .hover(theme.hover)
            .role(Role::Button)
            .label(format!("Connection {}", backend.name))
            .on_activate(connections::message(BackendMessage::Show(true)))
            .child(text(&backend.name, theme.metadata().weight(Weight::Medium)).ellipsis().grow())
            .child(connection(&self.rooms.backends.health(&backend.id).connection, "", theme));
        column().padding(Edges { top: space::S, ..Edges::ZERO }).child(heading)
    }
}

impl Rows<Message> for RoomRows<'_> {
    fn item_count(&self) -> usize {
        self.items.len()
    }

    fn revision(&self, index: usize, _: usize) -> u64 {
        match self.items[index] {
            Item::Backend(backend) => {
                fingerprint((self.look, backend, self.rooms.backends.health(&backend.id).connection))
            }
            Item::Room(room) => {
                let statuses: Vec<_> = self.standings(room).iter().map(|standing| standing.status).collect();
                fingerprint((
                    self.look,
                    &room.id,
                    &room.name,
                    self.is_open(room),
                    self.rooms.unread(room),
                    statuses,
                ))
            }
        }
    }

    fn build(&self, index: usize, _: usize, _: Time) -> Element<'static> {
        column().padding(Edges::xy(space::S, 0.0)).child(match self.items[index] {
            Item::Backend(backend) => self.backend(backend),
            Item::Room(room) => self.room(room),
        })
    }
}
