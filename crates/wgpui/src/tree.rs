//! Elements after layout. Painting one again costs no layout and no shaping.

use std::ops::Range;
use std::rc::Rc;

use crate::color::Color;
use crate::field::FieldSpec;
use crate::geometry::{Point, Rect};
use crate::id::Id;
use crate::image::{Fit, Image};
use crate::mark::{Highlight, ItemKey, Mark, OnCopy};
use crate::plot::PlotLayout;
use crate::semantics::Semantics;
use crate::style::BoxStyle;
use crate::text::paragraph::Paragraph;
use crate::time::Time;

pub(crate) struct Node<Message> {
    pub id: Id,
    /// Relative to the parent.
    pub rect: Rect,
    pub style: BoxStyle,
    pub semantics: Semantics<Message>,
    /// The earliest expiry in this subtree, not counting the rows of lists.
    pub expires: Option<Time>,
    pub content: Content<Message>,
}

pub(crate) enum Content<Message> {
    Box(Vec<Node<Message>>),
    Text(Rc<Paragraph>, Color),
    /// The paragraph is the placeholder while the field is empty.
    Field(Box<FieldSpec<Message>>, Rc<Paragraph>),
    List(Box<Viewport<Message>>),
    Plot(PlotLayout<Message>),
    Image(Image, Fit),
}

/// The laid-out part of a list.
pub(crate) struct Viewport<Message> {
    pub rows: Vec<PlacedRow<Message>>,
    /// The part of the whole that shows, in fractions. `None` if that is all of it.
    pub shown: Option<Range<f32>>,
    pub takes_keys: bool,
    pub takes_focus: bool,
    pub has_columns: bool,
    pub on_copy: Option<OnCopy<Message>>,
    pub away_from_end: Option<Node<Message>>,
}

pub(crate) struct PlacedRow<Message> {
    pub top: f32,
    pub item: ItemKey,
    pub row: usize,
    pub highlights: Vec<Highlight>,
    /// Whether it is a heading that lies over the other rows.
    pub is_pinned: bool,
    pub node: Rc<Node<Message>>,
}

impl<Message> Node<Message> {
    pub(crate) fn viewport(&self) -> Option<&Viewport<Message>> {
        match &self.content {
            Content::List(viewport) => Some(viewport),
            _ => None,
        }
    }

    /// Each child, with the vertical offset at which it is shown.
    pub(crate) fn children(&self) -> impl Iterator<Item = (f32, &Self)> {
        let children = match &self.content {
            Content::Box(children) => children.as_slice(),
            _ => &[],
        };
        let rows = self.viewport().into_iter().flat_map(|viewport| {
            let rows = viewport.rows.iter().map(|row| (row.top, &*row.node));
            rows.chain(viewport.away_from_end.iter().map(|node| (0.0, node)))
        });
        children.iter().map(|child| (0.0, child)).chain(rows)
    }

    /// Where `mark` is in this row, and the id and width of the box that scrolls it sideways, if one does.
    pub(crate) fn locate(&self, mark: Mark) -> Option<(Point, Option<(Id, f32)>)> {
        let (point, area) = match &self.content {
            Content::Text(paragraph, _) if self.semantics.part == Some(mark.part) => {
                (paragraph.caret(mark.byte).center(), None)
            }
            _ => self.children().find_map(|(_, child)| child.locate(mark))?,
        };
        let area = area.or(self.style.sideways.map(|id| (id, self.rect.width)));
        let x = if area.is_some() { point.x } else { point.x + self.rect.x };
        Some((Point::new(x, point.y + self.rect.y), area))
    }

    /// The element called `id`, unless it is in a row of a list.
    pub(crate) fn find_mut(&mut self, id: Id) -> Option<&mut Self> {
        if self.id == id {
            return Some(self);
        }
        let Content::Box(children) = &mut self.content else { return None };
        children.iter_mut().find_map(|child| child.find_mut(id))
    }

    /// The element called `id` in this subtree.
    pub(crate) fn find(&self, id: Id) -> Option<&Self> {
        if self.id == id { Some(self) } else { self.children().find_map(|(_, child)| child.find(id)) }
    }
}
