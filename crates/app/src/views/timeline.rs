//! The whole fleet on one time axis, above any room as it was at the playhead.

mod axis;
mod lanes;

use std::rc::Rc;
use std::time::Duration;

use autopilot_model::room::RoomMessage;
use autopilot_model::stopping::Stopping;
use autopilot_model::timeline::{Lane, Period, RoomSnapshot, TimelineMessage};
use autopilot_model::{Message, Model, words};
use autopilot_protocol::fleet::CallSummary;
use autopilot_protocol::{Timestamp, access};
use wgpui::{
    Context, Edges, Gesture, Id, Label, List, Plot, Point, Rect, Role, Shape, column, list, plot, row, text,
};

use super::status_bar::StatusBar;
use super::thread::ThreadView;
use super::tool_card::Clock;
use super::{screen, thread_id};
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::widgets::{Button, Element, Look, empty_state, legend, notice, spacer};
use axis::Axis;
use lanes::{Lanes, NAME_WIDTH};

const KEYS: &str =
    "← → pan, + − zoom, ↑ ↓ choose an agent, J K its calls, F its failures, and [ ] move the playhead.";
/// While the present moves across the screen, it is drawn at most this often.
const PRESENT_FRAME_MS: f64 = 66.0;
/// The lanes leave this share of the window to the thread below.
const THREAD_SHARE: f32 = 0.58;

pub(crate) fn list_id() -> Id {
    Id::new("lanes")
}

pub(super) fn view<'a>(model: &'a Model, width: f32, look: Look, context: &Context) -> Element<'a> {
    let (theme, timeline, now) = (look.theme, &model.timeline, model.hub_time(Timestamp(context.now.0)));
    let stop = Button::new("Stop all", Message::StopAll(Some(Stopping::Proposed))).icon(Icon::Stop);
    let stop = (model.role() == access::Role::Operator).then(|| stop.view(look));
    let screen = screen(model, "Timeline", [spacer()].into_iter().chain(stop), look);
    let trouble = timeline.trouble.as_ref().map(|cause| {
        column()
            .padding(Edges::all(space::L))
            .child(notice(Icon::Warning, cause, theme.control().color(theme.danger)).role(Role::Alert))
    });
    if timeline.lanes.is_empty() && timeline.moment.is_none() {
        let advice =
            "Each agent that reports to this hub gets a lane here. To see a sample team, run autopilot demo.";
        let empty = timeline
            .is_loaded
            .then(|| empty_state("No tool calls this week", advice, theme).centered_within(520.0));
        return screen
            .children(trouble)
            .child(column().grow().center().padding(Edges::all(space::L)).children(empty));
    }
    let camera = &timeline.camera;
    let is_gliding = camera.is_gliding(now) && !context.environment.reduced_motion;
    let window = if is_gliding { camera.window(now) } else { camera.target(now) };
    let axis = Axis { window, width: width - if look.is_narrow { 0.0 } else { NAME_WIDTH }, now, look };
    // With nothing running, no frame is spent on the present's creeping.
    let is_growing = axis.window.contains(&(now.0 as f64)) && timeline.lanes.iter().any(Lane::has_open_calls);
    let next_pixel = context.now + Duration::from_millis(axis.per_pixel().max(PRESENT_FRAME_MS) as u64);
    let lanes = Lanes { model, axis: axis.clone() };
    let most = (1.0 - THREAD_SHARE) * context.environment.viewport.height;
    let chart = column()
        .key("chart")
        .role(Role::Region)
        .label(format!(
            "Calls from {} to {}",
            look.precise_clock(Timestamp(axis.window.start as i64)),
            look.precise_clock(Timestamp(axis.window.end as i64))
        ))
        .expires(if is_gliding { Some(context.now) } else { is_growing.then_some(next_pixel) })
        .child(ruler(model, &axis))
        .child(column().height(lanes.height(most).min(most)).child(list(list_id(), List::new(lanes))));
    let below = match &timeline.moment {
        Some(moment) => past(model, moment, look),
        None => hint(look),
    };
    screen
        .child(toolbar(model, look))
        .child(chart)
        .child(description(model, now, look))
        .children(trouble)
        .child(below.key("below").grow())
}

