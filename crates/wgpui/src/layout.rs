//! Turns elements into positioned nodes: flexbox for boxes, and a walk over the visible rows for lists.

mod list;
mod rows;

use crate::editor::Editor;
use crate::element::{Description, Element, Identity, Kind, List};
use crate::environment::Context;
use crate::field::FieldSpec;
use crate::flex::{self, Constraint, Leaf, Solution};
use crate::geometry::Size;
use crate::id::{Id, Map, fingerprint};
use crate::image::{Fit, Image};
use crate::list::ListState;
use crate::offsets::ScrollOffsets;
use crate::plot::{Label, Plot, PlotLayout};
use crate::scroll_box::ScrollBoxState;
use crate::semantics::Semantics;
use crate::style::BoxStyle;
use crate::text::description::Text;
use crate::text::shaper::Shaper;
use crate::time::{Time, earliest};
use crate::tree::{Content, Node};
use crate::work::Work;

/// About how many a row has.
const USUAL_BOXES: usize = 8;
/// How many fields that are out of sight keep their caret and their steps to undo.
const KEPT_EDITORS: usize = 64;

/// One layout pass, with the state that outlives it.
pub(crate) struct Layout<'a, Message> {
    pub context: Context,
    pub shaper: &'a mut Shaper,
    pub lists: &'a mut Map<Id, ListState<Message>>,
    pub editors: &'a mut Map<Id, Editor>,
    pub offsets: &'a mut ScrollOffsets,
    /// The last solution of each tree that fills a given area, such as the screen around a list that scrolls.
    pub solutions: &'a mut Map<Id, Solution>,
    pub work: &'a mut Work,
    /// The lists that this pass has laid out, which are therefore known to be in the tree.
    pub laid_out_lists: Vec<Id>,
    /// What lists have to report, to be sent once the pass is over.
    pub messages: Vec<Message>,
    /// The same, for messages that change nothing on screen.
    pub silent_messages: Vec<Message>,
}

/// An element whose size flexbox has yet to settle.
struct Pending<'a, Message> {
    id: Id,
    /// Of its constraint.
    index: usize,
    style: BoxStyle,
    semantics: Semantics<Message>,
    expires: Option<Time>,
    kind: PendingKind<'a, Message>,
}

