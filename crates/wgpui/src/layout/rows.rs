//! Lays out a list's rows, and fits them to a new width.

use std::rc::Rc;

use super::{FlexInput, Layout, USUAL_BOXES};
use crate::element::Element;
use crate::flex::{Leaf, Solution};
use crate::id::Id;
use crate::list::row::{LaidOutRow, RowKey, RowLayout};
use crate::text::description::Text;
use crate::tree::{Content, Node};

pub(super) struct Rows<'a, 'layout, Message> {
    pub layout: &'a mut Layout<'layout, Message>,
    pub list: Id,
    pub width: f32,
}

impl<Message: Clone> RowLayout<Message> for Rows<'_, '_, Message> {
    fn lay_out(&mut self, key: RowKey, element: Element<'static, Message>) -> LaidOutRow<Message> {
        let mut input = FlexInput::with_capacity(USUAL_BOXES);
        let root = self.layout.add(&mut input, element.width(self.width), self.list.child(key), 0);
        let FlexInput { constraints, texts } = input;
        self.layout.work.rows_laid_out += 1;
        let solution = self.layout.solve(constraints, &texts, self.width);
        let node = Rc::new(self.layout.finish(&solution, &texts, root));
        LaidOutRow { node, constraints: solution.constraints, texts }
    }

    fn refit(&mut self, mut row: LaidOutRow<Message>) -> Option<LaidOutRow<Message>> {
        let node = Rc::get_mut(&mut row.node)?;
        release_paragraphs(node)?;
        row.constraints.last_mut()?.style.size.width = taffy::style_helpers::length(self.width);
        let solution = self.layout.solve(row.constraints, &row.texts, self.width);
        self.place(node, &solution, &row.texts, &mut 0);
        Some(LaidOutRow { constraints: solution.constraints, ..row })
    }
}

impl<Message> Rows<'_, '_, Message> {
    /// `index` is that of the next constraint.
    fn place(&mut self, node: &mut Node<Message>, solution: &Solution, texts: &[Text], index: &mut usize) {
        if let Content::Box(children) = &mut node.content {
            for child in children {
                self.place(child, solution, texts, index);
            }
        }
        node.rect = solution.rects[*index];
        if let Some(Leaf::Text { key, index }) = solution.constraints[*index].leaf {
            let paragraph = self.layout.shaper.paragraph(&texts[index], key, Some(node.rect.width));
            node.content = Content::Text(paragraph, texts[index].style.color);
        }
        *index += 1;
    }
}

/// Lets the shaper wrap them anew in place. It gives `None` at a node that has more to do with its size than take it.
fn release_paragraphs<Message>(node: &mut Node<Message>) -> Option<()> {
    match &mut node.content {
        _ if node.style.scrolls || node.semantics.splitter.is_some() => return None,
        Content::Box(children) => children.iter_mut().try_for_each(release_paragraphs)?,
        Content::Text(..) => node.content = Content::Box(Vec::new()),
        Content::Image(..) => {}
        Content::Field(..) | Content::List(_) | Content::Plot(_) => return None,
    }
    Some(())
}