fn toolbar(model: &Model, look: Look) -> Element<'static> {
    let theme = look.theme;
    let period = |period| {
        let name = match period {
            Period::Minute => "Minute",
            Period::Hour => "Hour",
            Period::Day => "Day",
            Period::Week => "Week",
        };
        Button::new(name, TimelineMessage::Follow(period))
            .selected(model.timeline.camera.period() == Some(period))
            .view(look)
    };
    let zoom = |label, symbol, factor| {
        Button::new(label, TimelineMessage::StepZoom(factor)).icon_only(symbol).view(look)
    };
    let key = [
        ("Completed", theme.panel.mix(theme.success, 0.55)),
        ("Running", theme.accent),
        ("Waiting for you", theme.warning),
        ("Failed or denied", theme.danger),
    ];
    row()
        .height(look.target(size::HEADER))
        .gap(if look.is_narrow { 0.0 } else { space::XS })
        .padding(Edges {
            left: space::S,
            right: if look.is_narrow { space::XS } else { space::L },
            ..Edges::ZERO
        })
        .clip()
        .children(Period::ALL.map(period))
        .children(look.is_narrow.then(spacer))
        .children([zoom("Zoom out", Icon::ZoomOut, 0.5), zoom("Zoom in", Icon::ZoomIn, 2.0)])
        .children((!look.is_narrow).then(spacer))
        .children((!look.is_narrow).then(|| {
            row().gap(space::M).decorative().children(key.map(|(name, color)| legend(name, color, theme)))
        }))
}

fn ruler(model: &Model, axis: &Axis) -> Element<'static> {
    let (look, theme) = (axis.look, axis.look.theme);
    let height = look.target(size::CONTROL);
    let mut shapes: Vec<_> = axis.ticks().map(|tick| axis.line(tick, height, theme.hairline)).collect();
    let label = |tick| {
        let origin =
            Point::new(axis.x(tick).max(0.0) + space::XS, (height - theme.metadata().line_height) / 2.0);
        Label {
            origin,
            room: axis.width - origin.x,
            text: axis.tick_label(tick),
            style: theme.metadata().tabular(),
        }
    };
    let labels = axis.opening_millisecond().into_iter().chain(axis.ticks()).map(label).collect();
    shapes.push(axis.line(axis.now.0, height, theme.field_border));
    if let Some(time) = model.timeline.playhead {
        let grip = Rect::new(axis.x(time.0) - space::XS, height - space::S, space::S + 1.0, space::S);
        shapes.extend([
            axis.line(time.0, height, theme.accent),
            Shape { rect: grip, color: theme.accent, radius: 2.0 },
        ]);
    }
    let own = axis.clone();
    let on_gesture = move |gesture| match gesture {
        Gesture::Tap(Point { x, .. }) | Gesture::Drag(x, _) => {
            Some(TimelineMessage::Playhead(Some(Timestamp(own.time(x.clamp(0.0, own.width)) as i64))).into())
        }
        _ => own.navigate(gesture),
    };
    let day = look.local(Timestamp(axis.window.start as i64)).format("%a %-d %b");
    let corner = row().width(NAME_WIDTH).padding(Edges::xy(space::L, 0.0)).child(text(day, theme.metadata()));
    row()
        .background(theme.app)
        .border(Edges::xy(0.0, 1.0), theme.hairline)
        .children((!look.is_narrow).then_some(corner))
        .child(
            plot(Plot { shapes, labels, on_gesture: Rc::new(on_gesture) }).width(axis.width).height(height),
        )
}

