//! What lies behind a list's text: the selection, and what a search found.

use std::rc::Rc;

use super::{Inherited, Painter};
use crate::geometry::{Edges, Rect};
use crate::mark::{Highlight, Mark};
use crate::scene::Quad;
use crate::target::SelectableText;
use crate::text::paragraph::Paragraph;

impl<Message: Clone> Painter<'_, Message> {
    pub(super) fn selectable(&mut self, part: usize, paragraph: &Rc<Paragraph>, rect: Rect, here: Inherited) {
        let Some((list, &(item, row, highlights))) = here.list.zip(here.row) else { return };
        let start = Mark { item, row, part, byte: 0 };
        for Highlight { bytes, is_current, .. } in highlights.iter().filter(|found| found.part == part) {
            let color = self.colors.highlight;
            for line in paragraph.boxes(bytes.clone()) {
                let found = Quad {
                    rect: line.translate(rect.origin()),
                    fill: color.opacity(if *is_current { 0.3 } else { 0.2 }),
                    border: Edges::all(if *is_current { 1.5 } else { 0.0 }),
                    border_color: color,
                    radii: [2.0; 4],
                    ..Quad::default()
                };
                self.quad(found, here);
            }
        }
        if let Some(selection) = &self.state.selection
            && selection.list == list
            && (!here.has_columns || selection.column().is_none_or(|column| column == part))
        {
            for line in paragraph.boxes(start.covered_by(&selection.marks)) {
                self.fill(line.translate(rect.origin()), self.colors.selection, here);
            }
        }
        if here.takes_input {
            self.targets.selectables.push(SelectableText {
                list,
                sideways: here.sideways,
                start,
                rect,
                visible: rect.intersection(here.clip),
                paragraph: Rc::clone(paragraph),
            });
        }
    }
}
