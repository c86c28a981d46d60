//! Moving the cursor through a document.

use autopilot_protocol::review::{HunkRef, LineKind, Match, OperationOrder, Side};

use super::document::Document;
use super::lines::Line;
use super::note::NoteId;
use super::position::{Destination, RowKey};
use super::section::{Row, Section};

/// What the cursor moves by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stride {
    Line,
    Hunk,
    File,
}

impl Stride {
    fn stops_at(self, section: &Section, row: &Row) -> bool {
        match (self, row) {
            (Self::Line, Row::Remark(_) | Row::Failure(_) | Row::Images | Row::More | Row::Hunk(_)) => false,
            (Self::Line, _) | (Self::Hunk, Row::Hunk(_)) | (Self::File, Row::Header) => true,
            // A file with no hunks to show is a change too.
            (Self::Hunk, Row::Header) => !section.is_open() || section.lines.is_none(),
            (Self::Hunk | Self::File, _) => false,
        }
    }
}

impl Document {
    /// The row that a key applies to: the cursor's, unless the reader has scrolled away from that.
    pub(crate) fn current_key(&self) -> Option<RowKey> {
        let last = self.row_count().checked_sub(1)?;
        let key = self.cursor_in_view().or(self.viewport.top).unwrap_or_default();
        Some(self.key(self.index_of(key).min(last)))
    }

    pub(crate) fn cursor_in_view(&self) -> Option<RowKey> {
        self.cursor.filter(|cursor| self.shows(*cursor))
    }

    /// `None` if no row has that key.
    pub(crate) fn row_at(&self, key: RowKey) -> Option<(&Section, &Row)> {
        let index = self.index_of(key);
        (index < self.row_count() && self.key(index) == key).then(|| self.row(index))
    }

