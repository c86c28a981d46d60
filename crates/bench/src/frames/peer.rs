//! egui's side: the same three panes, whose lists paint only the rows in view, with no
//! widgets in them.

mod changes;
mod rows;
mod sidebar;
mod thread;

use std::time::Duration;

use egui::{
    Align, CentralPanel, Context, FontData, FontDefinitions, FontFamily, Frame, Layout, Margin, Panel,
    RawInput, Rect, Shape, Ui, pos2, vec2,
};
use web_time::Instant;

use self::changes::Changes;
use self::rows::ICON;
use self::thread::Thread;
use crate::workloads::{HEIGHT, Side, Step, TASK_TITLES, WIDTH};

const SIDEBAR: f32 = 264.0;
const HEADER: f32 = 40.0;

pub(super) struct Peer {
    context: Context,
    thread: Thread,
    changes: Changes,
    draft: String,
    width: f32,
    characters_shown: usize,
}

impl Peer {
    pub(super) fn new(entries: usize) -> Self {
        let context = Context::default();
        context.set_fonts(fonts());
        Self {
            context,
            thread: Thread::new(entries),
            changes: Changes::new(),
            draft: String::new(),
            width: WIDTH,
            characters_shown: 0,
        }
    }

    fn view(&mut self, ui: &mut Ui) {
        Panel::left("sidebar").exact_size(SIDEBAR).show(ui, sidebar::view);
        Panel::top("header").exact_size(HEADER).show(ui, |ui| {
            bar(ui, &[TASK_TITLES[TASK_TITLES.len() - 1]], &[ICON, "Archive"]);
        });
        Panel::right("details").exact_size((self.width - SIDEBAR) / 2.0).frame(Frame::NONE).show(ui, |ui| {
            Panel::top("tabs").exact_size(HEADER).show(ui, |ui| {
                bar(ui, &["Changes", "Activity"], &[ICON, ICON, "Side by side"]);
            });
            Panel::top("ranges").exact_size(HEADER).show(ui, |ui| bar(ui, &[], &["All"]));
            Panel::bottom("shipping").exact_size(44.0).show(ui, |ui| {
                bar(ui, &["4 files", "+100", "-100"], &[ICON, "Commit"]);
            });
            self.changes.view(ui);
        });
        Panel::top("summary").exact_size(HEADER).show(ui, |ui| {
            bar(ui, &["working", "claude  ·  shop  ·  round-every-total"], &[]);
        });
        Panel::bottom("composer").exact_size(88.0).show(ui, |ui| {
            ui.horizontal(|ui| {
                (ui.text_edit_singleline(&mut self.draft), ui.button("Stop"), ui.button(ICON))
            });
            bar(ui, &[], &[ICON, "Effort", "Model", "Mode"]);
        });
        let frame = Frame::NONE.inner_margin(Margin::symmetric(16, 0));
        CentralPanel::default().frame(frame).show(ui, |ui| self.thread.view(ui));
    }
}

/// One weight does for all three of ours.
fn fonts() -> FontDefinitions {
    let files: [(&str, &[u8]); 3] = [
        ("sans", include_bytes!("../../../../assets/fonts/Inter-Regular.otf")),
        ("mono", include_bytes!("../../../../assets/fonts/JetBrainsMono-Regular.ttf")),
        ("icons", include_bytes!("../../../../assets/fonts/Lucide.ttf")),
    ];
    let mut fonts = FontDefinitions::empty();
    fonts.font_data.extend(files.map(|(name, file)| (name.to_owned(), FontData::from_static(file).into())));
    fonts.families.insert(FontFamily::Proportional, vec!["sans".to_owned(), "icons".to_owned()]);
    fonts.families.insert(FontFamily::Monospace, vec!["mono".to_owned()]);
    fonts
}

/// Labels from the left, and buttons from the right.
fn bar(ui: &mut Ui, labels: &[&str], buttons: &[&str]) {
    ui.horizontal(|ui| {
        labels.iter().for_each(|label| _ = ui.label(*label));
        if !buttons.is_empty() {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                buttons.iter().for_each(|button| _ = ui.button(*button));
            });
        }
    });
}

impl Side for Peer {
    fn frame(&mut self, step: &Step) -> Duration {
        let records = if let Step::Flood(records, _) = step { records.clone() } else { Vec::new() };
        let start = Instant::now();
        match step {
            Step::Scroll(distance) => self.thread.scroll(*distance),
            Step::Width(width) => self.width = *width,
            Step::Begin(text) => self.thread.begin(text),
            Step::Token(text) => self.thread.stream(text),
            Step::Flood(_, key) => {
                self.draft.extend(*key);
                self.thread.add_cards(records);
            }
        }
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(pos2(0.0, 0.0), vec2(self.width, HEIGHT))),
            ..RawInput::default()
        };
        let context = self.context.clone();
        let mut output = context.run_ui(input, |ui| self.view(ui));
        output.textures_delta.clear();
        let describing = start.elapsed();

        self.characters_shown = output.shapes.iter().map(|clipped| characters(&clipped.shape)).sum();
        let start = Instant::now();
        std::hint::black_box(context.tessellate(output.shapes, 1.0));
        describing + start.elapsed()
    }

    fn characters_shown(&self) -> usize {
        self.characters_shown
    }
}

fn characters(shape: &Shape) -> usize {
    let Shape::Text(text) = shape else { return 0 };
    text.galley.text().chars().filter(|shown| *shown != ' ').count()
}
