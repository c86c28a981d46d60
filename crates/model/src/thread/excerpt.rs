//! The text between two spots of a thread, for the clipboard.

use std::ops::Range;

use autopilot_protocol::op::Voice;
use autopilot_text::plain::plain;

use super::{Body, Entry, Said, Spot, Thread};
use crate::call::diff::Change;
use crate::call::{BodyRow, Call};
use crate::markdown::{Block, Content};

impl Entry {
    /// The texts of a row that can be selected and found, in reading order.
    pub fn parts(&self, row: usize) -> Vec<&str> {
        match (&self.body, row.checked_sub(1)) {
            (Body::Said(said), _) => said.document().block(row).map(|(block, _)| block.parts()),
            (Body::Call(call), None) => Some(vec![call.title()]),
            (Body::Call(call), Some(index)) => call.body().get(index).map(BodyRow::parts),
        }
        .unwrap_or_default()
    }
}

impl Thread {
    /// Whole blocks of a message come as their Markdown source, and all else as it reads.
    pub fn excerpt(&self, spots: &Range<Spot>) -> String {
        let first = self.entries.partition_point(|entry| entry.key < spots.start.key);
        let entries = self.entries.range(first..).take_while(|entry| entry.key <= spots.end.key);
        let texts = entries.map(|entry| {
            let cut = Cut { entry, spots };
            match &entry.body {
                Body::Said(said) => cut.message(said),
                Body::Call(call) => cut.card(call),
            }
        });
        texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
    }
}

struct Cut<'a> {
    entry: &'a Entry,
    spots: &'a Range<Spot>,
}

impl Cut<'_> {
    fn spot(&self, row: usize, part: usize, byte: usize) -> Spot {
        Spot { key: self.entry.key, row, part, byte }
    }

    fn covers(&self, rows: Range<usize>) -> bool {
        let parts = self.entry.parts(rows.end - 1);
        let end =
            self.spot(rows.end - 1, parts.len().saturating_sub(1), parts.last().map_or(0, |text| text.len()));
        self.spots.start <= self.spot(rows.start, 0, 0) && end <= self.spots.end
    }

    /// What is selected of a row, if the selection reaches into it.
    fn row(&self, row: usize) -> Option<String> {
        let selected = |(part, text): (usize, &str)| {
            let whole = self.spot(row, part, 0)..self.spot(row, part, text.len());
            let start = self.spots.start.max(whole.start);
            let end = self.spots.end.min(whole.end);
            (start < end || text.is_empty() && start == end).then(|| {
                text[text.floor_char_boundary(start.byte)..text.floor_char_boundary(end.byte)].to_owned()
            })
        };
        let parts = self.entry.parts(row).into_iter().enumerate().filter_map(selected);
        parts.reduce(|line, cell| format!("{line}\t{cell}"))
    }

    fn message(&self, said: &Said) -> String {
        let source = &said.chat_message.text;
        let blocks: Vec<_> = said.document().blocks().collect();
        let is_markdown = !matches!(said.chat_message.voice, Voice::System | Voice::Error);
        let mut text = String::new();
        let mut gap = "";
        let mut rows = 0..0;
        for group in blocks.chunk_by(|_, next| next.continues) {
            rows = rows.end..rows.end + group.len();
            let end = blocks.get(rows.end).map_or(source.len(), |next| next.source_start);
            let own_source = source.get(group[0].source_start..end).filter(|_| is_markdown);
            // Whoever selects within some code wants to run it, and has no use for its fence.
            let is_within = |spot: Spot| spot.key == self.entry.key && rows.contains(&spot.row);
            let is_in_code = matches!(group[0].content, Content::Code(..))
                && is_within(self.spots.start)
                && is_within(self.spots.end);
            let piece = match own_source.filter(|_| self.covers(rows.clone()) && !is_in_code) {
                Some(source) => plain(source.trim_end()).into_owned(),
                None => join(rows.clone().filter_map(|row| Some((starts_line(blocks[row]), self.row(row)?)))),
            };
            if !piece.is_empty() {
                text.extend([gap, &piece]);
                let is_tight = own_source
                    .is_some_and(|source| source[source.trim_end().len()..].matches('\n').count() < 2);
                gap = if is_tight { "\n" } else { "\n\n" };
            }
        }
        text
    }

    fn card(&self, call: &Call) -> String {
        let header = self.covers(0..1).then(|| format!("{} {}", plain(call.title()), call.preview()));
        // Where every line is new, the signs say nothing, and the code is what is wanted.
        let has_signs =
            call.body().iter().any(|row| matches!(row, BodyRow::Diff(line) if line.change != Change::Added));
        let body = call.body().iter().zip(1..).filter_map(|(content, row)| match content {
            BodyRow::Label(words) | BodyRow::Remark(words) | BodyRow::Long { summary: words, .. } => {
                self.covers(row..row + 1).then(|| (true, words.clone()))
            }
            BodyRow::Diff(line) if !has_signs => Some((line.starts_line, self.row(row)?)),
            BodyRow::Diff(line)
                if self.spots.start < self.spot(row, 0, 0) || self.spots.end >= self.spot(row + 1, 0, 0) =>
            {
                let sign = match line.change {
                    Change::Kept => ' ',
                    Change::Removed => '-',
                    Change::Added => '+',
                };
                Some((true, format!("{sign}{}", self.row(row)?)))
            }
            BodyRow::Lines(code, _) => Some((code.starts_line(), self.row(row)?)),
            _ => Some((true, self.row(row)?)),
        });
        join(
            header
                .or_else(|| self.row(0))
                .map(|header| (true, header.trim_end().to_owned()))
                .into_iter()
                .chain(body),
        )
    }
}

fn starts_line(block: &Block) -> bool {
    match &block.content {
        Content::Code(code, _) => code.starts_line(),
        content => matches!(content, Content::TableRow { .. }),
    }
}

/// Joins rows, each of which says whether it starts a line.
fn join(rows: impl Iterator<Item = (bool, String)>) -> String {
    let rows = rows.enumerate().map(|(index, (starts_line, row))| (index > 0 && starts_line, row));
    rows.map(|(breaks, row)| if breaks { format!("\n{row}") } else { row }).collect()
}
