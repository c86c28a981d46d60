//! egui's conversation: `show_viewport`, with only the visible rows measured.

use std::collections::VecDeque;

use autopilot_protocol::room::Record;
use egui::{
    Rect, RichText, ScrollArea, Sense, Stroke, StrokeKind, TextStyle, TextWrapMode, Ui, WidgetText, vec2,
};

use super::rows::{ICON, INK, SURFACE, paint_ends, paint_truncated};
use crate::workloads::{ENTRY_BYTES, Prose};

const GAP: f32 = 8.0;
const ESTIMATED_HEIGHT: f32 = 96.0;
const CARD: f32 = 34.0;
const CARD_GAP: f32 = 4.0;
/// As many as Autopilot keeps.
const CARDS_KEPT: usize = 5_000;

pub(super) struct Thread {
    /// A row for each paragraph, so that a token lays out only the last.
    paragraphs: Vec<String>,
    /// Nothing is read of one until it shows.
    cards: VecDeque<Record>,
    /// How far above the end the view is, in pixels.
    from_end: f32,
}

impl Thread {
    pub(super) fn new(entries: usize) -> Self {
        let mut prose = Prose::new(1);
        let paragraphs = (0..entries).map(|_| prose.paragraph(ENTRY_BYTES)).collect();
        Self { paragraphs, cards: VecDeque::new(), from_end: 0.0 }
    }

    pub(super) fn scroll(&mut self, distance: f32) {
        self.from_end -= distance;
    }

    pub(super) fn begin(&mut self, text: &str) {
        self.from_end = 0.0;
        self.paragraphs.extend(text.split("\n\n").map(str::to_owned));
    }

    pub(super) fn stream(&mut self, text: &str) {
        match (text.strip_prefix("\n\n"), self.paragraphs.last_mut()) {
            (None, Some(last)) => last.push_str(text),
            (first_word, _) => self.paragraphs.push(first_word.unwrap_or(text).to_owned()),
        }
    }

    pub(super) fn add_cards(&mut self, records: Vec<Record>) {
        self.cards.extend(records);
        self.cards.drain(..self.cards.len().saturating_sub(CARDS_KEPT));
    }

    pub(super) fn view(&self, ui: &mut Ui) {
        let total =
            self.paragraphs.len() as f32 * ESTIMATED_HEIGHT + self.cards.len() as f32 * (CARD + CARD_GAP);
        let offset = total - ui.available_height() - self.from_end;
        ScrollArea::vertical().auto_shrink(false).vertical_scroll_offset(offset).show_viewport(
            ui,
            |ui, viewport| {
                ui.set_height(total);
                self.visible_cards(ui, viewport);
                self.visible_paragraphs(ui, viewport);
            },
        );
    }

    fn visible_cards(&self, ui: &Ui, viewport: Rect) {
        let mut bottom = viewport.bottom();
        for record in self.cards.iter().rev() {
            let Record::AgentEvent { event } = record else { continue };
            if bottom < viewport.top() {
                break;
            }
            bottom -= CARD + CARD_GAP;
            let card =
                Rect::from_min_size(ui.max_rect().min + vec2(0.0, bottom), vec2(viewport.width(), CARD));
            ui.interact(card, ui.scope_id().with(event.seq), Sense::click());
            ui.painter().rect(card, 6.0, SURFACE, Stroke::new(1.0, INK), StrokeKind::Inside);
            let room = paint_ends(ui, card, &[ICON, "Run"], &[ICON]);
            let command = event.data.get("command").and_then(|command| command.as_str());
            paint_truncated(ui, room.min + vec2(0.0, 8.0), room.width(), command.unwrap_or_default());
        }
    }

    /// From the bottom up, so that the end of the last row shows however tall it is.
    fn visible_paragraphs(&self, ui: &Ui, viewport: Rect) {
        let hidden = (self.from_end / ESTIMATED_HEIGHT) as usize;
        let origin = ui.max_rect().min;
        let mut bottom = viewport.bottom() + self.from_end % ESTIMATED_HEIGHT;
        for paragraph in self.paragraphs.iter().rev().skip(hidden) {
            if bottom < viewport.top() {
                break;
            }
            let text = WidgetText::from(RichText::new(paragraph).size(14.0).line_height(Some(22.0)));
            let galley = text.into_galley(ui, Some(TextWrapMode::Wrap), viewport.width(), TextStyle::Body);
            bottom -= galley.size().y + GAP;
            ui.painter().galley(origin + vec2(0.0, bottom), galley, INK);
        }
    }
}
