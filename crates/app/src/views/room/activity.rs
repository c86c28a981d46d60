//! The activity panel: tasks, filters, and the timeline of events.

use autopilot_model::room::{ActivityLog, Older, OpenRoom, RoomMessage};
use autopilot_model::{Message, Model};
use autopilot_protocol::op::Author;
use autopilot_protocol::room::{Activity, EventKind};
use autopilot_protocol::room_state::RoomState;
use wgpui::{Color, Edges, ItemKey, List, Role, Rows, Time, column, fingerprint, list, row, text};

use super::tasks;
use crate::icon::Icon;
use crate::theme::{radius, space};
use crate::views::activity_id;
use crate::widgets::{Button, Element, Look, header, notice, spacer};

const WIDTH: f32 = 360.0;
const AGENT_FILTERS: usize = 12;

pub(super) fn view<'a>(model: &'a Model, room: &'a OpenRoom, look: Look) -> Element<'a> {
    let (theme, log, board) = (look.theme, &room.activity, &room.conversation.board);
    let are_inline = model.settings.inline_events;
    let inline = Button::new("Show in chat", RoomMessage::ShowInlineEvents(!are_inline));
    let bar = header(look)
        .child(text("Activity", theme.label()).role(Role::Heading))
        .child(spacer())
        .child(
            inline
                .icon(if are_inline { Icon::SquareCheck } else { Icon::Square })
                .view(look)
                .selected(are_inline),
        )
        .child(
            Button::new("Close activity", RoomMessage::ShowActivity(false)).icon_only(Icon::Cross).view(look),
        );
    let has_older = matches!(room.older, Older::Before(_));
    let is_filtered = !log.agents.is_empty() || !log.kinds.is_empty();
    // A filter that matches nothing must not pull in a whole week by itself, so then older events are a click away.
    let older = (has_older && is_filtered)
        .then(|| Button::new("Search older events", RoomMessage::LoadOlder).outlined().view(look));
    let empty = (log.shown_count() == 0).then(|| {
        text(
            if is_filtered { "No event matches." } else { "No events yet." },
            theme.control().color(theme.faint),
        )
    });
    let timeline = List::new(Timeline { log, board, look }).follow_end(column()).on_near_start(
        (has_older && !is_filtered && log.shown_count() > 0).then_some(RoomMessage::LoadOlder.into()),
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
        .children(tasks::view(board, None, activity_id(model).child("tasks"), look))
        .child(filters(log, board, look))
        .children(room.remark.as_ref().map(|remark| {
            notice(Icon::Info, remark, theme.metadata())
                .padding(Edges { top: space::M, ..Edges::xy(space::L, 0.0) })
        }))
        .children(remarks)
        .child(list(activity_id(model), timeline))
}

fn filters(log: &ActivityLog, board: &RoomState, look: Look) -> Element<'static> {
    let theme = look.theme;
    let chip = |label: &str, is_on: bool, message: RoomMessage| {
        let (background, border, ink) = if is_on {
            (theme.accent.opacity(0.16), theme.accent, theme.text)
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
        .map(|kind| chip(describe(kind).1, log.kinds.contains(&kind), RoomMessage::FilterKind(kind)));
    let agents = board
        .agents
        .keys()
        .take(AGENT_FILTERS)
        .map(|name| chip(name, log.agents.contains(name), RoomMessage::FilterAgent(name.clone())));
    column()
        .key("filters")
        .gap(space::S)
        .padding(Edges::xy(space::L, space::M))
        .border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(row().wrap().gap(space::XS).children(kinds))
        .children((!board.agents.is_empty()).then(|| row().wrap().gap(space::XS).children(agents)))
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

struct Timeline<'a> {
    log: &'a ActivityLog,
    board: &'a RoomState,
    look: Look,
}

impl Timeline<'_> {
    /// The author and time over an event, unless the one before it has the same.
    fn byline(&self, index: usize) -> Option<(Author, String)> {
        let group = |activity: &Activity| (activity.author.name.clone(), self.look.clock(activity.at));
        let (name, time) = group(self.log.shown(index));
        let is_new = index
            .checked_sub(1)
            .is_none_or(|previous| group(self.log.shown(previous)) != (name.clone(), time.clone()));
        is_new.then(|| (self.board.author(&name), time))
    }
}

impl Rows<Message> for Timeline<'_> {
    fn item_count(&self) -> usize {
        self.log.shown_count()
    }

    fn key(&self, index: usize) -> ItemKey {
        self.log.shown(index).seq.into()
    }

    fn revision(&self, index: usize, _: usize) -> u64 {
        fingerprint((
            self.look,
            self.byline(index),
            self.log.highlighted == Some(self.log.shown(index).seq),
            index + 1 == self.item_count(),
        ))
    }

    fn build(&self, index: usize, _: usize, _: Time) -> Element<'static> {
        let (theme, activity) = (self.look.theme, self.log.shown(index));
        let byline = self.byline(index).map(|(author, time)| {
            let name = text(&author.name, theme.label().color(theme.author_color(&author))).ellipsis();
            row()
                .gap(space::S)
                .padding(Edges { top: space::M, ..Edges::xy(space::S, 0.0) })
                .child(name)
                .child(text(time, theme.metadata()))
        });
        let style =
            theme.control().color(if activity.kind == EventKind::Error { theme.danger } else { theme.muted });
        let line = notice(describe(activity.kind).0, &activity.summary, style)
            .padding(Edges::xy(space::S, space::XS))
            .radius(radius::CONTROL)
            .when(self.log.highlighted == Some(activity.seq), |line| line.background(theme.hover));
        let bottom = if index + 1 == self.item_count() { space::M } else { 0.0 };
        column().padding(Edges { bottom, ..Edges::xy(space::S, 0.0) }).children(byline).child(line)
    }
}
