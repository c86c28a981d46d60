//! The pane's list. Its first item is the summary, and every other is a row of the document.

use autopilot_model::call::exact;
use autopilot_model::changes::{Document, Excerpt, Layout, Row, TextSpot, Viewport};
use autopilot_model::stores::pictures::PictureRef;
use autopilot_model::stores::reviews::{ReviewMessage, TaskReview};
use autopilot_protocol::review::{FileChange, Side};
use wgpui::{Highlight, Id, ItemKey, LazyRow, List, ListSelection, ListSource, Mark, Role, Visible};

use super::file_row::{self, FileRow, ImagesRow};
use super::hunk_row::{self, HunkRow};
use super::line_row::{self, LineRow, part_of};
use super::note_row::NoteRow;
use super::purpose::Purpose;
use super::summary::Summary;
use crate::view::{Element, ViewContext};

pub(crate) const SUMMARY_KEY: ItemKey = 0;

#[derive(Clone, Copy)]
pub(crate) struct RowContext<'a> {
    pub purpose: Purpose,
    pub cx: ViewContext<'a>,
}

/// A list that tells its document what is in view, and what is copied.
pub(crate) fn of_document<'a>(rows: impl ListSource<ReviewMessage> + 'a) -> List<'a, ReviewMessage> {
    List::from_source(rows)
        .take_focus()
        .on_visible(|visible| ReviewMessage::Shown(viewport(visible)))
        .on_copy(|selection| ReviewMessage::Copy(excerpt(&selection)))
}

pub(crate) fn piece_count(document: &Document, index: usize) -> usize {
    let (section, row) = document.row(index);
    section.lines_of(row).into_iter().flatten().map(|line| line.piece_count()).max().unwrap_or(1)
}

/// Any row but a note, which only a review can draw. `picture` says where one side of an image is.
pub(crate) fn file_row<'a>(
    document: &'a Document,
    index: usize,
    piece: usize,
    picture: impl Fn(&'a FileChange, Side) -> Option<PictureRef<'a>>,
    RowContext { purpose, cx }: RowContext<'a>,
) -> LazyRow<'a, ReviewMessage> {
    let look = cx.look;
    let key = document.key(index);
    let has_cursor = document.cursor == Some(key);
    let (section, row) = document.row(index);
    match row {
        Row::Header => {
            let undo =
                (purpose.can_undo() && section.is_open() && !section.is_outside()).then_some(&document.span);
            let has_mark = matches!(purpose, Purpose::Review { has_viewed_marks: true, .. });
            LazyRow::new(
                FileRow::new(section, key, undo, has_cursor, look).offering_mark(has_mark),
                FileRow::view,
            )
        }
        Row::Remark(words) => LazyRow::new((words.as_str(), look), file_row::remark),
        Row::Failure(cause) => LazyRow::new((cause.as_str(), look), file_row::failure),
        Row::Images => {
            LazyRow::new(ImagesRow::new(|side| picture(&section.change, side), cx), ImagesRow::view)
        }
        Row::Placeholder | Row::Note(_) | Row::LooseNote(_) => {
            LazyRow::new((key, has_cursor, look), line_row::placeholder)
        }
        Row::Hunk(hunk) => {
            let lines = section.lines.as_deref();
            let data = lines.map(|lines| HunkRow { lines, hunk: *hunk, key, purpose, has_cursor, look });
            LazyRow::new(data, |data| data.map_or_else(wgpui::column, HunkRow::view))
        }
        Row::More => LazyRow::new((key, look), hunk_row::more),
        Row::Line(_) | Row::Pair(..) => {
            let (lines, is_pair) = (section.lines_of(row), matches!(row, Row::Pair(..)));
            LazyRow::new(LineRow { lines, is_pair, piece, key, purpose, has_cursor, look }, LineRow::view)
        }
    }
}

