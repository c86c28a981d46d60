//! A selection as the files' own text, with no signs or numbers.

use autopilot_protocol::review::Side;

use super::document::Document;
use super::lines::Line;
use super::position::{Excerpt, RowKey, TextSpot};
use super::section::Row;
use crate::call::exact;

impl Document {
    /// The selected text, and whether some of its lines are left out because they are not in memory.
    pub(crate) fn excerpt(&self, Excerpt { start, end, column }: Excerpt) -> (String, bool) {
        let mut texts = Vec::new();
        let mut has_gaps = false;
        for index in
            (self.index_of(start.key)..self.row_count()).take_while(|index| self.key(*index) <= end.key)
        {
            let (section, row) = self.row(index);
            has_gaps |= *row == Row::Placeholder;
            let [old, new] = section.lines_of(row);
            let sides = match (row, column) {
                (Row::Pair(..), Some(Side::Old)) => [old, None],
                (Row::Pair(..), Some(Side::New)) => [None, new],
                // Both columns hold an unchanged line, which is wanted once.
                (Row::Pair(left, right), None) if left == right => [None, new],
                _ => [old, new],
            };
            for (line, side) in sides.into_iter().zip([Side::Old, Side::New]) {
                let Some(line) = line else { continue };
                let place = (self.key(index), side);
                let (from, to) = (byte_of(start, place, line), byte_of(end, place, line));
                if place >= (start.key, start.side) && place <= (end.key, end.side) {
                    texts.push(&line.text()[from..to.max(from)]);
                }
            }
        }
        (texts.join("\n"), has_gaps)
    }
}

/// Where `spot` is in the line at `place`: at its start if it is before the line, and at its end if after.
fn byte_of(spot: TextSpot, place: (RowKey, Side), line: Line<'_>) -> usize {
    match (spot.key, spot.side).cmp(&place) {
        std::cmp::Ordering::Less => 0,
        std::cmp::Ordering::Greater => line.text().len(),
        std::cmp::Ordering::Equal if spot.piece >= line.piece_count() => line.text().len(),
        std::cmp::Ordering::Equal => {
            line.piece_start(spot.piece) + exact::source_byte(line.piece(spot.piece), spot.byte)
        }
    }
}
