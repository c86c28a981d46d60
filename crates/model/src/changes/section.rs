//! One file of a document, as rows.

use std::ops::Range;

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::review::{
    DiffQuery, EntryKind, FileChange, FileDiff, LineCount, LineEnd, LineKind, Span,
};
use serde::{Deserialize, Serialize};

use super::lines::{FileLines, Line};
use super::note::Note;
use super::position::RowKey;
use super::remarks;

const FIRST_CONTEXT: u32 = 3;
/// The least that the context grows by when the user asks for more.
const MORE_CONTEXT: u32 = 20;
/// The position of a file's first line.
const FIRST_POSITION: u64 = 2;
// The slots of the rows around a line. Its notes come after it.
const HUNK_SLOT: u32 = 0;
const LINE_SLOT: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    #[default]
    Unified,
    SideBySide,
}

/// The numbers are indices into the section's hunks, lines and notes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Row {
    Header,
    Remark(String),
    /// Why its lines could not be read.
    Failure(String),
    /// The image before and after.
    Images,
    /// Stands for a line that has not been read.
    Placeholder,
    Hunk(usize),
    Line(usize),
    /// The old and the new line, side by side.
    Pair(Option<usize>, Option<usize>),
    /// Under its line.
    Note(usize),
    /// One whose line does not show.
    LooseNote(usize),
    /// Offers what follows the last hunk.
    More,
}

#[derive(Debug, PartialEq)]
enum Load {
    /// Any lines that it has are those of an earlier version, or have less context than is wanted.
    Needed,
    Asked(DiffQuery),
    Done,
    Failed(String),
}

#[derive(Debug)]
struct Placed {
    position: u64,
    slot: u32,
    row: Row,
}

#[derive(Debug)]
pub struct Section {
    pub change: FileChange,
    pub is_viewed: bool,
    pub lines: Option<Box<FileLines>>,
    pub notes: Vec<Note>,
    /// `None` until the user opens or folds it.
    pub(super) is_chosen_open: Option<bool>,
    context: u32,
    load: Load,
    rows: Vec<Placed>,
    /// How many rows its lines are expected to take.
    expected_rows: usize,
}

impl Section {
    pub(super) fn new(change: FileChange) -> Self {
        let changed = change.lines.map_or(0, |lines| lines.added.saturating_add(lines.removed));
        let has_context = change.old.is_some() && change.new.is_some();
        let around = 1 + if has_context { 2 * FIRST_CONTEXT as usize } else { 0 };
        let has_lines = changed > 0 && !remarks::is_all(&change, EntryKind::Submodule);
        Self {
            expected_rows: changed.min(FileDiff::LINE_LIMIT as u64) as usize + around,
            load: if has_lines { Load::Needed } else { Load::Done },
            change,
            is_viewed: false,
            lines: None,
            notes: Vec::new(),
            is_chosen_open: None,
            context: FIRST_CONTEXT,
            rows: Vec::new(),
        }
    }

    /// For the comments on a file that the changes do not touch.
    pub(super) fn outside(path: String) -> Self {
        let lines = Some(LineCount::default());
        Self::new(FileChange { path, old_path: None, old: None, new: None, lines, is_generated: false })
    }

    /// The same file after a refresh. Its old lines show until the new ones come, so nothing moves meanwhile.
    pub(super) fn refreshed(self, change: FileChange) -> Self {
        if self.change == change {
            return self;
        }
        let fresh = Self::new(change);
        Self {
            lines: self.lines.filter(|_| fresh.load == Load::Needed),
            is_chosen_open: self.is_chosen_open,
            is_viewed: self.is_viewed,
            context: self.context,
            ..fresh
        }
    }

    pub fn is_outside(&self) -> bool {
        self.change.old.is_none() && self.change.new.is_none()
    }

    pub fn is_open(&self) -> bool {
        self.is_chosen_open.unwrap_or(!self.is_viewed && !self.change.is_generated)
    }

    pub(crate) fn shows_images(&self) -> bool {
        self.is_open() && remarks::is_image(&self.change)
    }

