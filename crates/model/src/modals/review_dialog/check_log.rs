//! What a check has printed, read piece by piece while it runs.

use std::collections::VecDeque;
use std::ops::Range;

use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::client::ReviewRequest;
use autopilot_protocol::review::CheckOutput;

use crate::code::Code;

/// Past this many rows, each of up to 32 lines, the first are let go.
const KEPT_ROWS: usize = 1_000;
/// Escapes are interpreted again as the output grows, but only in its end, which is cut off at about this size.
const OPEN_BYTES: usize = 4 * 1024;
/// Output with no line break, such as a progress bar's, is cut off at this size.
const LONGEST_OPEN_LINE: usize = 64 * 1024;

#[derive(Debug)]
pub struct CheckLog {
    pub number: u64,
    pub rows: VecDeque<Code>,
    /// How many rows were let go before the first.
    pub dropped: usize,
    pub is_complete: bool,
    pub failure: Option<ApiError>,
    /// The end of the output as it was printed, which more may yet overwrite.
    open: String,
    /// How many of the last rows are made of that.
    open_rows: usize,
    next: u64,
    is_asked: bool,
}

impl CheckLog {
    pub(super) fn new(number: u64) -> Self {
        Self {
            number,
            rows: VecDeque::new(),
            dropped: 0,
            is_complete: false,
            failure: None,
            open: String::new(),
            open_rows: 0,
            next: 0,
            is_asked: false,
        }
    }

    /// The request for more, if one is due.
    pub(super) fn ask(&mut self) -> Option<ReviewRequest> {
        if self.is_asked || self.is_complete || self.failure.is_some() {
            return None;
        }
        self.is_asked = true;
        Some(ReviewRequest::CheckOutput { number: self.number, offset: self.next })
    }

    pub(super) fn on_output(&mut self, number: u64, offset: u64, output: ApiResult<CheckOutput>) {
        if (number, offset) != (self.number, self.next) || !std::mem::take(&mut self.is_asked) {
            return;
        }
        match output {
            Ok(CheckOutput { text, next, outcome }) => {
                self.append(&text);
                self.next = next;
                self.is_complete = outcome.is_some();
            }
            Err(error) => self.failure = Some(error),
        }
    }

    /// The text between two places, each a row's number and a byte of it.
    pub(super) fn excerpt(&self, Range { start, end }: &Range<(usize, usize)>) -> String {
        let mut excerpt = String::new();
        let rows = self.rows.iter().zip(self.dropped..).filter(|(_, row)| (start.0..=end.0).contains(row));
        for (index, (code, row)) in rows.enumerate() {
            let text = code.text();
            let from = if row == start.0 { text.floor_char_boundary(start.1) } else { 0 };
            let to = if row == end.0 { text.floor_char_boundary(end.1) } else { text.len() };
            if index > 0 && code.starts_line() {
                excerpt.push('\n');
            }
            excerpt.push_str(&text[from..to.max(from)]);
        }
        excerpt
    }

    fn append(&mut self, text: &str) {
        self.open.push_str(text);
        self.rows.truncate(self.rows.len().saturating_sub(self.open_rows));
        let settled = match self.open.rfind('\n') {
            Some(newline) if self.open.len() > OPEN_BYTES => newline + 1,
            _ if self.open.len() > LONGEST_OPEN_LINE => self.open.len(),
            _ => 0,
        };
        self.rows.extend(rows_of(&self.open[..settled]));
        self.open.drain(..settled);
        let open_rows = rows_of(&self.open);
        self.open_rows = open_rows.len();
        self.rows.extend(open_rows);

        let excess = self.rows.len().saturating_sub(KEPT_ROWS);
        self.rows.drain(..excess);
        self.dropped += excess;
    }
}

fn rows_of(printed: &str) -> Vec<Code> {
    if printed.is_empty() {
        return Vec::new();
    }
    Code::new(printed.strip_suffix('\n').unwrap_or(printed), "").rows().collect()
}
