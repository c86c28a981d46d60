//! The toolkit as a user meets it: by pointer, key and label, on a clock that the tests own.

mod context_menu;
mod editor;
mod focus;
mod image;
mod layout;
mod list;
mod map;
mod scroll_box;
mod sections;
mod selection;
mod split;
mod support;
mod wrapping;
