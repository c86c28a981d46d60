//! A row for each agent, with a bar for each call.

use std::rc::Rc;

use autopilot_domain::status::assess;
use autopilot_model::timeline::{Lane, Layer, Spot, Stroke, TimelineMessage, TrackIndex};
use autopilot_model::{Message, Model, words};
use autopilot_protocol::op::CallState;
use wgpui::{
    Color, Edges, Gesture, Label, Plot, Point, Rect, Rows, Shape, Time, column, fingerprint, plot, row, text,
};

use super::axis::Axis;
use crate::theme::{size, space};
use crate::views::status_bar::mark;
use crate::widgets::{Element, choice_row};

pub(super) const NAME_WIDTH: f32 = 168.0;
const TRACK: f32 = 20.0;
/// A band shares this out once it has more tracks than fit.
const TALLEST_BAND: f32 = 3.0 * TRACK;
const THINNEST_BAR: f32 = 2.0;
/// Calls closer together than this are drawn as one.
const CELL: f64 = 4.0;
const NARROWEST_LABELLED: f32 = 40.0;

pub(super) struct Lanes<'a> {
    pub model: &'a Model,
    pub axis: Axis,
}

/// Each track, with its top and its height.
fn tracks(lane: &Lane) -> Vec<(TrackIndex, f32, f32)> {
    let (mut top, mut tracks) = (space::S, Vec::new());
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

impl Lanes<'_> {
    /// How tall they all are, or more than `enough`.
    pub(super) fn height(&self, enough: f32) -> f32 {
        let (is_narrow, mut total) = (self.axis.look.is_narrow, 0.0);
        for lane in self.model.timeline.lanes.iter().rev() {
            total += plot_height(lane, is_narrow) + if is_narrow { size::TOUCH } else { 0.0 };
            if total > enough {
                break;
            }
        }
        total
    }

    fn lane_index(&self, position: usize) -> usize {
        self.item_count() - 1 - position
    }

    fn name(&self, index: usize) -> Element<'static> {
        let (look, lane) = (self.axis.look, &self.model.timeline.lanes[index]);
        let room = self.model.rooms.summary(&lane.room);
        let agent = room.and_then(|room| room.agents.get(&lane.agent));
        let author = self.model.rooms.author(&lane.room, &lane.agent);
        let (status, room) = (
            agent.map(|agent| assess(agent, self.axis.now).status),
            room.map_or("a deleted room", |room| &room.name),
        );
        let calls = words::count(lane.call_count() as u64, "call");
        let label = format!(
            "{} in {room}, {calls}{}",
            lane.agent,
            status.map(|status| format!(", {}", status.describe())).unwrap_or_default()
        );
        let is_chosen = self.model.timeline.chosen_lane == Some(index);
        let dot = row().square(size::ICON).center().children(status.map(|status| mark(status, look.theme)));
        let (name, room) = (
            text(&lane.agent, look.theme.label().color(look.theme.author_color(&author))).ellipsis(),
            text(room, look.theme.metadata()).ellipsis(),
        );
        let button = choice_row(label, is_chosen, TimelineMessage::ChooseLane(index).into(), look.theme)
            .radius(0.0)
            .gap(space::S);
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

    fn bars(&self, index: usize) -> Element<'static> {
        let (axis, timeline, theme) = (&self.axis, &self.model.timeline, self.axis.look.theme);
        let lane = &timeline.lanes[index];
        let (tracks, height) = (tracks(lane), plot_height(lane, axis.look.is_narrow));
        let mut shapes: Vec<_> =
            axis.ticks().map(|tick| axis.line(tick, height, theme.hairline.opacity(0.6))).collect();
        let bar = |start: i64, end: i64, top: f32, height: f32| {
            let (left, right) = (axis.x(start), axis.x(end.min(axis.now.0.max(start))));
            // A hair's gap tells calls that follow at once apart.
            Rect::new(
                left,
                top,
                (right - left - 1.0).max(THINNEST_BAR),
                height - if height < TRACK { 1.0 } else { 2.0 },
            )
        };
        let (window, mut labels) =
            (axis.window.start.floor() as i64..axis.window.end.ceil() as i64, Vec::new());
        let style = theme.metadata().color(theme.text);
        for &(track, top, height) in &tracks {
            lane.strokes(track, &window, (CELL * axis.per_pixel()) as i64, |Stroke { layer, time, deed }| {
                let rect = bar(time.start, time.end, top, height);
                let ink = match layer {
                    Layer::Calls => theme.call_color(deed.map_or(CallState::Completed, |deed| deed.state)),
                    Layer::Running => theme.accent,
                    Layer::Waiting => theme.warning,
                    Layer::Failed => theme.danger,
                };
                // Wide bars are quiet enough to carry a name.
                let is_wide = rect.width >= NARROWEST_LABELLED;
                let (quiet, full) = if layer == Layer::Calls { (0.28, 0.55) } else { (0.45, 1.0) };
                let strength = if is_wide && deed.is_some() { quiet } else { full };
                shapes.push(Shape { rect, color: theme.panel.mix(ink, strength), radius: 2.0 });
                if is_wide && deed.is_some() {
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
                if let Some(deed) = deed.filter(|_| is_wide && layer == Layer::Calls && height >= TRACK) {
                    let origin = Point::new(rect.x.max(0.0) + space::XS + 1.0, top + 1.0);
                    let text = if deed.depth > 0 { format!("› {}", deed.name) } else { deed.name.clone() };
                    labels.push(Label { origin, room: rect.right() - origin.x - 2.0, text, style });
                }
            });
        }
        for (call, color) in [(timeline.hovered_call, theme.muted), (timeline.chosen_call, theme.text)] {
            let found = call.filter(|(own, _)| *own == index).and_then(|(_, seq)| lane.call(seq));
            let Some((deed, track)) = found else { continue };
            for (_, top, height) in tracks.iter().filter(|(own, ..)| own == track) {
                let rect = bar(deed.began_at.0, deed.ended_at.map_or(i64::MAX, |end| end.0), *top, *height);
                shapes.extend(outline(rect.expand(1.0), color));
            }
        }
        shapes.push(axis.line(axis.now.0, height, theme.field_border));
        shapes.extend(timeline.playhead.map(|time| axis.line(time.0, height, theme.accent)));

        let (axis, reach) = (axis.clone(), if axis.look.is_narrow { space::M } else { space::XS });
        let on_gesture = move |gesture| {
            let spot = |point: Point| {
                let track = tracks.iter().rfind(|(_, top, _)| *top <= point.y).or(tracks.first());
                let (time, reach) = (axis.time(point.x), f64::from(reach) * axis.per_pixel());
                Spot { lane: index, track: track.map_or((0, 0), |(track, ..)| *track), time, reach }
            };
            match gesture {
                Gesture::Hover(point) => Some(TimelineMessage::Hover(point.map(spot)).into()),
                Gesture::Tap(point) => Some(TimelineMessage::Pick(spot(point)).into()),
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

impl Rows<Message> for Lanes<'_> {
    fn item_count(&self) -> usize {
        self.model.timeline.lanes.len()
    }

    fn revision(&self, position: usize, _: usize) -> u64 {
        let (Axis { window, now, look, .. }, timeline) = (&self.axis, &self.model.timeline);
        let attention =
            (timeline.playhead, timeline.chosen_lane, timeline.chosen_call, timeline.hovered_call);
        fingerprint((
            look,
            window.start.to_bits(),
            window.end.to_bits(),
            now,
            timeline.revision,
            attention,
            self.lane_index(position),
        ))
    }

    fn build(&self, position: usize, _: usize, _: Time) -> Element<'static> {
        let (index, look) = (self.lane_index(position), self.axis.look);
        let lane = if look.is_narrow { column() } else { row().align_stretch() };
        lane.border(Edges { bottom: 1.0, ..Edges::ZERO }, look.theme.hairline)
            .child(self.name(index))
            .child(self.bars(index))
    }
}
