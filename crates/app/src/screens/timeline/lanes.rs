//! A row for each agent, with a bar for each call.

use std::rc::Rc;

use autopilot_domain::status::assess;
use autopilot_model::screens::timeline::{
    CallRef, Lane, LanePoint, Layer, Message, Stroke, TimelineScreen, TrackIndex,
};
use autopilot_model::words;
use autopilot_protocol::Timestamp;
use autopilot_protocol::ids::Seq;
use autopilot_protocol::op::{Author, CallState};
use autopilot_protocol::room_state::Status;
use wgpui::{Color, Edges, Gesture, Label, LazyRow, List, Plot, Point, Rect, Shape, column, plot, row, text};

use super::axis::Axis;
use crate::theme::{size, space, strength};
use crate::view::{Element, ViewContext};
use crate::widgets::choice_row;
use crate::widgets::status::mark;

pub(super) const NAME_WIDTH: f32 = 168.0;
const TRACK: f32 = 20.0;
/// A band shares this out once it has more tracks than fit.
const TALLEST_BAND: f32 = 3.0 * TRACK;
const THINNEST_BAR: f32 = 2.0;
/// Calls closer together than this are drawn as one.
const CELL: f64 = 4.0;
const NARROWEST_LABELLED: f32 = 40.0;

/// Each track, with its top and its height.
fn tracks(lane: &Lane) -> Vec<(TrackIndex, f32, f32)> {
    let mut top = space::S;
    let mut tracks = Vec::new();
    for (band, count) in lane.track_counts().enumerate() {
        let height = (TALLEST_BAND / count as f32).clamp(THINNEST_BAR + 1.0, TRACK).floor();
        for track in 0..count {
            tracks.push(((band, track), top, height));
            top += height;
        }
    }
    tracks
}

fn plot_height(lane: &Lane, is_narrow: bool) -> f32 {
    let bottom = tracks(lane).last().map_or(0.0, |(_, top, height)| top + height);
    (bottom + space::S).max(if is_narrow { size::ROW } else { size::TOUCH + space::XS })
}

/// How tall all lanes are, or `most` if that is less.
pub(super) fn height(screen: &TimelineScreen, is_narrow: bool, most: f32) -> f32 {
    let mut total = 0.0;
    for lane in screen.lanes.iter().rev() {
        total += plot_height(lane, is_narrow) + if is_narrow { size::TOUCH } else { 0.0 };
        if total > most {
            return most;
        }
    }
    total
}

/// The lane that was heard of last is on top.
pub(super) fn list<'a>(screen: &'a TimelineScreen, axis: Axis, cx: ViewContext<'a>) -> List<'a, Message> {
    let rooms = &cx.model.stores.rooms;
    List::from_fn(screen.lanes.len(), move |position| {
        let index = screen.lanes.len() - 1 - position;
        let lane = &screen.lanes[index];
        let room = rooms.get(&lane.room);
        let in_this_lane =
            |call: Option<CallRef>| call.filter(|call| call.lane == index).map(|call| call.seq);
        let row = LaneRow {
            index,
            lane,
            room_title: room.map_or("a deleted room", |room| &room.name),
            author: rooms.author(&lane.room, &lane.agent),
            status: room
                .and_then(|room| room.agents.get(&lane.agent))
                .map(|agent| assess(agent, axis.now))
                .map(|assessment| (assessment.status, assessment.describe())),
            is_chosen: screen.chosen_lane == Some(index),
            hovered_call: in_this_lane(screen.hovered_call),
            chosen_call: in_this_lane(screen.chosen_call),
            playhead: screen.playhead,
            axis: axis.clone(),
        };
        LazyRow::new(row, LaneRow::view)
    })
}

#[derive(Hash)]
struct LaneRow<'a> {
    index: usize,
    lane: &'a Lane,
    room_title: &'a str,
    author: Author,
    /// With its words.
    status: Option<(Status, &'static str)>,
    is_chosen: bool,
    hovered_call: Option<Seq>,
    chosen_call: Option<Seq>,
    playhead: Option<Timestamp>,
    axis: Axis,
}