    /// The line of a row on the given side, or by default the newer that it has.
    pub(crate) fn line_at(&self, key: RowKey, side: Option<Side>) -> Option<Line<'_>> {
        let (section, row) = self.row_at(key)?;
        let [old, new] = section.lines_of(row);
        if side == Some(Side::Old) { old.or(new) } else { new.or(old) }
    }

    /// The hunk that a row is in. For a header, that is the file's first.
    pub(crate) fn hunk_at(&self, key: RowKey) -> Option<HunkRef> {
        let lines = self.section(key)?.lines.as_ref()?;
        Some(lines.hunk_ref(lines.hunk_at(key.position)?))
    }

    /// What takes back the file of a header, or the hunk of any other row that is in one.
    pub(crate) fn undo_order(&self, key: RowKey) -> Option<OperationOrder> {
        match self.row_at(key)? {
            (section, Row::Header) if !section.is_outside() => {
                let paths = section.change.paths().cloned().collect();
                Some(OperationOrder::UndoFiles { span: self.span.clone(), paths })
            }
            (_, Row::Hunk(_) | Row::Line(_) | Row::Pair(..)) => {
                self.hunk_at(key).map(OperationOrder::UndoHunk)
            }
            _ => None,
        }
    }

    /// A cursor that is out of view first comes to the top of the view.
    pub(crate) fn step(&mut self, stride: Stride, is_forward: bool) {
        let Some(from) = self.current_key().map(|key| self.index_of(key)) else { return };
        let passed = usize::from(self.cursor_in_view().is_some());
        let is_stop = |index: &usize| {
            let (section, row) = self.row(*index);
            stride.stops_at(section, row)
        };
        let found = if is_forward {
            (from + passed..self.row_count()).find(is_stop)
        } else {
            (0..from + 1 - passed).rfind(is_stop)
        };
        let Some(key) = found.map(|index| self.key(index)) else {
            if !is_forward {
                self.go(Destination::Start);
            }
            return;
        };
        self.cursor = Some(key);
        self.go(match stride {
            Stride::Line => Destination::Reveal(key),
            Stride::Hunk if key != RowKey::header(key.file) => Destination::BelowHeader(key),
            Stride::Hunk | Stride::File => Destination::Top(key, 0, 0.0),
        });
    }

    /// What a screen reader says of the row that the cursor is on.
    pub(crate) fn describe_cursor(&self) -> Option<String> {
        let (section, row) = self.row_at(self.cursor?)?;
        let describe = |line: Line<'_>| {
            let kind = match line.kind() {
                LineKind::Context => "Line",
                LineKind::Added => "Added line",
                LineKind::Removed => "Removed line",
            };
            format!("{kind} {}: {}", line.number(line.side()).unwrap_or_default(), line.piece(0))
        };
        Some(match (row, section.lines_of(row)) {
            (Row::Header, _) => format!("File {}", section.change.path),
            (Row::Hunk(hunk), _) => {
                format!("Hunk at line {}", section.lines.as_ref()?.hunks[*hunk].new.start)
            }
            (Row::Note(_) | Row::LooseNote(_), _) => "Comment".to_owned(),
            (_, [Some(old), Some(new)]) if old.kind() != new.kind() => {
                format!("{}. {}", describe(old), describe(new))
            }
            (_, [old, new]) => describe(new.or(old)?),
        })
    }

    /// The next row with a line in the same file.
    pub(crate) fn line_next_to(&self, key: RowKey, is_forward: bool) -> Option<RowKey> {
        let from = self.index_of(key);
        let has_line = |index: &usize| matches!(self.row(*index).1, Row::Line(_) | Row::Pair(..));
        let index = if is_forward {
            (from + 1..self.row_count()).find(has_line)
        } else {
            (0..from).rfind(|index| has_line(index) && self.key(*index).position < key.position)
        };
        index.map(|index| self.key(index)).filter(|next| next.file == key.file)
    }

    /// Puts the cursor on the header of the file that has this row.
    pub(crate) fn go_to_header(&mut self, key: RowKey) {
        let header = RowKey::header(key.file);
        self.cursor = Some(header);
        self.go(Destination::Reveal(header));
    }

    pub(crate) fn key_of_note(&self, id: NoteId) -> Option<RowKey> {
        self.sections.iter().enumerate().find_map(|(file, section)| {
            let note = section.notes.iter().position(|note| note.id == id)?;
            let row = section.find_row(|row| *row == Row::Note(note) || *row == Row::LooseNote(note));
            Some(row.map_or(RowKey::header(file), |row| section.key(file, row)))
        })
    }

    pub(crate) fn shows_note(&self, id: NoteId) -> bool {
        self.key_of_note(id).is_some_and(|key| key != RowKey::header(key.file) && self.shows(key))
    }

    pub(crate) fn reveal_note(&mut self, id: NoteId) {
        let Some(file) = self.key_of_note(id) else { return };
        self.set_open(file, true);
        if let Some(key) = self.key_of_note(id) {
            self.go(Destination::Reveal(key));
        }
    }

    /// Opens the file of a match and goes as near as it can. Says whether that is the end of the way, which it is
    /// not while the lines are still to come. `byte_in` finds the match in its line.
    pub(crate) fn go_to_match(&mut self, found: &Match, byte_in: impl Fn(&str) -> usize) -> bool {
        let has_path = |section: &Section| section.change.paths().any(|path| *path == found.path);
        let Some(file) = self.files().iter().position(has_path) else { return true };
        let header = RowKey::header(file);
        self.set_open(header, true);
        let section = &self.sections[file];
        let line = section.lines.as_ref().and_then(|lines| lines.find(found.side, found.line));
        let place = line.and_then(|line| {
            let has_line =
                |row: &Row| section.lines_of(row).iter().flatten().any(|own| own.index() == line.index());
            Some((section.key(file, section.find_row(has_line)?), Line::piece_at(byte_in(line.text()))))
        });
        let is_current = section.is_current();
        let (key, piece) = place.unwrap_or((header, 0));
        self.cursor = Some(key);
        self.go(Destination::Center(key, piece));
        is_current
    }
}
