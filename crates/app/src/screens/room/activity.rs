//! The activity panel: todos, filters, and the list of events.

use autopilot_model::screens::room::Message;
use autopilot_model::stores::rooms::{ActivityLog, OpenRoom};
use autopilot_protocol::ids::{RoomId, Seq};
use autopilot_protocol::op::Author;
use autopilot_protocol::room::{Activity, EventKind};
use autopilot_protocol::room_state::RoomState;
use wgpui::{Color, Edges, Id, ItemKey, LazyRow, List, ListSource, Role, column, list, row, text};

use crate::icon::Icon;
use crate::theme::{radius, space, strength};
use crate::view::{Element, Look, ViewContext};
use crate::views::todos;
use crate::widgets::{Button, header, notice, spacer};

const WIDTH: f32 = 360.0;
const AGENT_FILTERS: usize = 12;

pub(crate) fn list_id(room: &RoomId) -> Id {
    Id::new(("activity", room))
}

pub(super) fn view<'a>(room: &'a OpenRoom, cx: ViewContext<'a>) -> Element<'a> {
    let OpenRoom { id, activity: log, state, .. } = room;
    let look = cx.look;
    let theme = look.theme;
    let are_inline = cx.model.stores.preferences.shows_inline_events();
    let inline = Button::new("Show in chat", Message::ShowInlineEvents(!are_inline));
    let bar = header(look)
        .child(text("Activity", theme.label()).role(Role::Heading))
        .child(spacer())
        .child(
            inline
                .icon(if are_inline { Icon::SquareCheck } else { Icon::Square })
                .view(look)
                .selected(are_inline),
        )
        .child(Button::new("Close activity", Message::ShowActivity(false)).icon_only(Icon::Cross).view(look));
    let has_older = room.older.can_be_loaded();
    let is_filtered = log.is_filtered();
    // A filter that matches nothing must not pull in a whole week by itself, so then older events are a
    // click away.
    let older = (has_older && is_filtered)
        .then(|| Button::new("Search older events", Message::LoadOlder).outlined().view(look));
    let empty = (log.shown_count() == 0).then(|| {
        text(
            if is_filtered { "No event matches." } else { "No events yet." },
            theme.control().color(theme.faint),
        )
    });
    let events = List::from_source(Events { log, state, look }).follow_end(column()).on_near_start(
        (has_older && !is_filtered && log.shown_count() > 0).then_some(Message::LoadOlder.into()),
    );
    let remarks = (empty.is_some() || older.is_some()).then(|| {
        column().center().gap(space::S).padding(Edges::all(space::L)).children(empty).children(older)
    });
    column()
        .role(Role::Region)
        .label("Activity panel")
        .width(WIDTH)
        .background(theme.panel)
        .border(Edges { left: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(bar)
        .children(todos::view(state, None, list_id(id).child("tasks"), look))
        .child(filters(log, state, look))
        .children(room.remark.as_ref().map(|remark| {
            notice(Icon::Info, remark, theme.metadata())
                .padding(Edges { top: space::M, ..Edges::xy(space::L, 0.0) })
        }))
        .children(remarks)
        .child(list(list_id(id), events))
}

/// The events of one agent, to which the log has been narrowed.
pub(crate) fn of_agent<'a>(
    room: &'a OpenRoom,
    agent: &str,
    load_older: autopilot_model::Message,
    look: Look,
) -> Element<'a> {
    let OpenRoom { id, activity: log, state, .. } = room;
    let theme = look.theme;
    let older = room
        .older
        .can_be_loaded()
        .then(|| Button::new("Search older events", load_older).outlined().view(look));
    let empty =
        (log.shown_count() == 0).then(|| text("No recent events.", theme.control().color(theme.faint)));
    let remarks = (empty.is_some() || older.is_some()).then(|| {
        column().center().gap(space::S).padding(Edges::all(space::L)).children(empty).children(older)
    });
    let plan = todos::view(state, Some(agent), list_id(id).child("tasks"), look);
    let events = List::from_source(Events { log, state, look }).follow_end(column());
    column()
        .grow()
        .role(Role::Region)
        .label("Activity panel")
        .children(plan.map(|plan| column().padding(Edges::all(space::S)).child(plan)))
        .children(remarks)
        .child(list(list_id(id).child(agent), events))
}

