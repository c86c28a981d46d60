//! What the user has selected on a repository's page, for the clipboard.

use std::ops::Range;

use autopilot_model::Model;
use autopilot_model::browser::{Content, File};
use autopilot_model::markdown::Block;
use autopilot_model::screens::Screen;
use wgpui::{ItemKey, Mark};

use super::discussion::FIRST_COMMENT;

pub(crate) fn excerpt(model: &Model, marks: &Range<Mark>) -> Option<String> {
    let Screen::Repository(screen) = model.screens.current() else { return None };
    let page = screen.browser.page();
    Some(match &page.content {
        Some(Content::File(file)) if page.shows_source() => of_lines(file, marks),
        Some(Content::File(file)) => {
            of_blocks(file.document().blocks().zip(0..).map(|(block, item)| (block, item, 0)), marks)
        }
        Some(Content::Discussion(_, texts)) => {
            let comments = texts.iter().zip(FIRST_COMMENT as ItemKey..);
            let blocks = comments
                .flat_map(|(text, item)| text.blocks().zip(1..).map(move |(block, row)| (block, item, row)));
            of_blocks(blocks, marks)
        }
        Some(_) => return None,
        // Only the README has text to select, so both marks are in its item, or else around everything.
        None => {
            let blocks = model.repository.as_ref()?.readme.as_ref()?.blocks();
            of_blocks(blocks.zip(1..).map(|(block, row)| (block, marks.start.item, row)), marks)
        }
    })
}

fn of_lines(file: &File, marks: &Range<Mark>) -> String {
    let index = |mark: Mark| usize::try_from(mark.item).unwrap_or(usize::MAX);
    let line = |index: usize| {
        let piece = |row| {
            let shown = Mark { item: index as ItemKey, row, part: 0, byte: 0 }.covered_by(marks);
            file.shown_part(index, row, &shown)
        };
        (0..file.piece_count(index)).map(piece).collect::<String>()
    };
    let indices = index(marks.start)..index(marks.end).saturating_add(1).min(file.line_count());
    indices.map(line).collect::<Vec<_>>().join("\n")
}

/// Each block comes with its item and its row.
fn of_blocks<'a>(blocks: impl Iterator<Item = (&'a Block, ItemKey, usize)>, marks: &Range<Mark>) -> String {
    let line = |(block, item, row): (&Block, ItemKey, usize)| {
        let parts = block.parts().into_iter().enumerate().filter_map(|(part, text)| {
            let bytes = Mark { item, row, part, byte: 0 }.covered_by(marks);
            text.get(bytes.start..bytes.end.min(text.len())).filter(|text| !text.is_empty())
        });
        Some(parts.collect::<Vec<_>>().join("\t")).filter(|line| !line.is_empty())
    };
    blocks.filter_map(line).collect::<Vec<_>>().join("\n")
}
