//! The way to every screen, with each room's agents and unread count.

use autopilot_model::room::{RoomMessage, Rooms};
use autopilot_model::storage::Appearance;
use autopilot_model::{Message, Model, Screen};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access;
use autopilot_protocol::board::Standing;
use autopilot_protocol::room::Room;
use wgpui::{
    Color, Context, Edges, Field, Id, List, Role, Rows, Time, Weight, column, fingerprint, list, row, text,
};

use super::status_bar::{connection, expiry, mark, urgency};
use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::widgets::{
    Button, Element, Look, badge, caption, field_frame, icon, labelled_field, notice, spacer, text_field,
};

pub(super) const WIDTH: f32 = 232.0;
const DOTS_PER_ROOM: usize = 4;

pub(super) fn view<'a>(model: &'a Model, look: Look, context: &Context) -> Element<'a> {
    let theme = look.theme;
    let brand = row()
        .height(size::HEADER)
        .gap(space::S)
        .padding(Edges::xy(space::L, 0.0))
        .child(icon(Icon::Navigation, theme.accent))
        .child(text("Autopilot", theme.prose().weight(Weight::Semibold)).decorative());
    let explore = (model.role() == access::Role::Operator)
        .then(|| link(Icon::Search, "Explore", model.screen == Screen::Start, Message::ShowStart, look));
    let repository = (model.repository.as_ref()).map(|repository| {
        link(
            Icon::Repository,
            &repository.title(),
            model.screen == Screen::Repository,
            Message::ShowRepository,
            look,
        )
    });
    let replay = model.replay.as_ref().map(|replay| {
        link(Icon::History, &replay.title, model.screen == Screen::Replay, Message::ShowReplay, look)
    });
    let now = Timestamp(context.now.0).shifted(model.rooms.clock_offset);
    column()
        .key("sidebar")
        .role(Role::Navigation)
        .label("Sidebar")
        .width(WIDTH)
        .background(theme.app)
        .border(Edges { right: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(brand)
        .child(
            column()
                .padding(Edges::xy(space::S, space::XS))
                .children(explore)
                .children(repository)
                .children(replay),
        )
        .child(rooms_heading(model, look))
        .child(list(Id::new("rooms"), List::new(RoomRows { rooms: &model.rooms, now, look })))
        .child(footer(model, look))
}

fn link(symbol: Icon, label: &str, is_current: bool, message: Message, look: Look) -> Element<'static> {
    let theme = look.theme;
    let color = if is_current { theme.text } else { theme.muted };
    row()
        .key(symbol)
        .height(look.target(size::ROW))
        .padding(Edges::xy(space::S, 0.0))
        .gap(space::S)
        .radius(radius::CONTROL)
        .background(if is_current { theme.hover } else { Color::TRANSPARENT })
        .hover(theme.hover)
        .role(Role::Button)
        .label(label)
        .selected(is_current)
        .on_activate(message)
        .child(icon(symbol, color))
        .child(text(label, theme.label().color(color)).ellipsis().grow())
}

fn rooms_heading(model: &Model, look: Look) -> Element<'static> {
    let (theme, rooms) = (look.theme, &model.rooms);
    let can_add = rooms.new_name.is_none() && model.role() >= access::Role::Agent;
    let add = can_add.then(|| {
        Button::new("New room", RoomMessage::Name(Some(String::new()))).icon_only(Icon::Plus).view(look)
    });
    let heading = row()
        .height(look.target(size::ROW))
        .padding(Edges { left: space::S, ..Edges::ZERO })
        .child(caption("Rooms", theme));
    let naming = rooms.new_name.as_ref().map(|name| {
        let description = text_field(
            name,
            "Name, then Enter",
            |name| RoomMessage::Name(Some(name)).into(),
            RoomMessage::Create.into(),
            theme,
        );
        let field = labelled_field(
            Id::new("room name"),
            "Room name",
            Field { style: theme.control(), ..description },
        );
        field_frame(theme).height(look.target(size::ROW)).padding(Edges::xy(space::S, 0.0)).child(field)
    });
    let remark = match &rooms.creation_error {
        Some(error) => {
            Some(notice(Icon::Warning, error, theme.metadata().color(theme.danger)).role(Role::Alert))
        }
        None => (rooms.list.is_empty() && naming.is_none())
            .then(|| text("A room is where your agents report. None yet.", theme.metadata())),
    };
    column()
        .padding(Edges { top: space::S, ..Edges::xy(space::S, 0.0) })
        .child(heading.child(spacer()).children(add))
        .children(naming)
        .children(remark.map(|remark| column().padding(Edges::xy(space::S, space::XS)).child(remark)))
}

fn footer(model: &Model, look: Look) -> Element<'static> {
    let (label, symbol, other) = match look.theme.appearance {
        Appearance::Dark => ("Light theme", Icon::Sun, Appearance::Light),
        Appearance::Light => ("Dark theme", Icon::Moon, Appearance::Dark),
    };
    row()
        .height(size::HEADER)
        .padding(Edges { left: space::L, right: space::S, ..Edges::ZERO })
        .child(connection(&model.rooms.connection, "Connected", look.theme))
        .child(spacer())
        .child(Button::new(label, Message::SetAppearance(other)).icon_only(symbol).view(look).key("theme"))
}

struct RoomRows<'a> {
    rooms: &'a Rooms,
    /// On the backend's clock.
    now: Timestamp,
    look: Look,
}

impl RoomRows<'_> {
    fn is_open(&self, room: &Room) -> bool {
        self.rooms.open.as_ref().is_some_and(|open| open.id == room.id)
    }

    /// The most urgent first.
    fn standings(&self, room: &Room) -> Vec<Standing> {
        let mut standings: Vec<_> = room.agents.values().map(|agent| agent.standing(self.now)).collect();
        standings.retain(|standing| standing.status != autopilot_protocol::board::Status::Offline);
        standings.sort_by_key(|standing| urgency(standing.status));
        standings.truncate(DOTS_PER_ROOM);
        standings
    }
}

impl Rows<Message> for RoomRows<'_> {
    fn item_count(&self) -> usize {
        self.rooms.list.len()
    }

    fn revision(&self, index: usize, _: usize) -> u64 {
        let room = &self.rooms.list[index];
        let statuses: Vec<_> = self.standings(room).iter().map(|standing| standing.status).collect();
        fingerprint((self.look, &room.id, &room.name, self.is_open(room), self.rooms.unread(room), statuses))
    }

    fn build(&self, index: usize, _: usize, _: Time) -> Element<'static> {
        let (theme, room) = (self.look.theme, &self.rooms.list[index]);
        let (standings, unread) = (self.standings(room), self.rooms.unread(room));
        let dots =
            row().gap(space::XS).children(standings.iter().map(|standing| mark(standing.status, theme)));
        let states = standings.iter().map(|standing| standing.status.describe().to_owned());
        let label: Vec<_> = [format!("Room {}", room.name)]
            .into_iter()
            .chain(states)
            .chain((unread > 0).then(|| format!("{unread} unread")))
            .collect();
        let item = link(
            Icon::Hash,
            &room.name,
            self.is_open(room),
            RoomMessage::Open(room.id.clone()).into(),
            self.look,
        )
        .key(&room.id)
        .label(label.join(", "))
        .expires(expiry(&standings, self.rooms.clock_offset))
        .child(dots)
        .children((unread > 0).then(|| badge(unread, theme)));
        column().padding(Edges::xy(space::S, 0.0)).child(item)
    }
}