pub(super) fn list<'a>(id: Id, review: &'a TaskReview, cx: ViewContext<'a>) -> Element<'a, ReviewMessage> {
    let document = review.document.as_ref();
    let purpose =
        Purpose::Review { can_undo: review.can_undo_in_range(), has_viewed_marks: review.has_viewed_marks() };
    let rows = of_document(Rows { review, context: RowContext { purpose, cx } });
    let has_columns = document.is_some_and(|document| document.layout() == Layout::SideBySide);
    let rows = if has_columns { rows.in_columns() } else { rows };
    // Beside a conversation, the keys scroll that until the user comes here.
    let rows = if cx.model.stores.preferences.has_room_for_details { rows } else { rows.take_keys() };
    wgpui::list(id, rows).role(Role::Group).label("Changed files and lines")
}

fn viewport(Visible { top, last, .. }: Visible) -> Viewport {
    let key = (top.item != SUMMARY_KEY).then(|| top.item.into());
    Viewport { top: key, piece: top.row, offset: top.offset, last: last.into() }
}

fn excerpt(selection: &ListSelection) -> Excerpt {
    let side = |part| if part == part_of(Side::Old) { Side::Old } else { Side::New };
    let spot =
        |Mark { item, row, part, byte }| TextSpot { key: item.into(), piece: row, side: side(part), byte };
    Excerpt {
        start: spot(selection.marks.start),
        end: spot(selection.marks.end),
        column: selection.column().map(side),
    }
}

struct Rows<'a> {
    review: &'a TaskReview,
    context: RowContext<'a>,
}

impl<'a> Rows<'a> {
    /// The document, and the index in it. `None` for the summary.
    fn locate(&self, item: usize) -> Option<(&'a Document, usize)> {
        self.review.document.as_ref().zip(item.checked_sub(1))
    }
}

impl ListSource<ReviewMessage> for Rows<'_> {
    fn item_count(&self) -> usize {
        1 + self.review.document.as_ref().map_or(0, Document::row_count)
    }

    fn key(&self, item: usize) -> ItemKey {
        self.locate(item).map_or(SUMMARY_KEY, |(document, index)| document.key(index).into())
    }

    fn row_count(&self, item: usize) -> usize {
        self.locate(item).map_or(1, |(document, index)| piece_count(document, index))
    }

    fn row(&self, item: usize, piece: usize) -> LazyRow<'_, ReviewMessage> {
        let Self { review, context } = *self;
        let Some((document, index)) = self.locate(item) else {
            return LazyRow::new(Summary::new(review, context.cx), Summary::view);
        };
        let (section, row) = document.row(index);
        let (Row::Note(note) | Row::LooseNote(note)) = row else {
            let picture = |change, side| PictureRef::of_change(&review.task, &document.span, change, side);
            return file_row(document, index, piece, picture, context);
        };
        let (key, is_loose) = (document.key(index), matches!(row, Row::LooseNote(_)));
        let has_cursor = document.cursor == Some(key);
        let data = NoteRow::new(review, &section.notes[*note], is_loose, key, has_cursor, context.cx.look);
        LazyRow::new(data, NoteRow::view)
    }

    fn highlights(&self, item: usize, piece: usize) -> Vec<Highlight> {
        let Some((search, (document, index))) = self.review.search.as_ref().zip(self.locate(item)) else {
            return Vec::new();
        };
        let (section, row) = document.row(index);
        let current =
            search.current_match().filter(|found| section.change.paths().any(|path| *path == found.path));
        let mut highlights = Vec::new();
        for (line, side) in section.lines_of(row).into_iter().zip([Side::Old, Side::New]) {
            let Some(line) = line else { continue };
            let is_current = current.is_some_and(|found| line.number(found.side) == Some(found.line));
            let found = search.within(&exact::show(line.piece(piece)).text);
            highlights.extend(found.into_iter().map(|bytes| Highlight {
                part: part_of(side),
                bytes,
                is_current,
            }));
        }
        highlights
    }

    fn heading(&self, item: usize) -> Option<usize> {
        self.locate(item).map(|(document, index)| 1 + document.header_of(index))
    }

    fn is_placeholder(&self, item: usize) -> bool {
        self.locate(item).is_some_and(|(document, index)| *document.row(index).1 == Row::Placeholder)
    }
}
