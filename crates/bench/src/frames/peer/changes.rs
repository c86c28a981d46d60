//! egui's pane of changes. Its lines are coloured beforehand, and laid out again only when they no longer fit.

use std::sync::Arc;

use autopilot_protocol::review::{DiffLine, LineKind};
use egui::text::LayoutJob;
use egui::{Align2, Color32, FontId, Galley, ScrollArea, TextFormat, Ui, vec2};

use super::rows::{ICON, INK, SURFACE, allocate, paint_ends};
use crate::workloads::{FILES, changed_files};

const LINE: f32 = 20.0;
const GUTTER: f32 = 55.0;

enum Row {
    File(String),
    Hunk(String),
    Line { gutter: String, code: LayoutJob, galley: Option<Arc<Galley>>, is_changed: bool },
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

    pub(super) fn view(&mut self, ui: &mut Ui) {
        ScrollArea::vertical().auto_shrink(false).show_viewport(ui, |ui, viewport| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.set_height(self.0.len() as f32 * LINE);
            let bottom = ui.max_rect().top() + viewport.bottom();
            for row in &mut self.0 {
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
    Row::Line { gutter: format!(" {number:>3} {sign}"), code, galley: None, is_changed: sign != ' ' }
}

impl Row {
    fn view(&mut self, ui: &mut Ui) {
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
            Self::Line { gutter, code, galley, is_changed } => {
                let width = ui.available_width() - GUTTER - 8.0;
                let still_fits = |kept: &Arc<Galley>| {
                    kept.job.wrap.max_width == width || (kept.rows.len() == 1 && kept.size().x <= width)
                };
                galley.take_if(|kept| !still_fits(kept));
                code.wrap.max_width = width;
                let galley = Arc::clone(galley.get_or_insert_with(|| ui.painter().layout_job(code.clone())));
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
