//! The lines of one file's diff, with their numbers.

use std::cell::OnceCell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use autopilot_protocol::review::{DiffLine, DiffQuery, FileDiff, HunkRef, LineEnd, LineKind, Lines, Side};
use autopilot_text::cut;
use rustc_hash::FxBuildHasher;

use super::note::{Note, NoteId, quote};
use super::styles::{self, LineStyles};
use crate::code::syntax;

/// A longer line is drawn in pieces of this size, so that no row is costly to shape.
const PIECE_BYTES: usize = 1024;
/// Lines are styled this many at a time, when the first of them shows.
const STYLED_TOGETHER: usize = 64;
/// A line is known again after a change by this many lines, from itself on.
const RECOGNIZED_BY: usize = 4;

#[derive(Debug)]
pub struct HunkHead {
    pub old: Lines,
    pub new: Lines,
    pub heading: String,
    /// How many unchanged lines are left out before it.
    pub skipped: u32,
    pub(super) lines: Range<usize>,
}

#[derive(Debug)]
pub struct FileLines {
    pub query: DiffQuery,
    pub hunks: Vec<HunkHead>,
    pub(super) is_cut: bool,
    pub(super) has_only_line_ends: bool,
    /// Whether some changed lines end in CRLF and others do not, so that each must say which.
    has_mixed_ends: bool,
    lines: Vec<DiffLine>,
    /// For each line, its number on each side, or that of the next line there.
    numbers: Vec<[u32; 2]>,
    styles: Vec<OnceCell<Vec<LineStyles>>>,
    /// Stands for all of it in a hash, since a query has one answer for ever.
    digest: u64,
}

/// One line of a [`FileLines`].
#[derive(Clone, Copy)]
pub struct Line<'a> {
    file: &'a FileLines,
    index: usize,
}

impl FileLines {
    pub(super) fn new(query: DiffQuery, diff: FileDiff) -> Self {
        let (mut hunks, mut lines, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
        let mut next = [1_u32; 2];
        for hunk in diff.hunks {
            let skipped = hunk.new.start.saturating_sub(next[1]);
            next = [hunk.old.start.max(next[0]), hunk.new.start.max(next[1])];
            for line in &hunk.lines {
                numbers.push(next);
                next[0] = next[0].saturating_add(u32::from(line.kind != LineKind::Added));
                next[1] = next[1].saturating_add(u32::from(line.kind != LineKind::Removed));
            }
            let own = lines.len()..numbers.len();
            lines.extend(hunk.lines);
            if !own.is_empty() {
                hunks.push(HunkHead {
                    old: hunk.old,
                    new: hunk.new,
                    heading: hunk.heading,
                    skipped,
                    lines: own,
                });
            }
        }
        let changes_line_with =
            |end| lines.iter().any(|line: &DiffLine| line.kind != LineKind::Context && line.end == end);
        Self {
            digest: FxBuildHasher.hash_one(&query),
            query,
            hunks,
            is_cut: diff.is_cut,
            has_only_line_ends: diff.has_only_line_ends,
            has_mixed_ends: changes_line_with(LineEnd::Lf) && changes_line_with(LineEnd::CrLf),
            styles: vec![OnceCell::new(); lines.len().div_ceil(STYLED_TOGETHER)],
            lines,
            numbers,
        }
    }

    pub fn line(&self, index: usize) -> Line<'_> {
        Line { file: self, index }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Line<'_>> {
        (0..self.lines.len()).map(|index| self.line(index))
    }

    pub(super) fn count(&self) -> usize {
        self.lines.len()
    }

    pub fn hunk_ref(&self, hunk: usize) -> HunkRef {
        let DiffQuery { span, path, old_path, .. } = self.query.clone();
        HunkRef { span, path, old_path, old: self.hunks[hunk].old, new: self.hunks[hunk].new }
    }

    /// The hunk that has the line at `position`, or the next after it, or else the last.
    pub(super) fn hunk_at(&self, position: u64) -> Option<usize> {
        let before = self.hunks.partition_point(|hunk| self.line(hunk.lines.end - 1).position() < position);
        Some(before.min(self.hunks.len().checked_sub(1)?))
    }

    /// Whether the file may go on after the last hunk. Only a hunk with less context than was asked for proves
    /// that it does not.
    pub(super) fn may_go_on(&self) -> bool {
        let trailing = self.lines.iter().rev().take_while(|line| line.kind == LineKind::Context).count();
        !self.is_cut && trailing >= self.query.context as usize
    }

