//! What the rows of egui's lists are painted with.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Pos2, Rect, Sense, Ui, vec2};

/// A check mark, which stands for every icon.
pub(super) const ICON: &str = "\u{e06c}";
pub(super) const INK: Color32 = Color32::LIGHT_GRAY;
pub(super) const SURFACE: Color32 = Color32::from_gray(32);
const GAP: f32 = 8.0;

/// A row that can be clicked.
pub(super) fn allocate(ui: &mut Ui, height: f32) -> Rect {
    ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click()).0
}

/// Paints `left` from one end of `row` and `right` from the other, and gives the room between them.
pub(super) fn paint_ends(ui: &Ui, row: Rect, left: &[&str], right: &[&str]) -> Rect {
    let mut room = row.shrink2(vec2(GAP, 0.0));
    let paint = |at, anchor, text| ui.painter().text(at, anchor, text, FontId::proportional(13.0), INK);
    for text in left {
        room.min.x = paint(room.left_center(), Align2::LEFT_CENTER, text).right() + GAP;
    }
    for text in right {
        room.max.x = paint(room.right_center(), Align2::RIGHT_CENTER, text).left() - GAP;
    }
    room
}

/// Paints one line, which ends in an ellipsis if it is wider than `width`.
pub(super) fn paint_truncated(ui: &Ui, at: Pos2, width: f32, text: &str) {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), FontId::proportional(13.0), INK);
    job.wrap = TextWrapping::truncate_at_width(width);
    ui.painter().galley(at, ui.painter().layout_job(job), INK);
}