    /// Whether what it shows is the file's latest version.
    pub(super) fn is_current(&self) -> bool {
        matches!(self.load, Load::Done | Load::Failed(_))
    }

    pub(super) fn set_viewed(&mut self, is_viewed: bool) {
        self.is_viewed = is_viewed;
        self.is_chosen_open = None;
    }

    /// The query for its lines, if they are to be asked for now.
    pub(super) fn ask(&mut self, span: &Span) -> Option<DiffQuery> {
        if self.load != Load::Needed || !self.is_open() {
            return None;
        }
        let FileChange { path, old_path, .. } = self.change.clone();
        let query = DiffQuery { span: span.clone(), path, old_path, context: self.context };
        self.load = Load::Asked(query.clone());
        Some(query)
    }

    pub(super) fn awaits(&self, query: &DiffQuery) -> bool {
        matches!(&self.load, Load::Asked(asked) if asked == query)
    }

    /// Gives the lines that it had before.
    pub(super) fn on_diff(&mut self, query: DiffQuery, diff: ApiResult<FileDiff>) -> Option<Box<FileLines>> {
        let before = self.lines.take();
        self.load = match diff {
            Ok(mut diff) => {
                // A link's target never has a line end, so that is nothing to point out.
                if remarks::is_all(&self.change, EntryKind::Link) {
                    diff.hunks
                        .iter_mut()
                        .flat_map(|hunk| &mut hunk.lines)
                        .for_each(|line| line.end = LineEnd::Lf);
                }
                self.lines = Some(Box::new(FileLines::new(query, diff)));
                Load::Done
            }
            Err(error) => Load::Failed(error.message),
        };
        before
    }

    pub(super) fn retry(&mut self) {
        if matches!(self.load, Load::Failed(_)) {
            self.load = Load::Needed;
        }
    }

    pub(super) fn show_more_context(&mut self) {
        if self.lines.is_some() {
            self.context = self.context.saturating_add(self.context.max(MORE_CONTEXT));
            self.load = Load::Needed;
        }
    }

    /// Lets go of its lines, and of a request for them. Says whether there was either.
    pub(super) fn release(&mut self) -> bool {
        if self.lines.take().is_none() && !matches!(self.load, Load::Asked(_)) {
            return false;
        }
        if self.is_open() {
            let of_lines = self.rows.iter().filter(|placed| placed.position > 0).count();
            self.expected_rows = if of_lines > 0 { of_lines } else { self.expected_rows };
        }
        self.load = Load::Needed;
        true
    }

    pub(super) fn row_count(&self) -> usize {
        self.rows.len() + if self.has_placeholders() { self.expected_rows } else { 0 }
    }

    pub(super) fn row(&self, index: usize) -> &Row {
        self.rows.get(index).map_or(&Row::Placeholder, |placed| &placed.row)
    }

    pub(super) fn key(&self, file: usize, index: usize) -> RowKey {
        match self.rows.get(index) {
            Some(&Placed { position, slot, .. }) => RowKey { file, position, slot },
            None => {
                RowKey { file, position: FIRST_POSITION + (index - self.rows.len()) as u64, slot: LINE_SLOT }
            }
        }
    }

    /// How many of its rows come before `key`.
    pub(super) fn rows_before(&self, key: RowKey) -> usize {
        let placed = self.rows.partition_point(|row| (row.position, row.slot) < (key.position, key.slot));
        let after =
            key.position.saturating_add(u64::from(key.slot > LINE_SLOT)).saturating_sub(FIRST_POSITION);
        let placeholders = (self.row_count() - self.rows.len()) as u64;
        placed + after.min(placeholders) as usize
    }

    /// The index of the first row that `is_wanted`.
    pub(super) fn find_row(&self, is_wanted: impl Fn(&Row) -> bool) -> Option<usize> {
        self.rows.iter().position(|placed| is_wanted(&placed.row))
    }

