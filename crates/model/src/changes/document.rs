//! The files of one range, and which of them have their lines.

use std::collections::BTreeMap;
use std::ops::Range;

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::review::{Changes, DiffQuery, FileDiff, LineCount, Span};
use rustc_hash::FxHashMap;

use super::note::Note;
use super::position::{Destination, RowKey, Viewport};
use super::section::{Layout, Row, Section};

/// Lines are asked for this many rows ahead of the reader, in both directions.
const NEAR_ROWS: usize = 150;
/// They are dropped this many rows away. The margin keeps a reader who turns round from asking again.
const FAR_ROWS: usize = 400;
/// A refresh can put any number of rows between the two that were last known to be at the edges of the view.
const MOST_ROWS_IN_VIEW: usize = 150;

#[derive(Debug)]
pub struct Document {
    pub span: Span,
    pub remark: Option<String>,
    pub totals: LineCount,
    pub cursor: Option<RowKey>,
    /// The changed files, and after them any others that have notes.
    pub(super) sections: Vec<Section>,
    pub(super) viewport: Viewport,
    file_count: usize,
    viewed_count: usize,
    /// The index of each section's first row, and last the number of rows.
    starts: Vec<usize>,
    layout: Layout,
    /// No section outside these has lines.
    kept: Range<usize>,
    /// Where the list must go, in order, until that is taken.
    destinations: Vec<Destination>,
}

impl Document {
    pub(crate) fn new(changes: Changes, layout: Layout) -> Self {
        let mut document = Self {
            span: changes.span.clone(),
            remark: None,
            totals: LineCount::default(),
            cursor: None,
            sections: Vec::new(),
            viewport: Viewport::default(),
            file_count: 0,
            viewed_count: 0,
            starts: vec![0],
            layout,
            kept: 0..0,
            destinations: vec![Destination::Start],
        };
        document.refresh(changes);
        document.viewport = Viewport::default();
        document
    }

    pub fn files(&self) -> &[Section] {
        &self.sections[..self.file_count]
    }

