//! Small parts that every view is made of. Each works with any type of message.

mod button;
pub(crate) mod code;
mod composer;
mod field;
mod label;
mod layout;
pub(crate) mod markdown;
mod option;
mod pane;
pub(crate) mod picture;
mod progress;
pub(crate) mod status;
mod tick;

pub(crate) use button::Button;
pub(crate) use composer::{Extras, composer};
pub(crate) use field::{compact_field, field_frame, labelled_field, text_field, with_keys};
pub(crate) use label::{
    aside, badge, caption, empty_state, error_notice, icon, legend, line_counts, link, notice,
    queue_state_label, rule_mark, swatch,
};
pub(crate) use layout::{header, page_row, spacer};
pub(crate) use option::{choice_row, completions, nav_link, option};
pub(crate) use pane::{backdrop, dialog, dialog_within, pane, scrolling_dialog};
pub(crate) use progress::progress_bar;
pub(crate) use tick::tick_row;
