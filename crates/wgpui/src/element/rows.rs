//! Ways to describe a list and its rows.

use std::hash::Hash;
use std::rc::Rc;

use super::{Element, LazyRow, List, ListSource};
use crate::id::fingerprint;
use crate::mark::{Highlight, ItemKey, ListSelection};
use crate::scroll::{Scroll, Visible};
use crate::time::Time;

impl<'a, Message: 'a> LazyRow<'a, Message> {
    /// The row that `view` makes of `data`.
    ///
    /// `view` is a plain function and can capture nothing, so all that the row draws is in `data`, and the
    /// hash of `data` tells when to build it again. That hash is taken at every layout while the row is on
    /// screen, so a large value should hash a digest that it keeps.
    ///
    /// ```
    /// use wgpui::{Color, LazyRow, List, TextStyle, text};
    ///
    /// const STYLE: TextStyle = TextStyle::new(13.0, 20.0, Color::hex(0xE6E7EA));
    ///
    /// fn names(names: &[String]) -> List<'_, ()> {
    ///     List::from_fn(names.len(), |index| LazyRow::new(&names[index], |name| text(name, STYLE)))
    /// }
    /// ```
    ///
    /// A view that reaches around its data does not compile:
    ///
    /// ```compile_fail,E0308
    /// # use wgpui::{Color, LazyRow, TextStyle, text};
    /// # const STYLE: TextStyle = TextStyle::new(13.0, 20.0, Color::hex(0xE6E7EA));
    /// fn cost(room: &str, cents: u32) -> LazyRow<'_, ()> {
    ///     LazyRow::new(cents, |cents| text(format!("{room}: {cents}"), STYLE))
    /// }
    /// ```
    pub fn new<Data: Hash + 'a>(data: Data, view: fn(Data) -> Element<'static, Message>) -> Self {
        // The function counts too, since two kinds of row may be made of equal data.
        Self { revision: fingerprint((&data, view)), build: Box::new(move |_| view(data)), can_refit: true }
    }

    /// Like [`Self::new`], for a row that shows the time. The time is not hashed: the row says when it
    /// must be built again with [`Element::expires`].
    pub fn timed<Data: Hash + 'a>(data: Data, view: fn(Data, Time) -> Element<'static, Message>) -> Self {
        Self {
            revision: fingerprint((&data, view)),
            build: Box::new(move |now| view(data, now)),
            can_refit: true,
        }
    }
}

/// The content of a list whose rows state their own revisions.
///
/// A revision that leaves out something that its row draws keeps a stale row on screen.
/// [`ListSource`] derives the revision instead, so prefer that.
pub trait Rows<Message> {
    /// The number of items.
    fn item_count(&self) -> usize;

    /// The key of the item at `index`.
    fn key(&self, index: usize) -> ItemKey {
        index as ItemKey
    }

    /// The number of rows in an item, at least one.
    fn row_count(&self, _index: usize) -> usize {
        1
    }

    /// A value that changes whenever [`Self::build`] would give something else.
    fn revision(&self, index: usize, row: usize) -> u64;

    /// One row.
    fn build(&self, index: usize, row: usize, now: Time) -> Element<'static, Message>;

    /// What to mark in a row. It is painted behind the text, so it is no part of the revision.
    fn highlights(&self, _index: usize, _row: usize) -> Vec<Highlight> {
        Vec::new()
    }
}

struct RowsSource<R>(R);

impl<Message, R: Rows<Message>> ListSource<Message> for RowsSource<R> {
    fn item_count(&self) -> usize {
        self.0.item_count()
    }

    fn key(&self, index: usize) -> ItemKey {
        self.0.key(index)
    }

    fn row_count(&self, index: usize) -> usize {
        self.0.row_count(index)
    }

    fn row(&self, index: usize, row: usize) -> LazyRow<'_, Message> {
        LazyRow {
            revision: self.0.revision(index, row),
            build: Box::new(move |now| self.0.build(index, row, now)),
            can_refit: false,
        }
    }

    fn highlights(&self, index: usize, row: usize) -> Vec<Highlight> {
        self.0.highlights(index, row)
    }
}

