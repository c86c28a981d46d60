//! egui's side, in its fastest form: `show_viewport` with only the visible rows measured,
//! in the same frame of panels.

use std::time::Duration;

use egui::{
    CentralPanel, Context, FontData, FontDefinitions, FontFamily, Panel, RawInput, Rect, RichText,
    ScrollArea, Ui, pos2, vec2,
};
use web_time::Instant;

use crate::workloads::{ENTRY_BYTES, HEIGHT, Prose, Side, Step, WIDTH};

const GAP: f32 = 8.0;
const ESTIMATED_HEIGHT: f32 = 96.0;

pub(super) struct Peer {
    context: Context,
    /// A row for each paragraph, so that a token lays out only the last.
    rows: Vec<String>,
    draft: String,
    width: f32,
    /// How far above the end the view is, in pixels.
    from_end: f32,
}

impl Peer {
    pub(super) fn new(entries: usize) -> Self {
        let context = Context::default();
        let mut fonts = FontDefinitions::empty();
        let inter = FontData::from_static(include_bytes!("../../../../assets/fonts/Inter-Regular.otf"));
        fonts.font_data.insert("Inter".to_owned(), inter.into());
        for family in [FontFamily::Proportional, FontFamily::Monospace] {
            fonts.families.insert(family, vec!["Inter".to_owned()]);
        }
        context.set_fonts(fonts);
        let mut prose = Prose::new(1);
        let rows = (0..entries).map(|_| prose.paragraph(ENTRY_BYTES)).collect();
        Self { context, rows, draft: String::new(), width: WIDTH, from_end: 0.0 }
    }

    fn view(&mut self, ui: &mut Ui) {
        Panel::left("sidebar").exact_size(232.0).show(ui, |ui| {
            for label in [
                "Autopilot",
                "Explore",
                "Inbox",
                "Timeline",
                "Cost",
                "Rooms",
                "A room is where your agents report. None yet.",
                "Connected",
            ] {
                ui.label(label);
            }
        });
        Panel::top("header").exact_size(40.0).show(ui, |ui| {
            ui.horizontal(|ui| (ui.label("Room"), ui.label("Live"), ui.button("Events"), ui.button("Share")))
        });
        Panel::bottom("composer")
            .exact_size(68.0)
            .show(ui, |ui| ui.horizontal(|ui| (ui.text_edit_singleline(&mut self.draft), ui.button("Send"))));
        CentralPanel::default().frame(egui::Frame::NONE.inner_margin(egui::Margin::symmetric(16, 0))).show(
            ui,
            |ui| {
                let total = self.rows.len() as f32 * ESTIMATED_HEIGHT;
                let offset = total - ui.available_height() - self.from_end;
                ScrollArea::vertical().auto_shrink(false).vertical_scroll_offset(offset).show_viewport(
                    ui,
                    |ui, viewport| {
                        ui.set_height(total);
                        self.visible_rows(ui, viewport);
                    },
                );
            },
        );
    }

    /// From the bottom up, so that the end of the last row shows however tall it is.
    fn visible_rows(&self, ui: &Ui, viewport: Rect) {
        let hidden = (self.from_end / ESTIMATED_HEIGHT) as usize;
        let origin = ui.max_rect().min;
        let mut bottom = viewport.bottom() + self.from_end % ESTIMATED_HEIGHT;
        for row in self.rows.iter().rev().skip(hidden) {
            if bottom < viewport.top() {
                break;
            }
            let text = egui::WidgetText::from(RichText::new(row).size(14.0).line_height(Some(22.0)));
            let galley =
                text.into_galley(ui, Some(egui::TextWrapMode::Wrap), viewport.width(), egui::TextStyle::Body);
            bottom -= galley.size().y + GAP;
            ui.painter().galley(origin + vec2(0.0, bottom), galley, ui.visuals().text_color());
        }
    }
}

impl Side for Peer {
    fn frame(&mut self, step: &Step) -> Duration {
        let start = Instant::now();
        match step {
            Step::Scroll(distance) => self.from_end -= distance,
            Step::Message(_) => {}
            Step::Width(width) => self.width = *width,
            Step::Begin(text) => {
                self.from_end = 0.0;
                self.rows.extend(text.split("\n\n").map(str::to_owned));
            }
            Step::Token(text) => match (text.strip_prefix("\n\n"), self.rows.last_mut()) {
                (None, Some(last)) => last.push_str(text),
                (first_word, _) => self.rows.push(first_word.unwrap_or(text).to_owned()),
            },
        }
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(pos2(0.0, 0.0), vec2(self.width, HEIGHT))),
            ..RawInput::default()
        };
        let context = self.context.clone();
        let mut output = context.run_ui(input, |ui| self.view(ui));
        output.textures_delta.clear();
        std::hint::black_box(context.tessellate(output.shapes, 1.0));
        start.elapsed()
    }
}
