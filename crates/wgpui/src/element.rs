//! The description of a view: a tree that is built, laid out and thrown away.
//!
//! An element can hold a list and a list's rows are elements, so both types are defined here.

mod interaction;
mod layout;
mod map;
pub(crate) mod rows;
pub(crate) mod split;
mod style;

use std::hash::Hash;

use accesskit::Role;
use taffy::style_helpers::{auto, length, percent};
use taffy::{AlignItems, FlexDirection};

use crate::field::{Field, FieldSpec};
use crate::id::{Id, fingerprint};
use crate::image::{Fit, Image};
use crate::mark::{Highlight, ItemKey, OnCopy};
use crate::plot::Plot;
use crate::scroll::{Scroll, Visible};
use crate::semantics::Semantics;
use crate::style::BoxStyle;
use crate::text::description::{Align, Overflow, Span, Text, TextStyle};
use crate::time::{Time, earliest};

/// A box, a text, a field, a list, a plot or an image, with its layout, its look and what it means.
#[must_use]
pub struct Element<'a, Message>(pub(crate) Box<Description<'a, Message>>);

/// Behind a pointer, since every step of building an element moves it.
pub(crate) struct Description<'a, Message> {
    pub identity: Identity,
    pub layout: taffy::Style,
    pub style: BoxStyle,
    pub semantics: Semantics<Message>,
    pub expires: Option<Time>,
    pub kind: Kind<'a, Message>,
}

pub(crate) enum Kind<'a, Message> {
    Box(Vec<Element<'a, Message>>),
    Text(Text),
    Field(Box<FieldSpec<Message>>),
    List(Box<List<'a, Message>>),
    Plot(Plot<Message>),
    Image(Image, Fit),
}

#[derive(Clone, Copy)]
pub(crate) enum Identity {
    Position,
    Key(u64),
    Global(Id),
}

/// A list whose cost is what it shows, however much it holds. [`list()`] makes an element of it.
pub struct List<'a, Message> {
    pub(crate) source: Box<dyn ListSource<Message> + 'a>,
    pub(crate) start: Scroll,
    pub(crate) follows_end: bool,
    pub(crate) takes_keys: bool,
    pub(crate) takes_focus: bool,
    pub(crate) has_columns: bool,
    pub(crate) away_from_end: Option<Element<'static, Message>>,
    pub(crate) on_near_start: Option<Message>,
    pub(crate) on_shown: Option<(ItemKey, Message)>,
    pub(crate) on_scroll: Option<Box<dyn Fn(Scroll) -> Message + 'a>>,
    pub(crate) on_visible: Option<Box<dyn Fn(Visible) -> Message + 'a>>,
    pub(crate) on_copy: Option<OnCopy<Message>>,
}

/// The content of a list: items, each of one or more rows, so that no item makes a row huge.
///
/// A layout asks only for the rows that are on screen.
pub trait ListSource<Message> {
    /// Asked often, so it should not count anything.
    fn item_count(&self) -> usize;

    /// Names the item at `index` for good. Keys must rise with the index. Override this if items can be
    /// inserted or removed, so that the list's position and selection stay with their items.
    fn key(&self, index: usize) -> ItemKey {
        index as ItemKey
    }

    /// The number of rows in an item, at least one.
    fn row_count(&self, _index: usize) -> usize {
        1
    }

    /// The data of one row, and the function that draws it.
    fn row(&self, index: usize, row: usize) -> LazyRow<'_, Message>;

    /// What to mark in a row. It is painted behind the text, so changing it rebuilds nothing.
    fn highlights(&self, _index: usize, _row: usize) -> Vec<Highlight> {
        Vec::new()
    }

    /// Whether the item stands in for content that is on its way. When that comes, the list holds the first
    /// other item in view still, so the content may have any height.
    fn is_placeholder(&self, _index: usize) -> bool {
        false
    }

    /// The index of the item that heads this one, which is its own for a heading. A heading's first row stays at the
    /// top of the list while its items pass beneath, so it needs a background.
    fn heading(&self, _index: usize) -> Option<usize> {
        None
    }
}

/// A row of a list that is built and laid out only when the data that it draws has changed.
#[must_use]
pub struct LazyRow<'a, Message> {
    pub(crate) revision: u64,
    pub(crate) build: Box<dyn FnOnce(Time) -> Element<'static, Message> + 'a>,
    /// Whether a new width only lays it out again. A [`Rows`] may read the width, and leave it out of its revision.
    pub(crate) can_refit: bool,
}

/// A box that sets its children side by side, centred vertically.
pub fn row<'a, Message>() -> Element<'a, Message> {
    let mut element = Element::new(Kind::Box(Vec::new()));
    element.0.layout.align_items = AlignItems::CENTER;
    element
}

/// A box that stacks its children at its own width.
pub fn column<'a, Message>() -> Element<'a, Message> {
    let mut element = Element::new(Kind::Box(Vec::new()));
    element.0.layout.flex_direction = FlexDirection::Column;
    element
}

/// Text that wraps at the width it is given.
pub fn text<'a, Message>(content: impl Into<String>, style: TextStyle) -> Element<'a, Message> {
    Element::new(Kind::Text(Text::new(content.into(), style)))
}

/// Editable text. Its `id` keeps the focus and the caret.
pub fn field<'a, Message>(id: Id, field: Field<Message>) -> Element<'a, Message> {
    Element::new(Kind::Field(Box::new(field.into()))).id(id).role(Role::TextInput)
}

