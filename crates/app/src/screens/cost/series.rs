//! The parts into which a sum is split, with their names and colours.

use autopilot_model::screens::cost::bars::NAMED_MODELS;
use autopilot_protocol::usage::{ModelCost, Tokens};
use autopilot_text::plain::plain;
use wgpui::Color;

use crate::theme::Theme;

/// In the order of [`by_kind`].
pub(super) const TOKEN_KINDS: [&str; 4] = ["Input", "Output", "Cache read", "Cache write"];

pub(super) fn by_kind(tokens: Tokens) -> [u64; 4] {
    [tokens.input, tokens.output, tokens.cache_read, tokens.cache_write]
}

/// Of a kind of token, or of the model with this rank.
pub(super) fn color(series: usize, theme: &Theme) -> Color {
    if series < NAMED_MODELS { theme.series_colors()[series] } else { theme.faint }
}

pub(super) fn model_name(model: &ModelCost) -> String {
    plain(model.model.as_deref().unwrap_or("Unnamed model")).into_owned()
}