    /// The old and the new line of a row. A row with one column has only the second.
    pub fn lines_of(&self, row: &Row) -> [Option<Line<'_>>; 2] {
        let indices = match *row {
            Row::Line(index) => [None, Some(index)],
            Row::Pair(old, new) => [old, new],
            _ => [None, None],
        };
        indices.map(|index| Some(self.lines.as_ref()?.line(index?)))
    }

    fn has_placeholders(&self) -> bool {
        self.lines.is_none() && !self.is_current() && self.is_open()
    }

    /// Brings its rows up to date with all else.
    pub(super) fn lay_out(&mut self, layout: Layout) {
        let mut rows = vec![Row::Header];
        let mut note_lines = Vec::new();
        if self.is_open() {
            rows.extend(remarks::of_change(&self.change).map(Row::Remark));
            rows.extend(self.lines.as_deref().and_then(remarks::of_line_ends).map(Row::Remark));
            rows.extend(self.shows_images().then_some(Row::Images));
            if let Load::Failed(cause) = &self.load {
                rows.push(Row::Failure(cause.clone()));
            }
        }
        if self.is_open() && !self.has_placeholders() {
            let line_of = |note| Some(self.lines.as_ref()?.line_of(note)?.index());
            note_lines = self.notes.iter().map(line_of).collect();
            rows.extend((0..note_lines.len()).filter(|note| note_lines[*note].is_none()).map(Row::LooseNote));
        }
        let mut rows: Vec<_> =
            rows.into_iter().zip(0..).map(|(row, slot)| Placed { position: 0, slot, row }).collect();
        if let Some(lines) = self.lines.as_deref().filter(|_| self.is_open()) {
            push_lines(&mut rows, lines, &note_lines, layout);
        }
        self.rows = rows;
    }
}

/// `note_lines` has the line of each note.
fn push_lines(rows: &mut Vec<Placed>, lines: &FileLines, note_lines: &[Option<usize>], layout: Layout) {
    for (index, hunk) in lines.hunks.iter().enumerate() {
        let position = lines.line(hunk.lines.start).position();
        rows.push(Placed { position, slot: HUNK_SLOT, row: Row::Hunk(index) });
        let pairs = match layout {
            Layout::Unified => hunk.lines.clone().map(|line| [None, Some(line)]).collect(),
            Layout::SideBySide => pair_up(lines, hunk.lines.clone()),
        };
        for [old, new] in pairs {
            let Some(first) = old.or(new) else { continue };
            let position = lines.line(first).position();
            let row = if layout == Layout::Unified { Row::Line(first) } else { Row::Pair(old, new) };
            let is_here =
                |note: &usize| note_lines[*note].is_some() && [old, new].contains(&note_lines[*note]);
            let notes = (0..note_lines.len()).filter(is_here).map(Row::Note);
            let own = std::iter::once(row).chain(notes).zip(LINE_SLOT..);
            rows.extend(own.map(|(row, slot)| Placed { position, slot, row }));
        }
    }
    let last = remarks::of_cut(lines).map(Row::Remark).or(lines.may_go_on().then_some(Row::More));
    let position = lines.iter().last().map_or(FIRST_POSITION, |line| line.position() + 1);
    rows.extend(last.map(|row| Placed { position, slot: HUNK_SLOT, row }));
}

/// Sets each run of removed lines beside the added lines that follow it.
fn pair_up(lines: &FileLines, hunk: Range<usize>) -> Vec<[Option<usize>; 2]> {
    let run =
        |start: usize, kind| (start..hunk.end).take_while(|line| lines.line(*line).kind() == kind).count();
    let mut pairs = Vec::new();
    let mut start = hunk.start;
    while start < hunk.end {
        let removed = run(start, LineKind::Removed);
        let added = run(start + removed, LineKind::Added);
        if removed + added == 0 {
            pairs.push([Some(start); 2]);
        }
        pairs.extend((0..removed.max(added)).map(|line| {
            [(line < removed).then_some(start + line), (line < added).then_some(start + removed + line)]
        }));
        start += (removed + added).max(1);
    }
    pairs
}
