//! The whole fleet on one time axis, above any room as it was at the playhead.

mod axis;
mod lanes;

use std::rc::Rc;
use std::time::Duration;

use autopilot_model::command::Command;
use autopilot_model::screens::timeline::{LIST, Lane, Message, Period, RoomSnapshot, TimelineScreen};
use autopilot_model::{Action, ThreadId, words};
use autopilot_protocol::Timestamp;
use autopilot_protocol::fleet::CallSummary;
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::op::CallState;
use wgpui::{Edges, Gesture, Id, Label, Plot, Point, Rect, Role, Shape, column, list, plot, row, text};

use crate::icon::Icon;
use crate::theme::{size, space, strength};
use crate::view::{Element, Look, ViewContext};
use crate::views::find;
use crate::views::names::Names;
use crate::views::page::Page;
use crate::views::status_bar::StatusBar;
use crate::views::thread::ThreadView;
use crate::views::tool_card::Clock;
use crate::widgets::{Button, empty_state, error_notice, legend, spacer};
use axis::Axis;
use lanes::NAME_WIDTH;

const KEYS: &str =
    "← → pan, + − zoom, ↑ ↓ choose an agent, J K its calls, F its failures, and [ ] move the playhead.";
const NO_CALLS: &str =
    "Each agent that reports to this hub gets a lane here. To see a sample team, run autopilot demo.";
const TOUCH_HINT: &str = "Tap a bar for its card, or drag along the times. Pinch to zoom.";
const MOUSE_HINT: &str = "Click a bar for its card, or drag along the times to see a thread as it was. \
    Scroll to zoom, and drag to pan.";
const HINT_WIDTH: f32 = 560.0;
/// While the present moves across the screen, it is drawn at most this often.
const PRESENT_FRAME_MS: f64 = 66.0;
/// The lanes leave this share of the window to the thread below.
const THREAD_SHARE: f32 = 0.58;

pub(super) fn view<'a>(
    screen: &'a TimelineScreen,
    cx: ViewContext<'a>,
) -> Page<'a, autopilot_model::Message> {
    let look = cx.look;
    let theme = look.theme;
    let now = cx.time_on(&BackendId::Local);
    let stop = Button::new("Stop all", Command::StopAllAgents).icon(Icon::Stop);
    let page = Page::new("Timeline")
        .controls([spacer()])
        .controls(cx.model.stores.is_operator().then(|| stop.view(look)));
    let error = screen.error.as_ref().map(|error| error_notice(&error.message, theme.control(), theme));
    let error = error.map(|error| column().padding(Edges::all(space::L)).child(error));
    if screen.lanes.is_empty() && screen.snapshot.is_none() {
        let empty =
            empty_state("No tool calls this week", NO_CALLS, theme).centered_within(size::EMPTY_STATE);
        let body = column().grow().center().padding(Edges::all(space::L));
        return page.children(error).child(body.children(screen.is_loaded.then_some(empty)));
    }
    let own_parts = [toolbar(screen, look), chart(screen, now, cx), description(screen, now, look)];
    let below = match &screen.snapshot {
        Some(shown) => snapshot(shown, cx),
        None => hint(look),
    };
    page.children(own_parts.map(|part| part.map(Into::into))).children(error).child(below.key("below").grow())
}

/// The ruler and the lanes.
fn chart<'a>(screen: &'a TimelineScreen, now: Timestamp, cx: ViewContext<'a>) -> Element<'a, Message> {
    let look = cx.look;
    let is_gliding = screen.camera.is_gliding(now) && !cx.environment.reduced_motion;
    let window = if is_gliding { screen.camera.window(now) } else { screen.camera.target(now) };
    let axis =
        Axis { window, width: cx.screen_width() - if look.is_narrow { 0.0 } else { NAME_WIDTH }, now, look };
    // With nothing running, no frame is spent on the present's creeping.
    let is_growing = axis.window.contains(&(now.0 as f64)) && screen.lanes.iter().any(Lane::has_open_calls);
    let next_pixel = cx.now + Duration::from_millis(axis.per_pixel().max(PRESENT_FRAME_MS) as u64);
    let height = lanes::height(screen, look.is_narrow, (1.0 - THREAD_SHARE) * cx.viewport().height);
    let [start, end] =
        [axis.window.start, axis.window.end].map(|time| look.precise_clock(Timestamp(time as i64)));
    column()
        .key("chart")
        .role(Role::Region)
        .label(format!("Calls from {start} to {end}"))
        .expires(if is_gliding { Some(cx.now) } else { is_growing.then_some(next_pixel) })
        .child(ruler(screen, &axis))
        .child(column().height(height).child(list(Id::new(LIST), lanes::list(screen, axis, cx))))
}

