//! Shapes at places that the application works out, for charts. However many there are, flexbox sees one box.

use std::rc::Rc;

use crate::color::Color;
use crate::geometry::{Point, Rect};
use crate::text::description::TextStyle;
use crate::text::paragraph::Paragraph;

/// What a plot holds, relative to its top left corner.
pub struct Plot<Message> {
    /// From the bottom up.
    pub shapes: Vec<Shape>,
    /// Over the shapes.
    pub labels: Vec<Label>,
    /// The message for what the user does on it.
    pub on_gesture: OnGesture<Message>,
}

pub(crate) type OnGesture<Message> = Rc<dyn Fn(Gesture) -> Option<Message>>;

/// A filled rectangle.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// In logical pixels from the plot's top left corner.
    pub rect: Rect,
    /// Blended over the shapes before it.
    pub color: Color,
    /// Rounds all four corners.
    pub radius: f32,
}

/// One line of text.
#[derive(Clone, Debug)]
pub struct Label {
    /// The top left corner of the text, from that of the plot.
    pub origin: Point,
    /// If it is wider than this, it is left out.
    pub room: f32,
    /// Never wrapped or cut short.
    pub text: String,
    /// The line height is the height of the label.
    pub style: TextStyle,
}

/// Something that the user did on a plot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    /// The mouse is here, or has left.
    Hover(Option<Point>),
    /// A click or a tap.
    Tap(Point),
    /// A drag has come to this `x`, by this distance to the right.
    Drag(f32, f32),
    /// A touchpad or a wheel scrolled this far to the right.
    Pan(f32),
    /// What is at `x` is to stay there and grow by `factor`.
    Zoom {
        /// In logical pixels from the plot's left edge.
        x: f32,
        /// Above one to zoom in.
        factor: f32,
        /// Whether it is one jump, to be spread over a few frames.
        is_step: bool,
    },
}

/// A plot after layout.
pub(crate) struct PlotLayout<Message> {
    pub shapes: Vec<Shape>,
    pub labels: Vec<(Point, Rc<Paragraph>, Color)>,
    pub on_gesture: OnGesture<Message>,
}