/// The call under the mouse, or else the chosen one, in words. The buttons do what J and K do.
fn description(model: &Model, now: Timestamp, look: Look) -> Element<'static> {
    let theme = look.theme;
    let words = model.timeline.described_call().map(|deed| {
        let CallSummary {
            agent, name, preview, state, began_at, ended_at, asked_at, answered_at, depth, ..
        } = deed;
        let waited = asked_at.map(|asked| {
            format!(", waited {} for you", words::duration(answered_at.unwrap_or(now).since(asked)))
        });
        let outcome = format!(
            "{}{}, {}{}, at {}",
            state.describe(),
            if *depth > 0 { " in a subagent" } else { "" },
            words::duration(ended_at.unwrap_or(now).since(*began_at)),
            waited.unwrap_or_default(),
            look.precise_clock(*began_at)
        );
        let what = row()
            .shrink()
            .gap(space::S)
            .child(text(name, theme.label()).ellipsis())
            .child(text(preview, theme.control().color(theme.muted)).ellipsis());
        let line = if look.is_narrow { column() } else { row().gap(space::M) };
        line.label(format!("{agent}: {name} {preview}, {outcome}"))
            .child(what.decorative())
            .child(text(outcome, theme.metadata().color(theme.call_color(*state))).ellipsis().decorative())
    });
    let step = |label, symbol, is_forward| {
        Button::new(label, TimelineMessage::StepCall { is_forward, has_failed: false })
            .icon_only(symbol)
            .view(look)
    };
    row()
        .key("description")
        .height(look.target(size::HEADER))
        .padding(Edges { left: space::L, right: space::S, ..Edges::ZERO })
        .border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(
            words
                .unwrap_or_else(|| row().child(text("No call is chosen", theme.metadata())))
                .role(Role::Status)
                .grow(),
        )
        .children([
            step("Previous call", Icon::ChevronLeft, false),
            step("Next call", Icon::ChevronRight, true),
        ])
}

fn hint(look: Look) -> Element<'static> {
    let advice = if look.is_narrow {
        "Tap a bar for its card, or drag along the times. Pinch to zoom."
    } else {
        "Click a bar for its card, or drag along the times to see a thread as it was. Scroll to zoom, and drag to pan."
    };
    let words = empty_state("Look back", advice, look.theme)
        .children((!look.is_narrow).then(|| text(KEYS, look.theme.metadata())));
    column().center().clip().padding(Edges::all(space::L)).child(words.centered_within(560.0))
}

fn past<'a>(model: &'a Model, moment: &'a RoomSnapshot, look: Look) -> Element<'a> {
    let (theme, RoomSnapshot { room, at, conversation }) = (look.theme, moment);
    let name = model.rooms.summary(room).map_or("Room", |room| &room.name);
    let heading = row()
        .gap(space::S)
        .height(look.target(size::HEADER))
        .padding(Edges { left: space::L, right: space::S, ..Edges::ZERO })
        .child(
            text(format!("As of {}", look.precise_clock(*at)), theme.label().color(theme.accent).tabular())
                .role(Role::Heading),
        )
        .child(text(name, theme.control().color(theme.faint)).ellipsis().grow())
        .child(Button::new("Open room", RoomMessage::Open(room.clone())).view(look))
        .child(
            Button::new("Put the playhead away", TimelineMessage::Playhead(None))
                .icon_only(Icon::Cross)
                .view(look),
        );
    let status = StatusBar { board: &conversation.board, now: *at, clock_offset: None, on_agent: None, look };
    let thread = ThreadView { clock: Clock::Stopped(*at), ..ThreadView::new(conversation, model, look) };
    let thread = if conversation.thread.entries().is_empty() {
        column()
            .grow()
            .center()
            .child(text("Nothing had happened here yet.", theme.control().color(theme.muted)))
    } else {
        list(thread_id(model), thread.list())
    };
    column().child(heading).children(status.view()).children(super::find::bar(model, look)).child(thread)
}
