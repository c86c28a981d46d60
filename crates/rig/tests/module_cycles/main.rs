//! No modules of a crate import each other in a circle.
//!
//! That holds among siblings, and between a module and its children, where a re-export counts as an
//! import. A child may still import a parent's type to write an `impl` block for it, and a `tests`
//! module may import anything.
#![expect(clippy::unwrap_used, reason = "helpers of tests may panic as tests do")]

mod graph;
mod tree;

use std::fs;
use std::path::Path;

use graph::cyclic_imports;
use tree::Tree;

#[test]
fn no_crate_of_the_workspace_has_a_cycle() {
    // Cargo runs a test in its package's folder.
    let crates = fs::read_dir("..").unwrap().map(|entry| entry.unwrap().path());
    let mut roots: Vec<_> =
        crates.flat_map(|path| [path.join("src/lib.rs"), path.join("src/main.rs")]).collect();
    roots.retain(|root| root.exists());
    roots.sort();
    assert!(roots.iter().any(|root| root == Path::new("../hub/src/lib.rs")), "the crates were not found");

    let mut report = String::new();
    for root in roots {
        for line in cyclic_imports(&Tree::read(&root)) {
            report += &format!("{}: {line}\n", root.display());
        }
    }
    assert!(report.is_empty(), "move what these modules share into one that imports neither:\n{report}");
}

/// The edges on a cycle, in a crate of these files.
fn edges_in_files(files: &[(&str, &str)]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, source) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, source).unwrap();
    }
    let lines = cyclic_imports(&Tree::read(&folder.path().join("lib.rs")));
    lines.iter().map(|line| line.split_once(": ").unwrap().0.to_owned()).collect()
}

fn edges(source: &str) -> Vec<String> {
    edges_in_files(&[("lib.rs", source)])
}

#[test]
fn siblings_may_import_one_way_only() {
    assert_eq!(edges("mod a { use crate::b::B; } mod b { use std::fmt; }"), [""; 0]);
    assert_eq!(edges("mod a { use crate::b::B; } mod b { use super::a::{self, A}; }"), ["a -> b", "b -> a"]);
}

#[test]
fn a_longer_cycle_is_found_without_the_edges_that_only_lead_to_it() {
    let source = "mod a { use crate::b::B; } mod b { use crate::c::C; } mod c { use crate::a::A; }
        mod outside { use crate::a::A; }";
    assert_eq!(edges(source), ["a -> b", "b -> c", "c -> a"]);
}

#[test]
fn a_module_answers_for_the_files_below_it() {
    let files = [
        ("lib.rs", "mod a; mod b;"),
        ("a.rs", "mod x;"),
        ("a/x.rs", "use crate::b::B;"),
        ("b/mod.rs", "mod y;"),
        ("b/y.rs", "use super::super::a::A;"),
    ];
    assert_eq!(edges_in_files(&files), ["a -> b", "b -> a"]);
}

#[test]
fn paths_in_code_and_in_macro_calls_count() {
    let source =
        "mod a { fn f() { crate::b::g() } } mod b { fn g() { vec![Pair { left: crate::a::f() }]; } }";
    assert_eq!(edges(source), ["a -> b", "b -> a"]);
}

#[test]
fn a_reexport_leads_to_the_definition() {
    let root = "pub use a::A; pub use b::B as Renamed; pub use std::fmt::Debug;";
    assert_eq!(edges(&format!("{root} mod a {{ use crate::{{Debug, Renamed}}; }} mod b {{}}")), [""; 0]);
    let source = format!("{root} mod a {{ use crate::Renamed; }} mod b {{ use crate::A; }}");
    assert_eq!(edges(&source), ["a -> b", "b -> a"]);
}

#[test]
fn a_child_may_import_from_a_parent_that_does_not_import_from_it() {
    assert_eq!(edges("struct Shared; mod a { use super::Shared; }"), [""; 0]);
    assert_eq!(edges("struct Shared; use a::A; mod a { use super::Shared; }"), ["crate -> a", "a -> crate"]);
}

#[test]
fn an_impl_block_excuses_its_own_type_and_no_other() {
    let root = "struct Store; struct Other; use a::A;";
    assert_eq!(edges(&format!("{root} mod a {{ use super::Store; impl Store {{}} }}")), [""; 0]);
    let source = format!("{root} mod a {{ use super::{{Other, Store}}; impl Store {{}} }}");
    assert_eq!(edges(&source), ["crate -> a", "a -> crate"]);
}

#[test]
fn a_tests_module_may_import_anything() {
    assert_eq!(edges("mod a { use crate::b::B; } mod b { mod tests { use crate::a::A; } }"), [""; 0]);
}