fn toolbar(screen: &TimelineScreen, look: Look) -> Element<'static, Message> {
    let theme = look.theme;
    let period = |period| {
        let name = match period {
            Period::Minute => "Minute",
            Period::Hour => "Hour",
            Period::Day => "Day",
            Period::Week => "Week",
        };
        Button::new(name, Message::Follow(period)).selected(screen.camera.period() == Some(period)).view(look)
    };
    let zoom =
        |label, symbol, factor| Button::new(label, Message::StepZoom(factor)).icon_only(symbol).view(look);
    let key = [
        ("Completed", theme.panel.mix(theme.success, strength::BAR)),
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

fn ruler(screen: &TimelineScreen, axis: &Axis) -> Element<'static, Message> {
    let look = axis.look;
    let theme = look.theme;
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
    if let Some(time) = screen.playhead {
        let grip = Rect::new(axis.x(time.0) - space::XS, height - space::S, space::S + 1.0, space::S);
        shapes.extend([
            axis.line(time.0, height, theme.accent),
            Shape { rect: grip, color: theme.accent, radius: 2.0 },
        ]);
    }
    let ruler = axis.clone();
    let on_gesture = move |gesture| match gesture {
        Gesture::Tap(Point { x, .. }) | Gesture::Drag(x, _) => {
            Some(Message::Playhead(Some(Timestamp(ruler.time(x.clamp(0.0, ruler.width)) as i64))))
        }
        _ => ruler.navigate(gesture),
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
fn description(screen: &TimelineScreen, now: Timestamp, look: Look) -> Element<'static, Message> {
    let theme = look.theme;
    let words = screen.described_call().map(|call| {
        let CallSummary {
            agent, name, preview, state, began_at, ended_at, asked_at, answered_at, depth, ..
        } = call;
        let waited = asked_at.map(|asked| {
            format!(", waited {} for you", words::duration(answered_at.unwrap_or(now).since(asked)))
        });
        // The hub knows when it gave up on a lost call, and not when that ended.
        let length = (*state != CallState::Lost)
            .then(|| format!(", {}", words::duration(ended_at.unwrap_or(now).since(*began_at))));
        let outcome = format!(
            "{}{}{}{}, at {}",
            state.describe(),
            if *depth > 0 { " in a subagent" } else { "" },
            length.unwrap_or_default(),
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
    let step = |label, symbol, message: Message| Button::new(label, message).icon_only(symbol).view(look);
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
            step("Previous call", Icon::ChevronLeft, Message::PreviousCall),
            step("Next call", Icon::ChevronRight, Message::NextCall),
        ])
}

fn hint(look: Look) -> Element<'static> {
    let advice = if look.is_narrow { TOUCH_HINT } else { MOUSE_HINT };
    let hint = empty_state("Look back", advice, look.theme)
        .children((!look.is_narrow).then(|| text(KEYS, look.theme.metadata())));
    column().center().clip().padding(Edges::all(space::L)).child(hint.centered_within(HINT_WIDTH))
}

fn snapshot<'a>(snapshot: &'a RoomSnapshot, cx: ViewContext<'a>) -> Element<'a> {
    let RoomSnapshot { room, at, conversation } = snapshot;
    let look = cx.look;
    let theme = look.theme;
    let time =
        text(format!("As of {}", look.precise_clock(*at)), theme.label().color(theme.accent).tabular());
    let title = cx.model.stores.rooms.title(room).unwrap_or("Room");
    let heading = row()
        .gap(space::S)
        .height(look.target(size::HEADER))
        .padding(Edges { left: space::L, right: space::S, ..Edges::ZERO })
        .child(time.role(Role::Heading))
        .child(text(title, theme.control().color(theme.faint)).ellipsis().grow())
        .child(Button::new("Open room", Action::OpenRoom(room.clone())).view(look))
        .child(
            Button::new("Put the playhead away", Message::Playhead(None)).icon_only(Icon::Cross).view(look),
        );
    let thread = if conversation.thread.entries().is_empty() {
        column()
            .grow()
            .center()
            .child(text("Nothing had happened here yet.", theme.control().color(theme.muted)))
    } else {
        let thread = ThreadView::new(ThreadId::Snapshot, &conversation.thread, &conversation.state, cx);
        let user = cx.model.stores.host_of(room);
        // A snapshot is one page of its room.
        ThreadView {
            clock: Clock::Stopped(*at),
            has_older: true,
            names: Names { user, ..Names::default() },
            ..thread
        }
        .view()
    };
    column()
        .child(heading)
        .children(StatusBar::frozen(&conversation.state, *at, look).view())
        .children(find::bar(&ThreadId::Snapshot, cx))
        .child(thread)
}