impl LaneRow<'_> {
    fn view(self) -> Element<'static, Message> {
        let look = self.axis.look;
        let lane = if look.is_narrow { column() } else { row().align_stretch() };
        lane.border(Edges { bottom: 1.0, ..Edges::ZERO }, look.theme.hairline)
            .child(self.name())
            .child(self.bars())
    }

    fn name(&self) -> Element<'static, Message> {
        let Self { index, lane, room_title: room, status, is_chosen, .. } = *self;
        let look = self.axis.look;
        let calls = words::count(lane.call_count() as u64, "call");
        let label = format!(
            "{} in {room}, {calls}{}",
            lane.agent,
            status.map(|(_, words)| format!(", {words}")).unwrap_or_default()
        );
        let dot =
            row().square(size::ICON).center().children(status.map(|(status, _)| mark(status, look.theme)));
        let name =
            text(&lane.agent, look.theme.label().color(look.theme.author_color(&self.author))).ellipsis();
        let room = text(room, look.theme.metadata()).ellipsis();
        let button =
            choice_row(label, is_chosen, Message::ChooseLane(index), look.theme).radius(0.0).gap(space::S);
        if look.is_narrow {
            return button.height(size::TOUCH).padding(Edges::xy(space::S, 0.0)).children([dot, name, room]);
        }
        button
            .width(NAME_WIDTH)
            .align_start()
            .padding(Edges::xy(space::M, space::XS + 2.0))
            .child(row().height(look.theme.label().line_height).child(dot))
            .child(column().grow().child(name).child(room))
    }

    fn bars(&self) -> Element<'static, Message> {
        let Self { index, lane, ref axis, .. } = *self;
        let theme = axis.look.theme;
        let tracks = tracks(lane);
        let height = plot_height(lane, axis.look.is_narrow);
        let mut shapes: Vec<_> = axis
            .ticks()
            .map(|tick| axis.line(tick, height, theme.hairline.opacity(strength::GUIDE)))
            .collect();
        let bar = |start: i64, end: i64, top: f32, height: f32| {
            let left = axis.x(start);
            let right = axis.x(end.min(axis.now.0.max(start)));
            // A hair's gap tells calls that follow at once apart.
            Rect::new(
                left,
                top,
                (right - left - 1.0).max(THINNEST_BAR),
                height - if height < TRACK { 1.0 } else { 2.0 },
            )
        };
        let window = axis.window.start.floor() as i64..axis.window.end.ceil() as i64;
        let mut labels = Vec::new();
        let style = theme.metadata().color(theme.text);
        for &(track, top, height) in &tracks {
            lane.strokes(track, &window, (CELL * axis.per_pixel()) as i64, |Stroke { layer, time, call }| {
                let rect = bar(time.start, time.end, top, height);
                let ink = match layer {
                    Layer::Calls => theme.call_color(call.map_or(CallState::Completed, |call| call.state)),
                    Layer::Running => theme.accent,
                    Layer::Waiting => theme.warning,
                    Layer::Failed => theme.danger,
                };
                // Wide bars are quiet enough to carry a name.
                let is_wide = rect.width >= NARROWEST_LABELLED;
                let (quiet, full) = if layer == Layer::Calls {
                    (strength::LABELLED_BAR, strength::BAR)
                } else {
                    (strength::LABELLED_URGENT_BAR, 1.0)
                };
                let share = if is_wide && call.is_some() { quiet } else { full };
                shapes.push(Shape { rect, color: theme.panel.mix(ink, share), radius: 2.0 });
                if is_wide && call.is_some() {
                    // Its foot has the colour of the legend.
                    let foot = Rect { y: rect.bottom() - THINNEST_BAR, height: THINNEST_BAR, ..rect };
                    shapes.push(Shape { rect: foot, color: theme.panel.mix(ink, full), radius: 0.0 });
                }
                if layer == Layer::Failed {
                    // Its tick above the bar tells it apart without colour.
                    shapes.push(Shape {
                        rect: Rect::new(rect.x, top - 3.0, THINNEST_BAR, rect.height + 3.0),
                        color: ink,
                        radius: 0.0,
                    });
                }
                if let Some(call) = call.filter(|_| is_wide && layer == Layer::Calls && height >= TRACK) {
                    let origin = Point::new(rect.x.max(0.0) + space::XS + 1.0, top + 1.0);
                    let text = if call.depth > 0 { format!("› {}", call.name) } else { call.name.clone() };
                    labels.push(Label { origin, room: rect.right() - origin.x - 2.0, text, style });
                }
            });
        }
        for (seq, color) in [(self.hovered_call, theme.muted), (self.chosen_call, theme.text)] {
            let Some((call, track)) = seq.and_then(|seq| lane.call(seq)) else { continue };
            for (_, top, height) in tracks.iter().filter(|(index, ..)| index == track) {
                let rect = bar(call.began_at.0, call.ended_at.map_or(i64::MAX, |end| end.0), *top, *height);
                shapes.extend(outline(rect.expand(1.0), color));
            }
        }
        shapes.push(axis.line(axis.now.0, height, theme.field_border));
        shapes.extend(self.playhead.map(|time| axis.line(time.0, height, theme.accent)));

        let axis = axis.clone();
        let reach = if axis.look.is_narrow { space::M } else { space::XS };
        let on_gesture = move |gesture| {
            let lane_point = |point: Point| {
                let track = tracks.iter().rfind(|(_, top, _)| *top <= point.y).or(tracks.first());
                let time = axis.time(point.x);
                let reach = f64::from(reach) * axis.per_pixel();
                LanePoint { lane: index, track: track.map_or((0, 0), |(track, ..)| *track), time, reach }
            };
            match gesture {
                Gesture::Hover(point) => Some(Message::Hover(point.map(lane_point))),
                Gesture::Tap(point) => Some(Message::Click(lane_point(point))),
                _ => axis.navigate(gesture),
            }
        };
        plot(Plot { shapes, labels, on_gesture: Rc::new(on_gesture) }).width(self.axis.width).height(height)
    }
}

fn outline(Rect { x, y, width, height }: Rect, color: Color) -> [Shape; 4] {
    [
        (x, y, width, 1.0),
        (x, y + height - 1.0, width, 1.0),
        (x, y, 1.0, height),
        (x + width - 1.0, y, 1.0, height),
    ]
    .map(|(x, y, width, height)| Shape { rect: Rect::new(x, y, width, height), color, radius: 0.0 })
}
