//! The Changes pane, against a checkout that answers as a hub would.

mod comments;
mod evidence;
mod layout;
mod reading;
mod scale;
mod shipping;
mod support;
mod undo;