    pub fn viewed_count(&self) -> usize {
        self.viewed_count
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    pub fn row_count(&self) -> usize {
        self.starts[self.sections.len()]
    }

    pub fn key(&self, index: usize) -> RowKey {
        let file = self.file_at(index);
        self.sections[file].key(file, index - self.starts[file])
    }

    pub fn row(&self, index: usize) -> (&Section, &Row) {
        let file = self.file_at(index);
        (&self.sections[file], self.sections[file].row(index - self.starts[file]))
    }

    /// The index of the header of the file that has this row.
    pub fn header_of(&self, index: usize) -> usize {
        self.starts[self.file_at(index)]
    }

    /// How many lines are in memory.
    pub fn lines_held(&self) -> usize {
        self.sections.iter().filter_map(|section| section.lines.as_ref()).map(|lines| lines.count()).sum()
    }

    /// Whether a file in view has yet to get its lines.
    pub(crate) fn is_loading(&self) -> bool {
        self.sections[self.files_within(0)].iter().any(|section| section.is_open() && !section.is_current())
    }

    pub(crate) fn near_sections(&self) -> &[Section] {
        &self.sections[self.files_within(NEAR_ROWS)]
    }

    pub(crate) fn section(&self, key: RowKey) -> Option<&Section> {
        self.sections.get(key.file)
    }

    pub(crate) fn set_viewport(&mut self, viewport: Viewport) {
        self.viewport = viewport;
    }

    pub(crate) fn take_destinations(&mut self) -> Vec<Destination> {
        std::mem::take(&mut self.destinations)
    }

    /// Takes the same range's later changes. The reader and the cursor stay with their files.
    pub(crate) fn refresh(&mut self, changes: Changes) {
        let before = std::mem::take(&mut self.sections);
        let indices: FxHashMap<_, _> =
            changes.files.iter().zip(0..).map(|(file, at)| (&file.path, at)).collect();
        let moves: Vec<Option<usize>> =
            before.iter().map(|section| indices.get(&section.change.path).copied()).collect();
        let mut carried: FxHashMap<_, _> =
            moves.iter().zip(before).filter_map(|(index, section)| Some(((*index)?, section))).collect();

        self.span = changes.span;
        self.remark = changes.remark;
        self.totals = LineCount::of_files(&changes.files);
        self.file_count = changes.files.len();
        self.kept = 0..self.file_count;
        let section = |(index, change)| match carried.remove(&index) {
            Some(section) => Section::refreshed(section, change),
            None => Section::new(change),
        };
        self.sections = changes.files.into_iter().enumerate().map(section).collect();
        self.change_each(|_| true);

        let file_count = self.file_count;
        self.move_keys(|key| match moves.get(key.file) {
            Some(&Some(file)) => RowKey { file, ..key },
            _ => RowKey::header(moves.iter().skip(key.file).find_map(|file| *file).unwrap_or(file_count)),
        });
    }

    pub(crate) fn set_layout(&mut self, layout: Layout) {
        if std::mem::replace(&mut self.layout, layout) != layout {
            self.change_each(|section| section.lines.is_some());
            self.settle_cursor();
        }
    }

    /// `viewed` has the version of each file that was marked.
    pub(crate) fn set_viewed(&mut self, viewed: &BTreeMap<String, String>) {
        self.change_each(|section| {
            let change = &section.change;
            let is_viewed = !section.is_outside()
                && viewed.get(&change.path).is_some_and(|seen| *seen == change.version());
            let has_changed = section.is_viewed != is_viewed;
            if has_changed {
                section.set_viewed(is_viewed);
            }
            has_changed
        });
        self.viewed_count = self.files().iter().filter(|section| section.is_viewed).count();
    }

    pub(crate) fn set_notes(&mut self, notes: Vec<Note>) {
        let mut by_path: BTreeMap<String, Vec<Note>> = BTreeMap::new();
        for note in notes {
            by_path.entry(note.path.clone()).or_default().push(note);
        }
        self.sections.truncate(self.file_count);
        self.change_each(|section| {
            let notes: Vec<_> =
                section.change.paths().filter_map(|path| by_path.remove(path)).flatten().collect();
            std::mem::replace(&mut section.notes, notes) != section.notes
        });
        for (path, notes) in by_path {
            let mut section = Section::outside(path);
            section.notes = notes;
            section.lay_out(self.layout);
            self.sections.push(section);
        }
        self.count_rows();
    }

    pub(crate) fn set_open(&mut self, key: RowKey, is_open: bool) {
        self.change(key.file, |section| section.is_chosen_open = Some(is_open));
    }

    pub(crate) fn set_all_open(&mut self, is_open: bool) {
        self.change_each(|section| {
            let has_changed = section.is_open() != is_open;
            section.is_chosen_open = Some(is_open);
            has_changed
        });
        self.move_keys(|key| if is_open { key } else { RowKey::header(key.file) });
    }

    pub(crate) fn show_more_context(&mut self, key: RowKey) {
        self.change(key.file, Section::show_more_context);
    }

    pub(crate) fn retry(&mut self) {
        self.change_each(|section| {
            section.retry();
            true
        });
    }

    /// Drops the lines that are far from the reader, and gives at most `limit` queries for those that are near.
    pub(crate) fn load(&mut self, limit: usize) -> Vec<DiffQuery> {
        let kept = self.files_within(FAR_ROWS);
        let mut has_released = false;
        for file in std::mem::replace(&mut self.kept, kept.clone()).filter(|file| !kept.contains(file)) {
            if let Some(section) = self.sections.get_mut(file)
                && section.release()
            {
                section.lay_out(self.layout);
                has_released = true;
            }
        }
        if has_released {
            self.count_rows();
        }
        let (shown, near) = (self.files_within(0), self.files_within(NEAR_ROWS));
        let nearest_first = (shown.start..near.end).chain((near.start..shown.start).rev());
        nearest_first.filter_map(|file| self.sections[file].ask(&self.span)).take(limit).collect()
    }

    /// Takes a file's lines if it still waits for just these. The reader and the cursor stay with their text.
    pub(crate) fn on_diff(&mut self, query: DiffQuery, diff: ApiResult<FileDiff>) {
        let awaits = |file: &usize| self.sections.get(*file).is_some_and(|section| section.awaits(&query));
        let Some(file) = self.kept.clone().find(awaits) else { return };
        // A reader who sees nothing but the last placeholders has gone to the end, wherever that turns out to be.
        let is_top_here = self.viewport.top.is_some_and(|top| top.file == file && top.position > 0);
        if is_top_here
            && self.sections[file].lines.is_none()
            && self.index_of(self.viewport.last) + 1 == self.row_count()
        {
            self.destinations.push(Destination::End);
        }
        let before = self.sections[file].on_diff(query, diff);
        self.change(file, |_| {});
        if let Some(before) = before
            && let Some(lines) = self.sections[file].lines.take()
        {
            self.move_keys(|key| {
                let position = (key.file == file).then(|| lines.follow(&before, key.position)).flatten();
                RowKey { position: position.unwrap_or(key.position), ..key }
            });
            let has_more_context = lines.query.context > before.query.context;
            self.sections[file].lines = Some(lines);
            // Whoever asked from a line wants what is around that line.
            let line =
                self.cursor.filter(|cursor| cursor.file == file && cursor.slot > 0 && self.shows(*cursor));
            self.destinations.extend(line.filter(|_| has_more_context).map(Destination::Reveal));
        }
        if self.cursor.is_some_and(|cursor| cursor.file == file) {
            self.settle_cursor();
        }
    }

    pub(super) fn go(&mut self, destination: Destination) {
        if let Destination::Top(key, ..)
        | Destination::BelowHeader(key)
        | Destination::Reveal(key)
        | Destination::Center(key, _) = destination
            && !self.shows(key)
        {
            // The list says where it is only once it is drawn, and the lines there can be asked for before that.
            self.viewport = Viewport { top: Some(key), last: key, ..Viewport::default() };
        }
        self.destinations.push(destination);
    }

    pub(super) fn shows(&self, key: RowKey) -> bool {
        (self.viewport.top.unwrap_or_default()..=self.viewport.last).contains(&key)
    }

    /// The index of the row with this key, or of the one that took its place. It may be the number of rows.
    pub(super) fn index_of(&self, key: RowKey) -> usize {
        match self.sections.get(key.file) {
            Some(section) => self.starts[key.file] + section.rows_before(key),
            None => self.row_count(),
        }
    }

    /// Puts a cursor whose row is gone on the nearest in its file.
    fn settle_cursor(&mut self) {
        self.cursor = self
            .cursor
            .filter(|cursor| cursor.file < self.sections.len())
            .map(|cursor| self.key(self.index_of(cursor).min(self.starts[cursor.file + 1] - 1)));
    }

    /// Has the reader and the cursor follow their rows to other keys.
    fn move_keys(&mut self, moved: impl Fn(RowKey) -> RowKey) {
        self.cursor = self.cursor.map(&moved);
        let Viewport { top, piece, offset, last } = self.viewport;
        self.viewport = Viewport { top: top.map(&moved), last: moved(last), ..self.viewport };
        if let Some(key) = self.viewport.top.filter(|key| Some(*key) != top) {
            self.destinations.push(Destination::Top(key, piece, offset));
        }
    }

    fn file_at(&self, index: usize) -> usize {
        self.starts.partition_point(|start| *start <= index) - 1
    }

    /// The files that are in view, or at most `rows` from it.
    fn files_within(&self, rows: usize) -> Range<usize> {
        let Some(last_row) = self.row_count().checked_sub(1) else { return 0..0 };
        let top = self.index_of(self.viewport.top.unwrap_or_default()).min(last_row);
        let bottom = self.index_of(self.viewport.last).clamp(top, top + MOST_ROWS_IN_VIEW);
        self.file_at(top.saturating_sub(rows))..self.file_at((bottom + rows).min(last_row)) + 1
    }

    fn change(&mut self, file: usize, change: impl FnOnce(&mut Section)) {
        if let Some(section) = self.sections.get_mut(file) {
            change(section);
            section.lay_out(self.layout);
            self.count_rows();
        }
    }

    /// `change` says whether the section must be laid out again.
    fn change_each(&mut self, mut change: impl FnMut(&mut Section) -> bool) {
        for section in &mut self.sections {
            if change(section) {
                section.lay_out(self.layout);
            }
        }
        self.count_rows();
    }

    fn count_rows(&mut self) {
        self.starts.truncate(1);
        let mut total = 0;
        self.starts.extend(self.sections.iter().map(|section| {
            total += section.row_count();
            total
        }));
    }
}
