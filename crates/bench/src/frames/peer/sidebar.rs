//! egui's sidebar.

use egui::{ScrollArea, Ui, vec2};

use super::rows::{ICON, INK, allocate, paint_ends, paint_truncated};
use crate::workloads::TASK_TITLES;

const LINKS: [(&[&str], &[&str]); 10] = [
    (&[ICON, "Autopilot"], &["Ctrl K"]),
    (&[ICON, "New task"], &["Ctrl E"]),
    (&[ICON, "Search"], &["Ctrl Shift F"]),
    (&[ICON, "Inbox"], &[]),
    (&[ICON, "Timeline"], &[]),
    (&[ICON, "Cost"], &[]),
    (&[ICON, "Explore"], &[]),
    (&["Rooms and tasks"], &[ICON]),
    (&[ICON, "shop"], &[]),
    (&["Connected"], &[ICON, ICON, ICON, ICON]),
];
const TASK_ROW: f32 = 48.0;

pub(super) fn view(ui: &mut Ui) {
    for (left, right) in LINKS {
        let row = allocate(ui, 32.0);
        paint_ends(ui, row, left, right);
    }
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, TASK_ROW, TASK_TITLES.len(), |ui, shown| {
        for title in &TASK_TITLES[shown] {
            let row = allocate(ui, TASK_ROW);
            ui.painter().circle_filled(row.left_center() + vec2(16.0, 0.0), 4.0, INK);
            let width = row.width() - 40.0;
            paint_truncated(ui, row.min + vec2(32.0, 6.0), width, title);
            paint_truncated(ui, row.min + vec2(32.0, 26.0), width, &format!("claude · {title}"));
        }
    });
}
