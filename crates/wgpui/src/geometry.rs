//! Points, sizes and rectangles, in logical pixels unless a name says otherwise.

use std::ops::{Add, Sub};

/// A position or a displacement.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// Rightwards.
    pub x: f32,
    /// Downwards.
    pub y: f32,
}

impl Point {
    /// The point at `x`, `y`.
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    pub(crate) fn distance(self, other: Self) -> f32 {
        (other.x - self.x).hypot(other.y - self.y)
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

/// A width and a height.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    /// Horizontal extent.
    pub width: f32,
    /// Vertical extent.
    pub height: f32,
}

impl Size {
    /// A size of `width` by `height`.
    pub const fn new(width: f32, height: f32) -> Self {
        Self { width, height }
    }
}

/// One distance for each side of a box.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Edges {
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
    pub left: f32,
}

impl Edges {
    /// No distance on any side.
    pub const ZERO: Self = Self::all(0.0);

    /// The same distance on every side.
    pub const fn all(distance: f32) -> Self {
        Self::xy(distance, distance)
    }

    /// `x` on the left and right, `y` at the top and bottom.
    pub const fn xy(x: f32, y: f32) -> Self {
        Self { top: y, right: x, bottom: y, left: x }
    }
}

/// An axis-aligned rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// The left edge.
    pub x: f32,
    /// The top edge.
    pub y: f32,
    /// Horizontal extent.
    pub width: f32,
    /// Vertical extent.
    pub height: f32,
}

impl Rect {
    /// The rectangle whose top left corner is at `x`, `y`.
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { x, y, width, height }
    }

    /// A rectangle of `size` at the origin.
    pub const fn of_size(size: Size) -> Self {
        Self::new(0.0, 0.0, size.width, size.height)
    }

    /// A rectangle of no size.
    pub(crate) const fn at(point: Point) -> Self {
        Self::new(point.x, point.y, 0.0, 0.0)
    }

    /// The top left corner.
    pub fn origin(self) -> Point {
        Point::new(self.x, self.y)
    }

    pub(crate) fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    /// The right edge.
    pub fn right(self) -> f32 {
        self.x + self.width
    }

    /// The bottom edge.
    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    /// The middle.
    pub fn center(self) -> Point {
        Point::new(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    /// Whether it covers no area.
    pub fn is_empty(self) -> bool {
        self.width <= 0.0 || self.height <= 0.0
    }

    /// Whether `point` is inside. The right and bottom edges are outside.
    pub fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    /// The area that both cover, which may be empty.
    pub fn intersection(self, other: Self) -> Self {
        let x = self.x.max(other.x);
        let y = self.y.max(other.y);
        let right = self.right().min(other.right());
        let bottom = self.bottom().min(other.bottom());
        Self::new(x, y, (right - x).max(0.0), (bottom - y).max(0.0))
    }

    /// Moved by `offset`.
    pub fn translate(self, offset: Point) -> Self {
        Self { x: self.x + offset.x, y: self.y + offset.y, ..self }
    }

    /// Grown by `distance` on every side.
    pub fn expand(self, distance: f32) -> Self {
        Self::new(
            self.x - distance,
            self.y - distance,
            self.width + 2.0 * distance,
            self.height + 2.0 * distance,
        )
    }

    /// In device pixels, with each edge on a pixel boundary so that hairlines stay sharp.
    pub fn to_physical(self, scale: f32) -> Self {
        let x = snap(self.x, scale);
        let y = snap(self.y, scale);
        Self::new(x, y, snap(self.right(), scale) - x, snap(self.bottom(), scale) - y)
    }
}

/// The device pixel nearest to a logical coordinate. Halves go the same way on both sides of zero.
pub(crate) fn snap(logical: f32, scale: f32) -> f32 {
    (logical * scale + 0.5).floor()
}
