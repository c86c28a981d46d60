//! egui's pane of changes. Its lines are coloured beforehand.

use autopilot_protocol::review::{DiffLine, LineKind};
use egui::text::LayoutJob;
use egui::{Align2, Color32, FontId, ScrollArea, TextFormat, Ui, vec2};

use super::rows::{ICON, INK, SURFACE, allocate, paint_ends};
use crate::workloads::{FILES, changed_files};

const LINE: f32 = 20.0;
const GUTTER: f32 = 55.0;

enum Row {
    File(String),
    Hunk(String),
    Line { gutter: String, code: LayoutJob, is_changed: bool },
}

pub(super) struct Changes(Vec<Row>);

impl Changes {
    pub(super) fn new() -> Self {
        let mut rows = Vec::new();
        for file in changed_files(FILES) {
            rows.push(Row::File(file.change.path));
            for hunk in file.diff.hunks {
                rows.push(Row::Hunk(hunk.heading));
                rows.extend(
                    hunk.lines.iter().zip(hunk.new.start..).map(|(line, number)| line_row(line, number)),
                );
            }
        }
        Self(rows)
    }

    pub(super) fn view(&self, ui: &mut Ui) {
        ScrollArea::vertical().auto_shrink(false).show_viewport(ui, |ui, viewport| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.set_height(self.0.len() as f32 * LINE);
            let bottom = ui.max_rect().top() + viewport.bottom();
            for row in &self.0 {
                if ui.cursor().top() >= bottom {
                    break;
                }
                row.view(ui);
            }
        });
    }
}

fn line_row(line: &DiffLine, number: u32) -> Row {
    let sign = match line.kind {
        LineKind::Context => ' ',
        LineKind::Added => '+',
        LineKind::Removed => '-',
    };
    let mut code = LayoutJob::default();
    let colors = [INK, Color32::LIGHT_BLUE].into_iter().cycle();
    for (piece, color) in line.text.split_inclusive(['(', '[', '"']).zip(colors) {
        let format =
            TextFormat { line_height: Some(LINE), ..TextFormat::simple(FontId::monospace(13.0), color) };
        code.append(piece, 0.0, format);
    }
    Row::Line { gutter: format!(" {number:>3} {sign}"), code, is_changed: sign != ' ' }
}

impl Row {
    fn view(&self, ui: &mut Ui) {
        match self {
            Self::File(path) => {
                let row = allocate(ui, 32.0);
                ui.painter().rect_filled(row, 0.0, SURFACE);
                paint_ends(ui, row, &[ICON, path], &["Viewed", ICON, ICON, "+25 -25"]);
            }
            Self::Hunk(heading) => {
                let row = allocate(ui, 28.0);
                ui.painter().rect_filled(row, 0.0, SURFACE);
                paint_ends(ui, row, &[ICON, "24 lines", heading], &["Undo"]);
            }
            Self::Line { gutter, code, is_changed } => {
                let mut code = code.clone();
                code.wrap.max_width = ui.available_width() - GUTTER - 8.0;
                let galley = ui.painter().layout_job(code);
                let row = allocate(ui, galley.size().y);
                if *is_changed {
                    ui.painter().rect_filled(row, 0.0, SURFACE);
                }
                ui.painter().text(row.min, Align2::LEFT_TOP, gutter, FontId::monospace(13.0), INK);
                ui.painter().galley(row.min + vec2(GUTTER, 0.0), galley, INK);
            }
        }
    }
}
