//! Flexbox over a flat list of boxes. Two equal lists have the same solution, so it can be kept.

use taffy::{AvailableSpace, NodeId, TaffyTree};

use crate::geometry::{Rect, Size};
use crate::image::Fit;
use crate::text::description::Text;
use crate::text::shaper::Shaper;

const OWN_NODE: &str = "the node was added to this tree";

/// All that decides where a box goes. In a list of them, children come just before their parent.
#[derive(PartialEq)]
pub(crate) struct Constraint {
    pub style: taffy::Style,
    pub child_count: usize,
    pub leaf: Option<Leaf>,
}

/// Content that has a size of its own.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Leaf {
    /// The fingerprint of a text, and its index among the texts.
    Text {
        key: u64,
        index: usize,
    },
    Image {
        natural: Size,
        fit: Fit,
    },
}

/// Some constraints, and the rectangle that each gave, relative to its parent.
pub(crate) struct Solution {
    pub constraints: Vec<Constraint>,
    pub rects: Vec<Rect>,
}

/// Solves a tree whose root, the last of `constraints`, is `width` wide.
pub(crate) fn solve(
    constraints: Vec<Constraint>,
    texts: &[Text],
    width: f32,
    shaper: &mut Shaper,
) -> Solution {
    let mut tree = TaffyTree::with_capacity(constraints.len());
    // Edges are snapped to device pixels at paint, where the scale is known.
    tree.disable_rounding();
    let mut nodes = Vec::with_capacity(constraints.len());
    // The nodes whose parent has not come yet.
    let mut orphans = Vec::<NodeId>::new();
    for Constraint { style, child_count, leaf } in &constraints {
        let first_child = orphans.len() - child_count;
        let node = match leaf {
            Some(leaf) => tree.new_leaf_with_context(style.clone(), *leaf),
            None => tree.new_with_children(style.clone(), &orphans[first_child..]),
        };
        let node = node.expect(OWN_NODE);
        orphans.truncate(first_child);
        orphans.push(node);
        nodes.push(node);
    }
    let space = taffy::Size { width: AvailableSpace::Definite(width), height: AvailableSpace::MaxContent };
    for root in orphans {
        tree.compute_layout_with_measure(root, space, |inputs, _, leaf, style| {
            let measure = |known: taffy::Size<Option<f32>>, available: taffy::Size<AvailableSpace>| {
                let room = available.width.into_option();
                let size = match leaf.copied() {
                    Some(Leaf::Text { key, index }) => {
                        shaper.measure(&texts[index], key, known.width.or(room))
                    }
                    Some(Leaf::Image { natural, fit }) => fit.measure(natural, known.width, known.height),
                    None => Size::default(),
                };
                taffy::Size { width: size.width, height: size.height }
            };
            taffy::compute_leaf_layout(inputs, style, |_, _| 0.0, measure)
        })
        .expect(OWN_NODE);
    }
    let rect = |node: NodeId| {
        let placed = tree.layout(node).expect(OWN_NODE);
        Rect::new(placed.location.x, placed.location.y, placed.size.width, placed.size.height)
    };
    Solution { rects: nodes.into_iter().map(rect).collect(), constraints }
}