    pub(super) fn find(&self, side: Side, number: u32) -> Option<Line<'_>> {
        self.iter().find(|line| line.number(side) == Some(number))
    }

    /// The hub follows a comment's line through changes. A draft's is found here, by its text.
    pub(super) fn line_of(&self, note: &Note) -> Option<Line<'_>> {
        let number = note.line?;
        match note.id {
            NoteId::Comment(_) => self.find(note.side, number),
            NoteId::Draft(_) => (self.iter().filter(|line| quote(line.text()) == note.quote))
                .filter_map(|line| Some((line.number(note.side)?.abs_diff(number), line)))
                .min_by_key(|(distance, _)| *distance)
                .map(|(_, line)| line),
        }
    }

    /// Where the line is now that was at `position` in `before`, if it is still there.
    pub(super) fn follow(&self, before: &Self, position: u64) -> Option<u64> {
        let start = before.iter().position(|line| line.position() == position)?;
        let wanted = &before.lines[start..];
        let likeness = |line: &Line<'_>| {
            let pairs = self.lines[line.index..].iter().zip(wanted).take(RECOGNIZED_BY);
            pairs.take_while(|(one, other)| one.text == other.text).count()
        };
        let is_same_file =
            |line: &Line<'_>| before.query.span == self.query.span && line.position() == position;
        let best = self.iter().map(|line| {
            (
                is_same_file(&line),
                likeness(&line),
                std::cmp::Reverse(line.position().abs_diff(position)),
                line.position(),
            )
        });
        best.max().filter(|(_, likeness, ..)| *likeness > 0).map(|(.., position)| position)
    }

    fn style_block(&self, block: usize) -> Vec<LineStyles> {
        let (start, end) = (block * STYLED_TOGETHER, (block + 1) * STYLED_TOGETHER);
        let language = syntax::language_of(&self.query.path);
        let hunks =
            self.hunks.iter().map(|hunk| &hunk.lines).filter(|own| own.start < end && start < own.end);
        hunks
            .flat_map(|own| {
                let wanted = start.max(own.start) - own.start..end.min(own.end) - own.start;
                styles::of_lines(&self.lines[own.clone()], wanted, language)
            })
            .collect()
    }
}

impl Hash for FileLines {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.digest.hash(hasher);
    }
}

impl<'a> Line<'a> {
    pub fn kind(self) -> LineKind {
        self.file.lines[self.index].kind
    }

    pub fn text(self) -> &'a str {
        &self.file.lines[self.index].text
    }

    pub(super) fn end(self) -> LineEnd {
        self.file.lines[self.index].end
    }

    /// How it ends, where that is part of the change.
    pub fn notable_end(self) -> Option<&'static str> {
        match self.end() {
            _ if self.kind() == LineKind::Context => None,
            LineEnd::None => Some("no line end"),
            LineEnd::CrLf if self.file.has_mixed_ends => Some("CRLF"),
            LineEnd::CrLf | LineEnd::Lf => None,
        }
    }

    /// The side that names it. An unchanged line is on the new side.
    pub fn side(self) -> Side {
        if self.kind() == LineKind::Removed { Side::Old } else { Side::New }
    }

    /// `None` if that side does not have it.
    pub fn number(self, side: Side) -> Option<u32> {
        let [old, new] = self.file.numbers[self.index];
        match side {
            Side::Old => (self.kind() != LineKind::Added).then_some(old),
            Side::New => (self.kind() != LineKind::Removed).then_some(new),
        }
    }

    /// How many digits the file's greatest number has.
    pub fn number_width(self) -> usize {
        let greatest = self.file.numbers.last().map_or(1, |[old, new]| *old.max(new));
        greatest.max(1).ilog10() as usize + 1
    }

    pub fn piece_count(self) -> usize {
        self.text().len().div_ceil(PIECE_BYTES).max(1)
    }

    /// It is empty past the last.
    pub fn piece(self, piece: usize) -> &'a str {
        &self.text()[self.piece_start(piece)..self.piece_start(piece + 1)]
    }

    /// They are worked out now, so ask only for what shows.
    pub fn styles(self) -> &'a LineStyles {
        let block = self.index / STYLED_TOGETHER;
        &self.file.styles[block].get_or_init(|| self.file.style_block(block))[self.index % STYLED_TOGETHER]
    }

    pub(super) fn index(self) -> usize {
        self.index
    }

    pub(super) fn position(self) -> u64 {
        self.file.numbers[self.index].into_iter().map(u64::from).sum()
    }

    pub(super) fn piece_start(self, piece: usize) -> usize {
        cut::floor(self.text(), piece.saturating_mul(PIECE_BYTES))
    }

    pub(super) fn piece_at(byte: usize) -> usize {
        byte / PIECE_BYTES
    }
}

impl Hash for Line<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.file, self.index).hash(hasher);
    }
}
