//! A change of any size as one sequence of rows, which holds the lines only of the files near the reader.
//!
//! - A [`Document`] has a [`Section`] for each file, and knows the reader's place and cursor.
//! - A section lays its [`FileLines`] and its [`Note`]s out as [`Row`]s.
//! - A row's [`RowKey`] comes from its line numbers, so it holds while rows come and go around it.

mod document;
mod excerpt;
mod lines;
mod navigation;
mod note;
mod position;
mod prompt;
mod remarks;
mod section;
mod styles;

pub use document::Document;
pub use lines::{FileLines, HunkHead, Line};
pub use navigation::Stride;
pub use note::{Note, NoteId, quote};
pub use position::{Destination, Excerpt, RowKey, TextSpot, Viewport};
pub use prompt::short_prompt;
pub use section::{Layout, Row, Section};
pub use styles::LineStyles;
