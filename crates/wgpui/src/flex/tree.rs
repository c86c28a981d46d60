//! A list of constraints as the tree that taffy walks. Taffy's own tree would copy each style, and allocate for
//! each box, which takes nearly as long as solving a small tree.

use std::iter::Copied;
use std::ops::Range;
use std::slice::Iter;

use taffy::{
    AvailableSpace, Cache, CacheTree, Layout, LayoutContainingBlock, LayoutFlexboxContainer, LayoutInput,
    LayoutOutput, LayoutPartialTree, NodeId, RunMode, Style, TraversePartialTree,
};

use super::constraint::{Constraint, Leaf};
use crate::geometry::{Rect, Size};
use crate::text::description::Text;
use crate::text::shaper::Shaper;

/// A node's id is the index of its constraint.
pub(super) struct Tree<'a> {
    constraints: &'a [Constraint],
    texts: &'a [Text],
    shaper: &'a mut Shaper,
    nodes: Vec<Node>,
    /// The children of all nodes, with each node's side by side.
    children: Vec<NodeId>,
}

struct Node {
    children: Range<usize>,
    cache: Cache,
    rect: Rect,
}

impl<'a> Tree<'a> {
    pub(super) fn new(constraints: &'a [Constraint], texts: &'a [Text], shaper: &'a mut Shaper) -> Self {
        let mut nodes = Vec::with_capacity(constraints.len());
        let mut children = Vec::with_capacity(constraints.len());
        // The nodes whose parent has not come yet.
        let mut orphans = Vec::new();
        for (index, constraint) in constraints.iter().enumerate() {
            let first = children.len();
            children.extend(orphans.drain(orphans.len() - constraint.child_count..));
            nodes.push(Node { children: first..children.len(), cache: Cache::new(), rect: Rect::default() });
            orphans.push(NodeId::from(index));
        }
        Self { constraints, texts, shaper, nodes, children }
    }

    pub(super) fn into_rects(self) -> Vec<Rect> {
        self.nodes.iter().map(|node| node.rect).collect()
    }

    fn style(&self, id: NodeId) -> &Style {
        &self.constraints[usize::from(id)].style
    }

    fn children_of(&self, id: NodeId) -> &[NodeId] {
        &self.children[self.nodes[usize::from(id)].children.clone()]
    }

    fn lay_out_leaf(&mut self, id: NodeId, inputs: LayoutInput) -> LayoutOutput {
        let Constraint { style, leaf, .. } = &self.constraints[usize::from(id)];
        let measure = |known: taffy::Size<Option<f32>>, available: taffy::Size<AvailableSpace>| {
            let size = match *leaf {
                Some(Leaf::Text { key, index }) => self.shaper.measure(
                    &self.texts[index],
                    key,
                    known.width.or(available.width.into_option()),
                ),
                Some(Leaf::Image { natural, fit }) => fit.measure(natural, known.width, known.height),
                None => Size::default(),
            };
            taffy::Size { width: size.width, height: size.height }
        };
        taffy::compute_leaf_layout(inputs, style, |_, _| 0.0, measure)
    }
}

impl TraversePartialTree for Tree<'_> {
    type ChildIter<'a>
        = Copied<Iter<'a, NodeId>>
    where
        Self: 'a;

    fn child_ids(&self, parent: NodeId) -> Self::ChildIter<'_> {
        self.children_of(parent).iter().copied()
    }

    fn child_count(&self, parent: NodeId) -> usize {
        self.constraints[usize::from(parent)].child_count
    }

    fn get_child_id(&self, parent: NodeId, index: usize) -> NodeId {
        self.children_of(parent)[index]
    }
}

impl LayoutPartialTree for Tree<'_> {
    type CoreContainerStyle<'a>
        = &'a Style
    where
        Self: 'a;
    type CustomIdent = <Style as taffy::CoreStyle>::CustomIdent;

    fn get_core_container_style(&self, id: NodeId) -> &Style {
        self.style(id)
    }

    fn set_unrounded_layout(&mut self, id: NodeId, Layout { location, size, .. }: &Layout) {
        self.nodes[usize::from(id)].rect = Rect::new(location.x, location.y, size.width, size.height);
    }

    fn compute_child_layout(&mut self, id: NodeId, inputs: LayoutInput) -> LayoutOutput {
        taffy::compute_cached_layout(self, id, inputs, |tree, id, inputs| {
            let mut output = match tree.child_count(id) {
                0 => tree.lay_out_leaf(id, inputs),
                _ => taffy::compute_flexbox_layout(tree, id, inputs),
            };
            if inputs.run_mode == RunMode::PerformLayout {
                taffy::compute_oof_layout(tree, id, &mut output);
            }
            output
        })
    }
}

impl LayoutFlexboxContainer for Tree<'_> {
    type FlexboxContainerStyle<'a>
        = &'a Style
    where
        Self: 'a;
    type FlexboxItemStyle<'a>
        = &'a Style
    where
        Self: 'a;

    fn get_flexbox_container_style(&self, id: NodeId) -> &Style {
        self.style(id)
    }

    fn get_flexbox_child_style(&self, id: NodeId) -> &Style {
        self.style(id)
    }
}

/// Only rounding reads the hoisted children, so they are not kept.
impl LayoutContainingBlock for Tree<'_> {
    type OofItemStyle<'a>
        = &'a Style
    where
        Self: 'a;

    fn get_oof_item_style(&self, id: NodeId) -> &Style {
        self.style(id)
    }

    fn clear_hoisted_children(&mut self, _: NodeId) {}

    fn add_hoisted_children(&mut self, _: NodeId, _: &[NodeId]) {}
}

impl CacheTree for Tree<'_> {
    fn cache_get(&self, id: NodeId, input: &LayoutInput) -> Option<LayoutOutput> {
        self.nodes[usize::from(id)].cache.get(input)
    }

    fn cache_store(&mut self, id: NodeId, input: &LayoutInput, output: LayoutOutput) {
        self.nodes[usize::from(id)].cache.store(input, output);
    }

    fn cache_clear(&mut self, id: NodeId) {
        self.nodes[usize::from(id)].cache.clear();
    }
}
