//! The way to every screen, with each room's agents and unread count.

mod rooms;

use autopilot_model::cost::{BudgetStatus, CostMessage};
use autopilot_model::room::{BackendMessage, RoomMessage};
use autopilot_model::rules::RuleMessage;
use autopilot_model::storage::Appearance;
use autopilot_model::timeline::TimelineMessage;
use autopilot_model::{Message, Model, Screen};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access;
use autopilot_protocol::backend::locate;
use wgpui::{Context, Edges, Id, List, Role, Weight, column, list, row, text};

use super::connections;
use super::status_bar::connection;
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::widgets::{
    Button, Element, Look, caption, choice_row, compact_field, icon, notice, spacer, text_field,
};
use rooms::RoomRows;

pub(super) const WIDTH: f32 = 232.0;

pub(super) fn view<'a>(model: &'a Model, look: Look, context: &Context) -> Element<'a> {
    let theme = look.theme;
    let brand = row()
        .height(look.target(size::HEADER))
        .gap(space::S)
        .padding(Edges::xy(space::L, 0.0))
        .child(icon(Icon::Navigation, theme.accent))
        .child(text("Autopilot", theme.prose().weight(Weight::Semibold)).decorative());
    let explore = (model.role() == access::Role::Operator)
        .then(|| link(Icon::Search, "Explore", model.screen == Screen::Start, Message::ShowStart, look));
    let waiting = model.inbox.items.len() as u64;
    let inbox = link(
        Icon::Inbox,
        "Inbox",
        model.screen == Screen::Inbox,
        autopilot_model::inbox::InboxMessage::Show.into(),
        look,
    );
    let inbox = inbox.when(waiting > 0, |inbox| {
        inbox.label(format!("Inbox, {waiting} waiting")).child(crate::widgets::badge(waiting, theme))
    });
    let timeline = link(
        Icon::Timeline,
        "Timeline",
        model.screen == Screen::Timeline,
        TimelineMessage::Show.into(),
        look,
    );
    let mut cost = link(Icon::Coins, "Cost", model.screen == Screen::Cost, CostMessage::Show.into(), look);
    if let Some((strain, words)) = model.cost.strain() {
        let word = if strain == BudgetStatus::Over { "over budget" } else { "near budget" };
        cost = cost
            .label(format!("Cost. {words}"))
            .child(text(word, theme.metadata().color(super::cost::strain_color(strain, look))));
    }
    let repository = (model.repository.as_ref()).map(|repository| {
        link(
            Icon::Repository,
            &repository.title(),
            model.screen == Screen::Repository,
            Message::ShowRepository,
            look,
        )
    });
    let replay = model.replay.iter().flat_map(|replay| {
        replay.threads.iter().enumerate().map(|(index, thread)| {
            let is_current = model.screen == Screen::Replay && replay.shown == index;
            link(Icon::History, &thread.title, is_current, Message::ShowReplay(index), look)
                .key(("replay", index))
        })
    });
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
                .children([inbox, timeline, cost])
                .children(repository)
                .children(replay),
        )
        .child(rooms_heading(model, look))
        .child(list(Id::new("rooms"), List::new(RoomRows::new(&model.rooms, Timestamp(context.now.0), look))))
        .child(footer(model, look))
}

fn link(symbol: Icon, label: &str, is_current: bool, message: Message, look: Look) -> Element<'static> {
    let theme = look.theme;
    let color = if is_current { theme.text } else { theme.muted };
    choice_row(label, is_current, message, theme)
        .key(symbol)
        .height(look.target(size::ROW))
        .padding(Edges::xy(space::S, 0.0))
        .gap(space::S)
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
        compact_field(Id::new("room name"), "Room name", description, look)
    });
    let remark = match &rooms.creation_error {
        Some(error) => {
            Some(notice(Icon::Warning, error, theme.metadata().color(theme.danger)).role(Role::Alert))
        }
        None => (rooms.list.iter().all(|room| !locate(&room.id).0.is_empty()) && naming.is_none())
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
        .height(look.target(size::HEADER))
        .padding(Edges { left: space::L, right: space::S, ..Edges::ZERO })
        .child(
            connection(&model.rooms.backends.health("").connection, "Connected", look.theme).shrink().clip(),
        )
        .child(spacer())
        .children((model.role() == access::Role::Operator).then(|| {
            Button::new("Connections", connections::message(BackendMessage::Show(true)))
                .icon_only(Icon::Link)
                .view(look)
        }))
        .children(
            (model.role() == access::Role::Operator)
                .then(|| Button::new("Settings", RuleMessage::Show).icon_only(Icon::Settings).view(look)),
        )
        .children((!look.is_narrow).then(|| {
            Button::new("Keyboard shortcuts", Message::ShowShortcuts(true))
                .icon_only(Icon::Keyboard)
                .view(look)
        }))
        .child(Button::new(label, Message::SetAppearance(other)).icon_only(symbol).view(look).key("theme"))
}
