//! Turns elements into positioned nodes: flexbox for boxes, and a walk over the visible rows for lists.

use crate::editor::Editor;
use crate::element::{Description, Element, Identity, Kind};
use crate::field::FieldSpec;
use crate::flex::{self, Constraint, Solution};
use crate::id::Map;
use crate::list::state::ListState;
use crate::plot::Plotted;
use crate::semantics::Semantics;
use crate::style::Look;
use crate::text::{Shaper, Text};
use crate::time::earliest;
use crate::tree::{Content, Node};
use crate::{Context, Id, Label, List, Plot, Rect, Size, Time, Work, fingerprint};

/// One layout pass, with the state that outlives it.
pub(crate) struct Layout<'a, Message> {
    pub context: Context,
    pub shaper: &'a mut Shaper,
    pub lists: &'a mut Map<Id, ListState<Message>>,
    pub editors: &'a mut Map<Id, Editor>,
    pub sideways: &'a mut Map<Id, f32>,
    /// The last solution of each tree that fills a given area, such as the screen around a list that scrolls.
    pub solutions: &'a mut Map<Id, Solution>,
    pub work: &'a mut Work,
    /// What lists have to report, to be sent once the pass is over.
    pub messages: Vec<Message>,
    /// The same, for messages that change nothing on screen.
    pub notes: Vec<Message>,
}

/// An element whose size flexbox has yet to settle.
struct Pending<'a, Message> {
    id: Id,
    /// Of its constraint.
    index: usize,
    look: Look,
    semantics: Semantics<Message>,
    expires: Option<Time>,
    kind: PendingKind<'a, Message>,
}

enum PendingKind<'a, Message> {
    Box(Vec<Pending<'a, Message>>),
    Text,
    Field(FieldSpec<Message>),
    List(Box<List<'a, Message>>),
    Plot(Plot<Message>),
}

struct Problem {
    constraints: Vec<Constraint>,
    texts: Vec<Text>,
}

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
        let mut problem = {
            let size = self.solutions.get(&id).map_or(8, |known| known.constraints.len());
            Problem { constraints: Vec::with_capacity(size), texts: Vec::with_capacity(size / 2) }
        };
        let root = self.add(&mut problem, element, id, 0);
        let Problem { constraints, texts } = problem;
        let known = self.solutions.remove(&id).filter(|known| known.constraints == constraints);
        let solution = known.unwrap_or_else(|| {
            self.work.elements_laid_out += constraints.len();
            flex::solve(constraints, &texts, width, self.shaper)
        });
        let node = self.finish(&solution, &texts, root);
        self.solutions.extend(height.map(|_| (id, solution)));
        node
    }

    fn add<'e>(
        &mut self,
        problem: &mut Problem,
        element: Element<'e, Message>,
        parent: Id,
        position: usize,
    ) -> Pending<'e, Message> {
        let Description { identity, mut layout, look, semantics, expires, kind } = *element.0;
        let id = match identity {
            Identity::Position => parent.child(position),
            Identity::Key(key) => parent.child(key),
            Identity::Global(id) => id,
        };
        let (text, child_count, kind) = match kind {
            Kind::Box(children) => {
                let children: Vec<_> = children
                    .into_iter()
                    .enumerate()
                    .map(|(index, child)| self.add(problem, child, id, index))
                    .collect();
                (None, children.len(), PendingKind::Box(children))
            }
            Kind::Text(text) => (Some(text), 0, PendingKind::Text),
            Kind::Field(field) => {
                let editor = self.editors.entry(id).or_default();
                editor.adopt(&field.value);
                layout.max_size.height = taffy::style_helpers::length(field.max_height());
                (Some(field.shown_text(editor)), 0, PendingKind::Field(field))
            }
            Kind::List(list) => (None, 0, PendingKind::List(list)),
            Kind::Plot(plot) => (None, 0, PendingKind::Plot(plot)),
        };
        let key = text.as_ref().map(|text| (fingerprint(text), problem.texts.len()));
        problem.texts.extend(text);
        problem.constraints.push(Constraint { style: layout, child_count, text: key });
        Pending { id, index: problem.constraints.len() - 1, look, semantics, expires, kind }
    }

    fn finish(&mut self, solution: &Solution, texts: &[Text], pending: Pending<Message>) -> Node<Message> {
        let Pending { id, index, look, semantics, mut expires, kind } = pending;
        let rect = solution.rects[index];
        let mut shape = || {
            let (key, text) = solution.constraints[index].text.expect("a text or a field has one");
            (self.shaper.paragraph(&texts[text], key, Some(rect.width)), texts[text].style.color)
        };
        let content = match kind {
            PendingKind::Text => {
                let (paragraph, color) = shape();
                Content::Text(paragraph, color)
            }
            PendingKind::Field(field) => Content::Field(field, shape().0),
            PendingKind::Box(children) => {
                let children: Vec<_> =
                    children.into_iter().map(|child| self.finish(solution, texts, child)).collect();
                expires = children.iter().fold(expires, |soonest, child| earliest(soonest, child.expires));
                Content::Box(children)
            }
            PendingKind::List(list) => self.list(id, *list, rect),
            PendingKind::Plot(Plot { shapes, labels, on_gesture }) => {
                let shape = |Label { origin, room, text, style }| {
                    let text = Text::new(text, style);
                    let paragraph = self.shaper.paragraph(&text, fingerprint(&text), None);
                    (paragraph.size().width <= room).then_some((origin, paragraph, style.color))
                };
                let labels = labels.into_iter().filter_map(shape).collect();
                Content::Plot(Plotted { shapes, labels, on_gesture })
            }
        };
        Node { id, rect, look, semantics, expires, content }
    }

    pub(crate) fn list(&mut self, id: Id, list: List<Message>, rect: Rect) -> Content<Message> {
        let mut state = self.lists.remove(&id).unwrap_or_else(|| ListState::new(list.start));
        let viewport = state.lay_out(self, id, list, Size::new(rect.width, rect.height));
        self.lists.insert(id, state);
        Content::List(Box::new(viewport))
    }
}
