//! Elements, layout, text and input, down to a scene that any GPU shell can draw.
//!
//! An [`Application`] turns its state into [`Element`]s. A [`Ui`] lays them out,
//! paints a [`Scene`] and turns [`Input`] into the application's messages. Nothing
//! here knows a GPU, a window or a clock, so all of it runs in a plain test.
//! The `three_panes` example of `wgpui-shell` is a whole program.
//!
//! ```
//! use wgpui::{Element, Role, row};
//!
//! #[derive(Clone)]
//! enum Message {
//!     Save,
//! }
//!
//! let button: Element<Message> =
//!     row().height(28.0).role(Role::Button).label("Save").on_activate(Message::Save);
//! ```

#![warn(missing_docs)]

mod accessibility;
mod announcement;
mod application;
mod click_guard;
mod color;
mod editor;
mod element;
mod environment;
mod event;
mod field;
mod field_state;
mod flex;
mod geometry;
#[cfg(feature = "harness")]
pub mod harness;
mod id;
mod image;
mod input;
mod interaction;
mod layout;
mod list;
mod mark;
mod menu;
mod motion;
mod offsets;
mod open_menu;
mod pace;
mod paint;
mod plot;
mod pointer;
mod scene;
mod scroll;
mod scroll_box;
mod selection;
mod semantics;
mod splitter;
mod style;
mod target;
mod text;
mod time;
mod tree;
mod ui;
mod work;

pub use accesskit::Role;
pub use cursor_icon::CursorIcon;

pub use application::{Application, Command};
pub use color::Color;
pub use element::rows::Rows;
pub use element::split::{Split, split};
pub use element::{
    Element, LazyRow, List, ListSource, column, field, image, list, plot, row, scroll_box, text,
};
pub use environment::{Context, Environment};
pub use event::{Event, Notification};
pub use field::Field;
pub use field_state::{FieldState, Selection};
pub use geometry::{Edges, Point, Rect, Size};
pub use id::{Id, fingerprint};
pub use image::{Fit, Image, ImageError, WeakImage};
pub use input::{Cursor, Input, Key, KeyPress, Modifiers, PointerKind, Request, Wheel};
pub use mark::{Highlight, ItemKey, ListSelection, Mark};
pub use menu::{MenuItem, MenuStyle};
pub use pace::Pace;
pub use plot::{Gesture, Label, Plot, Shape};
pub use scene::{DrawList, ImageQuad, Layer, Quad, Scene, TextRun};
pub use scroll::{Anchor, Scroll, Visible};
pub use splitter::{PaneSize, Side};
pub use style::{Fade, Shadow, SystemColors};
pub use text::description::{Align, Family, Span, SpanStyle, TextStyle, Weight};
pub use text::fonts::{FontData, Fonts};
pub use text::paragraph::Paragraph;
pub use time::Time;
pub use ui::Ui;
pub use work::Work;