struct FnSource<'a, Message> {
    count: usize,
    row: Box<dyn Fn(usize) -> LazyRow<'a, Message> + 'a>,
}

impl<Message> ListSource<Message> for FnSource<'_, Message> {
    fn item_count(&self) -> usize {
        self.count
    }

    fn row(&self, index: usize, _: usize) -> LazyRow<'_, Message> {
        (self.row)(index)
    }
}

impl<'a, Message> List<'a, Message> {
    /// A list of rows that state their own revisions. It opens at its start.
    pub fn new(rows: impl Rows<Message> + 'a) -> Self {
        Self::from_source(RowsSource(rows))
    }

    /// A list of `count` items of one row each, keyed by index. It opens at its start.
    pub fn from_fn(count: usize, row: impl Fn(usize) -> LazyRow<'a, Message> + 'a) -> Self
    where
        Message: 'a,
    {
        Self::from_source(FnSource { count, row: Box::new(row) })
    }

    /// A list whose items may have keys, several rows and highlights. It opens at its start.
    pub fn from_source(source: impl ListSource<Message> + 'a) -> Self {
        Self {
            source: Box::new(source),
            start: Scroll::Start,
            follows_end: false,
            takes_keys: false,
            takes_focus: false,
            has_columns: false,
            away_from_end: None,
            on_near_start: None,
            on_shown: None,
            on_scroll: None,
            on_visible: None,
            on_copy: None,
        }
    }

    /// Opens at the end and stays there until the reader scrolls up. From then on
    /// `away_from_end` covers the list, to offer the way back.
    pub fn follow_end(self, away_from_end: Element<'static, Message>) -> Self {
        Self { start: Scroll::End, follows_end: true, away_from_end: Some(away_from_end), ..self }
    }

    /// Scrolls by keyboard even when the focus is elsewhere.
    pub fn take_keys(self) -> Self {
        Self { takes_keys: true, ..self }
    }

    /// Takes the focus by Tab, and by a click anywhere in it, so that keys go to the application and not to a
    /// field that asks for the focus.
    pub fn take_focus(self) -> Self {
        Self { takes_focus: true, ..self }
    }

    /// Says that the parts of its rows stand side by side, so a selection that starts and ends in one part
    /// covers only that part of the rows between.
    pub fn in_columns(self) -> Self {
        Self { has_columns: true, ..self }
    }

    /// The message to send whenever the list is laid out, even while it moves. It is for loading what is near,
    /// and causes no frame.
    pub fn on_visible(self, message: impl Fn(Visible) -> Message + 'a) -> Self {
        Self { on_visible: Some(Box::new(message)), ..self }
    }

    /// The message to send whenever one of the first items is laid out.
    pub fn on_near_start(self, message: Option<Message>) -> Self {
        Self { on_near_start: message, ..self }
    }

    /// The message to send whenever the list is laid out with some of this item in view. It is for
    /// remembering, and causes no frame.
    pub fn on_shown(self, item_and_message: Option<(ItemKey, Message)>) -> Self {
        Self { on_shown: item_and_message, ..self }
    }

    /// The message to send when the list comes to rest somewhere new. It is for remembering, and
    /// causes no frame.
    pub fn on_scroll(self, message: impl Fn(Scroll) -> Message + 'a) -> Self {
        Self { on_scroll: Some(Box::new(message)), ..self }
    }

    /// The message to send when the user copies text of this list. Only the application has the text's
    /// source, so it answers with [`Command::Copy`](crate::Command::Copy). A list without this sends
    /// [`Event::Copy`](crate::Event::Copy), which does not say which list it means.
    pub fn on_copy(self, message: impl Fn(ListSelection) -> Message + 'static) -> Self {
        Self { on_copy: Some(Rc::new(message)), ..self }
    }
}
