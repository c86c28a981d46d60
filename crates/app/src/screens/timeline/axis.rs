//! Times as places along the timeline, and the marks on its ruler.

use std::hash::{Hash, Hasher};

use autopilot_model::screens::timeline::{Message, Window};
use autopilot_protocol::Timestamp;
use wgpui::{Color, Gesture, Rect, Shape};

use crate::view::Look;

const LEAST_TICK_GAP: f64 = 88.0;
/// What is this far beyond an edge is cut there, since an `f32` cannot place the far end of a day
/// among milliseconds.
const OVERSHOOT: f64 = 8.0;
const SECOND: i64 = 1_000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const STEPS: [(i64, &[i64]); 5] = [
    (1, &[1, 2, 5, 10, 20, 50, 100, 200, 500]),
    (SECOND, &[1, 2, 5, 10, 15, 30]),
    (MINUTE, &[1, 2, 5, 10, 15, 30]),
    (HOUR, &[1, 2, 3, 6, 12]),
    (Timestamp::DAY, &[1, 2, 4]),
];

#[derive(Clone)]
pub(super) struct Axis {
    pub window: Window,
    pub width: f32,
    /// On the hub's clock.
    pub now: Timestamp,
    pub look: Look,
}

impl Hash for Axis {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self { window, width, now, look } = self;
        (window.start.to_bits(), window.end.to_bits(), width.to_bits(), now, look).hash(hasher);
    }
}

impl Axis {
    pub(super) fn per_pixel(&self) -> f64 {
        (self.window.end - self.window.start) / f64::from(self.width.max(1.0))
    }

    pub(super) fn x(&self, time: i64) -> f32 {
        ((time as f64 - self.window.start) / self.per_pixel())
            .clamp(-OVERSHOOT, f64::from(self.width) + OVERSHOOT) as f32
    }

    pub(super) fn time(&self, x: f32) -> f64 {
        self.window.start + f64::from(x) * self.per_pixel()
    }

    /// A line from top to bottom at `time`.
    pub(super) fn line(&self, time: i64, height: f32, color: Color) -> Shape {
        Shape { rect: Rect::new(self.x(time), 0.0, 1.0, height), color, radius: 0.0 }
    }

    fn step(&self) -> i64 {
        let mut steps = STEPS.iter().flat_map(|(unit, counts)| counts.iter().map(move |count| unit * count));
        steps.find(|step| *step as f64 >= LEAST_TICK_GAP * self.per_pixel()).unwrap_or(7 * Timestamp::DAY)
    }

    /// Round times in the user's zone.
    pub(super) fn ticks(&self) -> impl Iterator<Item = i64> {
        let step = self.step();
        let start = self.window.start.ceil() as i64;
        let first = start + (-self.look.local(Timestamp(start)).0).rem_euclid(step);
        (first..=self.window.end as i64).step_by(step as usize)
    }

    /// The millisecond that began before the left edge, if it is wide enough to need a name.
    pub(super) fn opening_millisecond(&self) -> Option<i64> {
        let next = self.window.start.ceil() as i64;
        (f64::from(self.x(next)) >= LEAST_TICK_GAP).then_some(next - 1)
    }

    pub(super) fn tick_label(&self, time: i64) -> String {
        let local = self.look.local(Timestamp(time));
        local.format(match self.step() {
            ..SECOND => "%H:%M:%S%.3f",
            SECOND..MINUTE => "%H:%M:%S",
            _ if local.0 % Timestamp::DAY == 0 => "%a %-d",
            _ => "%H:%M",
        })
    }

    /// What moves the view, wherever on the timeline it is done.
    pub(super) fn navigate(&self, gesture: Gesture) -> Option<Message> {
        let fraction = |pixels: f32| f64::from(pixels / self.width.max(1.0));
        Some(match gesture {
            Gesture::Drag(_, distance) => Message::Pan(-fraction(distance)),
            Gesture::Pan(distance) => Message::Pan(fraction(distance)),
            Gesture::Zoom { x, factor, is_step } => {
                Message::Zoom { pivot: fraction(x), factor: factor.into(), is_step }
            }
            Gesture::Hover(_) | Gesture::Tap(_) => return None,
        })
    }
}