fn filters(log: &ActivityLog, state: &RoomState, look: Look) -> Element<'static> {
    let theme = look.theme;
    let chip = |label: &str, is_on: bool, message: Message| {
        let (background, border, ink) = if is_on {
            (theme.accent.opacity(strength::SELECTED), theme.accent, theme.text)
        } else {
            (Color::TRANSPARENT, theme.hairline, theme.muted)
        };
        row()
            .key(label)
            .height(if look.is_narrow { space::XXL } else { space::XL })
            .max_width(WIDTH / 2.0)
            .padding(Edges::xy(space::S, 0.0))
            .radius(radius::CHIP)
            .background(background)
            .hover(if is_on { background } else { theme.hover })
            .border(Edges::all(1.0), border)
            .role(Role::Button)
            .label(format!("Filter: {label}"))
            .selected(is_on)
            .on_activate(message.into())
            .child(text(label, theme.metadata().color(ink)).ellipsis())
    };
    let kinds = EventKind::ALL
        .map(|kind| chip(describe(kind).1, log.kinds.contains(&kind), Message::ToggleKindFilter(kind)));
    let agents = state
        .agents
        .keys()
        .take(AGENT_FILTERS)
        .map(|name| chip(name, log.agents.contains(name), Message::ToggleAgentFilter(name.clone())));
    column()
        .key("filters")
        .gap(space::S)
        .padding(Edges::xy(space::L, space::M))
        .border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(row().wrap().gap(space::XS).children(kinds))
        .children((!state.agents.is_empty()).then(|| row().wrap().gap(space::XS).children(agents)))
}

fn describe(kind: EventKind) -> (Icon, &'static str) {
    match kind {
        EventKind::StatusChange => (Icon::Issue, "Status"),
        EventKind::TaskUpdate => (Icon::ListChecks, "Tasks"),
        EventKind::ToolUse => (Icon::Wrench, "Tools"),
        EventKind::Error => (Icon::Warning, "Errors"),
        EventKind::Metric => (Icon::Activity, "Metrics"),
        EventKind::Other => (Icon::Info, "Other"),
        EventKind::Heartbeat => (Icon::Heart, "Heartbeats"),
    }
}

struct Events<'a> {
    log: &'a ActivityLog,
    state: &'a RoomState,
    look: Look,
}

impl ListSource<autopilot_model::Message> for Events<'_> {
    fn item_count(&self) -> usize {
        self.log.shown_count()
    }

    fn key(&self, index: usize) -> ItemKey {
        self.log.shown(index).seq.into()
    }

    fn row(&self, index: usize, _: usize) -> LazyRow<'_, autopilot_model::Message> {
        let event = self.log.shown(index);
        let time = self.look.clock(event.at);
        let continues = |previous: &Activity| {
            previous.author.name == event.author.name && self.look.clock(previous.at) == time
        };
        let starts_group = index.checked_sub(1).is_none_or(|previous| !continues(self.log.shown(previous)));
        let row = EventRow {
            byline: starts_group.then(|| (self.state.author(&event.author.name), time)),
            kind: event.kind,
            summary: &event.summary,
            is_highlighted: self.log.highlighted == Some(Seq(event.seq)),
            is_last: index + 1 == self.item_count(),
            look: self.look,
        };
        LazyRow::new(row, EventRow::view)
    }
}

#[derive(Hash)]
struct EventRow<'a> {
    /// The author and the time, unless the event before has the same.
    byline: Option<(Author, String)>,
    kind: EventKind,
    summary: &'a str,
    is_highlighted: bool,
    is_last: bool,
    look: Look,
}

impl EventRow<'_> {
    fn view(self) -> Element<'static> {
        let theme = self.look.theme;
        let byline = self.byline.map(|(author, time)| {
            row()
                .gap(space::S)
                .padding(Edges { top: space::M, ..Edges::xy(space::S, 0.0) })
                .child(text(&author.name, theme.label().color(theme.author_color(&author))).ellipsis())
                .child(text(time, theme.metadata()))
        });
        let (symbol, _) = describe(self.kind);
        let color = if self.kind == EventKind::Error { theme.danger } else { theme.muted };
        let line = notice(symbol, self.summary, theme.control().color(color))
            .padding(Edges::xy(space::S, space::XS))
            .radius(radius::CONTROL)
            .when(self.is_highlighted, |line| line.background(theme.hover));
        let bottom = if self.is_last { space::M } else { 0.0 };
        column().padding(Edges { bottom, ..Edges::xy(space::S, 0.0) }).children(byline).child(line)
    }
}