/// A scrolling list that fills its parent and lays out only what shows. Its `id` keeps its position.
pub fn list<Message>(id: Id, list: List<'_, Message>) -> Element<'_, Message> {
    Element::new(Kind::List(Box::new(list))).id(id).grow().clip()
}

/// A box that scrolls up and down when `content` is taller than it. Its `id` keeps its position.
///
/// It is as tall as its content until something limits it: a parent that is too small, [`Element::grow`],
/// [`Element::height`] or [`Element::max_height`]. Scrolling lays nothing out, but all of the content is
/// laid out once, so use a [`list()`] for content with no bound.
pub fn scroll_box<Message>(id: Id, mut content: Element<'_, Message>) -> Element<'_, Message> {
    // Content that grows fills a tall box, but must not be squeezed into a short one.
    content.0.layout.flex_shrink = 0.0;
    content.0.layout.flex_basis = auto();
    let mut element = column().id(id).role(Role::ScrollView).shrink().clip().child(content);
    element.0.layout.align_self = Some(AlignItems::STRETCH);
    element.0.style.scrolls = true;
    element
}

/// A chart. It has no size of its own.
pub fn plot<'a, Message>(plot: Plot<Message>) -> Element<'a, Message> {
    Element::new(Kind::Plot(plot)).clip()
}

/// A picture. `alt` is what a screen reader says for it, and an empty one marks it as decoration.
///
/// Unless it is given a size, it keeps its proportions: as wide as a column around it, and in a row at its
/// natural size or as wide as the row if that is less. [`Element::radius`] rounds its corners.
pub fn image<'a, Message>(image: &Image, alt: impl Into<String>) -> Element<'a, Message> {
    let mut element = Element::new(Kind::Image(image.clone(), Fit::default()));
    element.0.layout.max_size.width = percent(1.0);
    let alt = alt.into();
    if alt.is_empty() { element.decorative() } else { element.role(Role::Image).label(alt) }
}

/// Content and identity.
impl<'a, Message> Element<'a, Message> {
    fn new(kind: Kind<'a, Message>) -> Self {
        // Without a zero minimum, flexbox measures every text a second time and never shrinks it.
        let layout = taffy::Style { flex_shrink: 0.0, min_size: length(0.0), ..taffy::Style::default() };
        Self(Box::new(Description {
            identity: Identity::Position,
            layout,
            style: BoxStyle::default(),
            semantics: Semantics::default(),
            expires: None,
            kind,
        }))
    }

    /// The list called `id`, without all that is around it.
    pub(crate) fn into_list(self, id: Id) -> Option<List<'a, Message>> {
        match (self.0.identity, self.0.kind) {
            (Identity::Global(own), Kind::List(list)) if own == id => Some(*list),
            (_, Kind::Box(children)) => children.into_iter().find_map(|child| child.into_list(id)),
            _ => None,
        }
    }

    /// Adds a child to a box.
    pub fn child(self, child: Self) -> Self {
        self.children([child])
    }

    /// Adds children to a box. An `Option` adds one or none.
    pub fn children(mut self, more: impl IntoIterator<Item = Self>) -> Self {
        debug_assert!(matches!(self.0.kind, Kind::Box(_)), "only boxes have children");
        if let Kind::Box(children) = &mut self.0.kind {
            children.extend(more);
        }
        self
    }

    /// Styles parts of a text. The spans must be in order and must not overlap.
    pub fn spans(self, spans: Vec<Span>) -> Self {
        self.with_text(|text| text.set_spans(spans))
    }

    /// Keeps a text to one line that shrinks, ending in an ellipsis when it does not fit.
    pub fn ellipsis(self) -> Self {
        self.shrink().with_text(Text::keep_to_one_line)
    }

    /// Keeps a text's lines whole, however wide they are.
    pub fn unwrapped(self) -> Self {
        self.with_text(|text| text.overflow = Overflow::Run)
    }

    /// Sets a text's lines against this side of its box.
    pub fn align_text(self, align: Align) -> Self {
        self.with_text(|text| text.align = align)
    }

    /// Sets how an image fills a box of another shape.
    pub fn fit(mut self, fit: Fit) -> Self {
        debug_assert!(matches!(self.0.kind, Kind::Image(..)), "the element is not an image");
        if let Kind::Image(_, own) = &mut self.0.kind {
            *own = fit;
        }
        self
    }

    /// Lets the user select a text in a list. `part` numbers the texts of its row, in reading order.
    pub fn selectable(mut self, part: usize) -> Self {
        self.0.semantics.part = Some(part);
        self
    }

    /// Takes that back, from all that it holds.
    pub fn unselectable(mut self) -> Self {
        self.0.semantics.part = None;
        if let Kind::Box(children) = &mut self.0.kind {
            *children = children.drain(..).map(Self::unselectable).collect();
        }
        self
    }

    fn with_text(mut self, change: impl FnOnce(&mut Text)) -> Self {
        debug_assert!(matches!(self.0.kind, Kind::Text(_)), "the element is not a text");
        if let Kind::Text(text) = &mut self.0.kind {
            change(text);
        }
        self
    }

    /// Identifies the element among its siblings by `key` instead of by position.
    pub fn key(mut self, key: impl Hash) -> Self {
        self.0.identity = Identity::Key(fingerprint(key));
        self
    }

    /// Identifies the element wherever it is in the tree.
    pub fn id(mut self, id: Id) -> Self {
        self.0.identity = Identity::Global(id);
        self
    }

    /// Has the element built again at `time`, if it is on screen then.
    pub fn expires(mut self, time: impl Into<Option<Time>>) -> Self {
        self.0.expires = earliest(self.0.expires, time.into());
        self
    }

    /// Applies `change` only if `condition` holds.
    pub fn when(self, condition: bool, change: impl FnOnce(Self) -> Self) -> Self {
        if condition { change(self) } else { self }
    }
}
