//! Finds the imports that lie on a cycle.
//!
//! Each module gives one graph, whose nodes are the module itself and its children. A child stands for
//! all that is below it, so `a::x` importing `b::y` is an edge from `a` to `b`.

use std::collections::{BTreeMap, BTreeSet};

use crate::tree::{Definition, Segments, Tree};

/// Enough to show what an edge is about.
const EXAMPLES_SHOWN: usize = 6;

/// From the importer to the imported, each with the items that make the edge.
type Edges = BTreeMap<(Segments, Segments), BTreeSet<String>>;

/// One line for each edge of a cycle, such as `a -> b: b::Item in a::x`.
pub(crate) fn cyclic_imports(tree: &Tree) -> Vec<String> {
    let mut lines = Vec::new();
    for edges in graphs(tree).values() {
        for ((from, to), items) in edges {
            if reaches(edges, to, from) {
                let examples: Vec<_> = items.iter().take(EXAMPLES_SHOWN).map(String::as_str).collect();
                lines.push(format!("{} -> {}: {}", name(from), name(to), examples.join(", ")));
            }
        }
    }
    lines
}

fn graphs(tree: &Tree) -> BTreeMap<Segments, Edges> {
    let mut graphs = BTreeMap::<Segments, Edges>::new();
    for (importer, module) in &tree.modules {
        let implemented: Vec<_> =
            module.implemented.iter().filter_map(|path| tree.resolve(importer, path)).collect();
        for target in module.paths.iter().filter_map(|path| tree.resolve(importer, path)) {
            if target.module == *importer || is_exempt(importer, &target, &implemented) {
                continue;
            }
            let shared =
                importer.iter().zip(&target.module).take_while(|(left, right)| left == right).count();
            let node = |path: &[String]| path[..path.len().min(shared + 1)].to_vec();
            let item = target.item.as_ref().map(|item| format!("::{item}")).unwrap_or_default();
            let edges = graphs.entry(importer[..shared].to_vec()).or_default();
            let items = edges.entry((node(importer), node(&target.module))).or_default();
            items.insert(format!("{}{item} in {}", name(&target.module), name(importer)));
        }
    }
    graphs
}

/// A child may name an ancestor on the way to something else, and may add methods to an ancestor's type.
fn is_exempt(importer: &[String], target: &Definition, implemented: &[Definition]) -> bool {
    importer.starts_with(&target.module) && (target.item.is_none() || implemented.contains(target))
}

fn reaches(edges: &Edges, start: &Segments, goal: &Segments) -> bool {
    let mut seen = BTreeSet::from([start]);
    let mut pending = vec![start];
    while let Some(node) = pending.pop() {
        for (from, to) in edges.keys() {
            if from == node && seen.insert(to) {
                pending.push(to);
            }
        }
    }
    seen.contains(goal)
}

fn name(module: &[String]) -> String {
    if module.is_empty() { "crate".to_owned() } else { module.join("::") }
}
