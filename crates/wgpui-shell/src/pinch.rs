//! Two fingers as a pinch.

use wgpui::{Input, Point};

/// How far apart the fingers last were.
#[derive(Default)]
pub(crate) struct Pinch(Option<f32>);

impl Pinch {
    /// Takes in where all fingers are.
    pub(crate) fn follow(&mut self, fingers: &[Point]) -> Option<Input> {
        let before = self.0.take();
        let [one, other] = fingers else { return None };
        let apart = *self.0.insert((one.x - other.x).hypot(one.y - other.y).max(1.0));
        let middle = Point::new(one.x.midpoint(other.x), one.y.midpoint(other.y));
        Some(Input::Pinch(middle, apart / before.unwrap_or(apart)))
    }
}
