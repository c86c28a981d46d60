//! Elements, layout, text and input, down to a scene that any GPU shell can draw.
//!
//! An [`Application`] turns its state into [`Element`]s. A [`Ui`] lays them out,
//! paints a [`Scene`] and turns [`Input`] into the application's messages. Nothing
//! here knows a GPU, a window or a clock, so all of it runs in a plain test.
//!
//! ```
//! use wgpui::{Element, Role, row};
//!
//! #[derive(Clone)]
//! enum Message {
//!     Save,
//! }
//!
//! let button: Element<Message> = row().height(28.0).role(Role::Button).label("Save").on_activate(Message::Save);
//! ```

#![warn(missing_docs)]

mod accessibility;
mod application;
mod color;
mod editor;
mod element;
mod field;
mod flex;
mod geometry;
#[cfg(feature = "harness")]
pub mod harness;
mod id;
mod input;
mod layout;
mod list;
mod mark;
mod pace;
mod paint;
mod plot;
mod scene;
mod scroll;
mod semantics;
mod style;
mod text;
mod time;
mod tree;
mod ui;

pub use accesskit::Role;

pub use application::{Application, Command, Context, Environment, Event, Notification};
pub use color::Color;
pub use editor::{FieldState, Selection};
pub use element::rows::Rows;
pub use element::{Element, LazyRow, List, ListSource, column, field, list, plot, row, text};
pub use field::Field;
pub use geometry::{Edges, Point, Rect, Size};
pub use id::{Id, fingerprint};
pub use input::{Cursor, Input, Key, KeyPress, Modifiers, PointerKind, Request, Wheel};
pub use mark::{Highlight, ItemKey, ListSelection, Mark};
pub use pace::Pace;
pub use paint::SystemColors;
pub use plot::{Gesture, Label, Plot, Shape};
pub use scene::{Layer, Quad, Scene, TextRun};
pub use scroll::{Anchor, Scroll};
pub use style::{Fade, Shadow};
pub use text::{Align, Family, FontData, Fonts, Paragraph, Span, SpanStyle, TextStyle, Weight};
pub use time::Time;
pub use ui::{Ui, Work};
