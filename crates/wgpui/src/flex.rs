//! Flexbox over a flat list of boxes. Two equal lists have the same solution, so it can be kept.

mod constraint;
mod tree;

use taffy::{AvailableSpace, NodeId};

use crate::geometry::Rect;
use crate::text::description::Text;
use crate::text::shaper::Shaper;
pub(crate) use constraint::{Constraint, Leaf};
use tree::Tree;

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
    let mut tree = Tree::new(&constraints, texts, shaper);
    let space = taffy::Size { width: AvailableSpace::Definite(width), height: AvailableSpace::MaxContent };
    // Edges are snapped to device pixels at paint, where the scale is known, so nothing is rounded here.
    taffy::compute_root_layout(&mut tree, NodeId::from(constraints.len() - 1), space);
    Solution { rects: tree.into_rects(), constraints }
}