enum PendingKind<'a, Message> {
    Box(Vec<Pending<'a, Message>>),
    Text,
    Field(Box<FieldSpec<Message>>),
    List(Box<List<'a, Message>>),
    Plot(Plot<Message>),
    Image(Image, Fit),
}

struct FlexInput {
    constraints: Vec<Constraint>,
    texts: Vec<Text>,
}

impl FlexInput {
    fn with_capacity(boxes: usize) -> Self {
        Self { constraints: Vec::with_capacity(boxes), texts: Vec::with_capacity(boxes / 2) }
    }

    fn add_text(&mut self, text: Text) -> Leaf {
        let leaf = Leaf::Text { key: fingerprint(&text), index: self.texts.len() };
        self.texts.push(text);
        leaf
    }
}

impl<Message: Clone> Layout<'_, Message> {
    /// Lays out the application's view, which fills the window.
    pub(crate) fn screen(&mut self, element: Element<Message>) -> Node<Message> {
        self.work.screens_laid_out += 1;
        let root = self.tree(element, Id::new("root"), self.context.environment.viewport);
        // A list that is out of sight keeps its place, but not its rows.
        for (id, list) in self.lists.iter_mut() {
            let is_at_rest = list.cache.is_empty() && !list.position.is_animating();
            if !is_at_rest && !self.laid_out_lists.contains(id) && root.find(*id).is_none() {
                list.cache.clear();
                list.position.stop();
            }
        }
        if self.editors.len() > 2 * KEPT_EDITORS {
            self.drop_old_editors(&root);
        }
        root
    }

    fn drop_old_editors(&mut self, root: &Node<Message>) {
        let hidden = self.editors.iter().filter(|(id, _)| root.find(**id).is_none());
        let mut hidden: Vec<_> = hidden.map(|(id, editor)| (editor.last_touched, *id)).collect();
        hidden.sort_unstable();
        for (_, id) in hidden.iter().rev().skip(KEPT_EDITORS) {
            self.editors.remove(id);
        }
        // A field gets its editor when its row is laid out, so no spare row may outlast that.
        for list in self.lists.values_mut() {
            list.cache.clear();
        }
    }

    /// Lays `element` out at this size.
    pub(crate) fn tree(&mut self, element: Element<Message>, id: Id, size: Size) -> Node<Message> {
        let boxes = self.solutions.get(&id).map_or(USUAL_BOXES, |known| known.constraints.len());
        let mut input = FlexInput::with_capacity(boxes);
        let root = self.add(&mut input, element.width(size.width).height(size.height), id, 0);
        let FlexInput { constraints, texts } = input;
        let known = self.solutions.remove(&id).filter(|known| known.constraints == constraints);
        let solution = known.unwrap_or_else(|| self.solve(constraints, &texts, size.width));
        let node = self.finish(&solution, &texts, root);
        self.solutions.insert(id, solution);
        node
    }

    fn solve(&mut self, constraints: Vec<Constraint>, texts: &[Text], width: f32) -> Solution {
        self.work.elements_laid_out += constraints.len();
        flex::solve(constraints, texts, width, self.shaper)
    }

    fn add<'e>(
        &mut self,
        input: &mut FlexInput,
        element: Element<'e, Message>,
        parent: Id,
        position: usize,
    ) -> Pending<'e, Message> {
        let Description { identity, mut layout, style, semantics, expires, kind } = *element.0;
        let id = match identity {
            Identity::Position => parent.child(position),
            Identity::Key(key) => parent.child(key),
            Identity::Global(id) => id,
        };
        let mut child_count = 0;
        let mut leaf = None;
        let kind = match kind {
            Kind::Box(children) => {
                child_count = children.len();
                let children = children.into_iter().enumerate();
                PendingKind::Box(children.map(|(index, child)| self.add(input, child, id, index)).collect())
            }
            Kind::Text(text) => {
                leaf = Some(input.add_text(text));
                PendingKind::Text
            }
            Kind::Field(field) => {
                let editor = self.editors.entry(id).or_default();
                editor.adopt(&field.value);
                layout.max_size.height = taffy::style_helpers::length(field.max_height());
                leaf = Some(input.add_text(field.shown_text(editor)));
                PendingKind::Field(field)
            }
            Kind::Image(image, fit) => {
                leaf = Some(Leaf::Image { natural: image.size(), fit });
                PendingKind::Image(image, fit)
            }
            Kind::List(list) => PendingKind::List(list),
            Kind::Plot(plot) => PendingKind::Plot(plot),
        };
        input.constraints.push(Constraint { style: layout, child_count, leaf });
        Pending { id, index: input.constraints.len() - 1, style, semantics, expires, kind }
    }

    fn scroll_box(&mut self, id: Id) -> &mut ScrollBoxState {
        self.offsets.boxes.entry(id).or_insert_with(|| {
            let mut state = ScrollBoxState::default();
            // A command for an id that had never been shown was taken to mean a list.
            if let Some(list) = self.lists.remove(&id) {
                state.scroll_to(list.position.scroll());
            }
            state
        })
    }

    fn finish(&mut self, solution: &Solution, texts: &[Text], pending: Pending<Message>) -> Node<Message> {
        let Pending { id, index, style, semantics, mut expires, kind } = pending;
        let rect = solution.rects[index];
        let mut shape = || {
            let Some(Leaf::Text { key, index: text }) = solution.constraints[index].leaf else {
                unreachable!("`add` gives every text and field a text leaf");
            };
            (self.shaper.paragraph(&texts[text], key, Some(rect.width)), texts[text].style.color)
        };
        let content = match kind {
            PendingKind::Text => {
                let (paragraph, color) = shape();
                Content::Text(paragraph, color)
            }
            PendingKind::Field(field) => Content::Field(field, shape().0),
            PendingKind::Box(children) => {
                let mut children: Vec<_> =
                    children.into_iter().map(|child| self.finish(solution, texts, child)).collect();
                for child in &mut children {
                    expires = earliest(expires, child.expires);
                    if let Some(splitter) = &mut child.semantics.splitter {
                        splitter.divider.place(child.rect, rect.size());
                    }
                }
                if style.scrolls {
                    let padding = solution.constraints[index].style.padding.bottom.into_raw().value();
                    let bottom = children.iter().map(|child| child.rect.bottom()).fold(0.0, f32::max);
                    self.scroll_box(id).resize(rect.height, bottom + padding);
                }
                Content::Box(children)
            }
            PendingKind::Image(image, fit) => Content::Image(image, fit),
            PendingKind::List(list) => self.list(id, *list, rect),
            PendingKind::Plot(Plot { shapes, labels, on_gesture }) => {
                let shape = |Label { origin, room, text, style }| {
                    let text = Text::new(text, style);
                    let paragraph = self.shaper.paragraph(&text, fingerprint(&text), None);
                    (paragraph.size().width <= room).then_some((origin, paragraph, style.color))
                };
                let labels = labels.into_iter().filter_map(shape).collect();
                Content::Plot(PlotLayout { shapes, labels, on_gesture })
            }
        };
        Node { id, rect, style, semantics, expires, content }
    }
}
