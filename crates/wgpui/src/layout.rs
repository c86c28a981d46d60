//! Turns elements into positioned nodes: flexbox for boxes, and a walk over the visible rows for lists.

use taffy::{AvailableSpace, NodeId, TaffyTree};

use crate::editor::Editor;
use crate::element::{Element, Identity, Kind, Semantics};
use crate::id::Map;
use crate::list::ListState;
use crate::style::Look;
use crate::text::{Shaper, Text};
use crate::time::earliest;
use crate::tree::{Content, Node};
use crate::{Context, Field, Id, List, Rect, Size, Time, Work, fingerprint};

/// One layout pass, with the state that outlives it.
pub(crate) struct Layout<'a, Message> {
    pub context: Context,
    pub shaper: &'a mut Shaper,
    pub lists: &'a mut Map<Id, ListState<Message>>,
    pub editors: &'a mut Map<Id, Editor>,
    pub sideways: &'a mut Map<Id, f32>,
    pub work: &'a mut Work,
    /// What lists have to report, to be sent once the pass is over.
    pub messages: Vec<Message>,
}

/// An element whose size flexbox has yet to settle.
struct Pending<'a, Message> {
    id: Id,
    flex: NodeId,
    look: Look,
    semantics: Semantics<Message>,
    expires: Option<Time>,
    kind: PendingKind<'a, Message>,
}

enum PendingKind<'a, Message> {
    Box(Vec<Pending<'a, Message>>),
    Text,
    Field(Field<Message>),
    List(Box<List<'a, Message>>),
}

struct Measured {
    text: Text,
    key: u64,
}

type Flexbox = TaffyTree<Measured>;

const OWN_NODE: &str = "the node was added to this tree";

impl<Message: Clone> Layout<'_, Message> {
    /// Lays `element` out `width` wide, and `height` tall or else as tall as its content.
    pub(crate) fn tree(
        &mut self,
        element: Element<Message>,
        id: Id,
        width: f32,
        height: Option<f32>,
    ) -> Node<Message> {
        let element = element.width(width);
        let element = match height {
            Some(height) => element.height(height),
            None => element,
        };
        let mut flexbox = Flexbox::new();
        // Edges are snapped to device pixels at paint, where the scale is known.
        flexbox.disable_rounding();
        let root = self.add(&mut flexbox, element, id, 0);
        let space =
            taffy::Size { width: AvailableSpace::Definite(width), height: AvailableSpace::MaxContent };
        let shaper = &mut *self.shaper;
        flexbox
            .compute_layout_with_measure(root.flex, space, |inputs, _, measured, style| {
                taffy::compute_leaf_layout(
                    inputs,
                    style,
                    |_, _| 0.0,
                    |known, available| {
                        let size = measured.map_or(Size::default(), |Measured { text, key }| {
                            shaper.measure(text, *key, known.width.or(available.width.into_option()))
                        });
                        taffy::Size { width: size.width, height: size.height }
                    },
                )
            })
            .expect(OWN_NODE);
        self.finish(&flexbox, root)
    }

    fn add<'e>(
        &mut self,
        flexbox: &mut Flexbox,
        element: Element<'e, Message>,
        parent: Id,
        position: usize,
    ) -> Pending<'e, Message> {
        self.work.elements_laid_out += 1;
        let Element { identity, mut layout, look, semantics, expires, kind } = element;
        let id = match identity {
            Identity::Position => parent.child(position),
            Identity::Key(key) => parent.child(key),
            Identity::Global(id) => id,
        };
        let measured = |text: Text| Measured { key: fingerprint(&text), text };
        let (flex, kind) = match kind {
            Kind::Box(children) => {
                let children: Vec<_> = children
                    .into_iter()
                    .enumerate()
                    .map(|(index, child)| self.add(flexbox, child, id, index))
                    .collect();
                let flex_children: Vec<_> = children.iter().map(|child| child.flex).collect();
                (flexbox.new_with_children(layout, &flex_children), PendingKind::Box(children))
            }
            Kind::Text(text) => (flexbox.new_leaf_with_context(layout, measured(text)), PendingKind::Text),
            Kind::Field(field) => {
                let editor = self.editors.entry(id).or_default();
                editor.adopt(&field.value);
                layout.max_size.height = taffy::style_helpers::length(field.max_height());
                (
                    flexbox.new_leaf_with_context(layout, measured(field.shown_text(editor))),
                    PendingKind::Field(field),
                )
            }
            Kind::List(list) => (flexbox.new_leaf(layout), PendingKind::List(list)),
        };
        Pending { id, flex: flex.expect(OWN_NODE), look, semantics, expires, kind }
    }

    fn finish(&mut self, flexbox: &Flexbox, pending: Pending<Message>) -> Node<Message> {
        let Pending { id, flex, look, semantics, mut expires, kind } = pending;
        let placed = flexbox.layout(flex).expect(OWN_NODE);
        let rect = Rect::new(placed.location.x, placed.location.y, placed.size.width, placed.size.height);
        let mut shape = || {
            let Measured { text, key } = flexbox.get_node_context(flex).expect(OWN_NODE);
            (self.shaper.paragraph(text, *key, Some(rect.width)), text.style.color)
        };
        let content = match kind {
            PendingKind::Text => {
                let (paragraph, color) = shape();
                Content::Text(paragraph, color)
            }
            PendingKind::Field(field) => Content::Field(field, shape().0),
            PendingKind::Box(children) => {
                let children: Vec<_> =
                    children.into_iter().map(|child| self.finish(flexbox, child)).collect();
                expires = children.iter().fold(expires, |soonest, child| earliest(soonest, child.expires));
                Content::Box(children)
            }
            PendingKind::List(list) => {
                let mut state = self.lists.remove(&id).unwrap_or_else(|| ListState::new(list.start));
                let viewport = state.lay_out(self, id, *list, Size::new(rect.width, rect.height));
                self.lists.insert(id, state);
                Content::List(Box::new(viewport))
            }
        };
        Node { id, rect, look, semantics, expires, content }
    }
}
