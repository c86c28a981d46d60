//! A crate's modules, and the paths that each one names.

use std::collections::BTreeMap;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};

/// More re-exports in a row than any real path goes through.
const REEXPORT_LIMIT: usize = 16;

/// The segments of a path. For a module they start below the crate root, whose own path is empty.
pub(crate) type Segments = Vec<String>;

#[derive(Default)]
pub(crate) struct Module {
    /// Every path in its `use` declarations, its code and its macro calls, as written.
    pub paths: Vec<Segments>,
    /// The types that it has `impl` blocks for, as written.
    pub implemented: Vec<Segments>,
    /// What each name that a `use` brings in stands for.
    imports: BTreeMap<String, Segments>,
}

/// Where a path leads.
#[derive(PartialEq)]
pub(crate) struct Definition {
    pub module: Segments,
    /// `None` is the module itself.
    pub item: Option<String>,
}

/// All modules of a crate but its `tests` modules.
#[derive(Default)]
pub(crate) struct Tree {
    pub modules: BTreeMap<Segments, Module>,
}

impl Tree {
    /// `root` is a `lib.rs` or a `main.rs`.
    pub(crate) fn read(root: &Path) -> Self {
        let mut tree = Self::default();
        tree.add(&[], &parse(root), root.parent().unwrap());
        tree
    }

    fn add(&mut self, name: &[String], items: &[syn::Item], folder: &Path) {
        for item in items {
            match item {
                syn::Item::Mod(child) if child.ident == "tests" => {}
                syn::Item::Mod(child) => self.add_child(name, child, folder),
                _ => self.modules.entry(name.to_vec()).or_default().visit_item(item),
            }
        }
        self.modules.entry(name.to_vec()).or_default();
    }

    fn add_child(&mut self, parent: &[String], child: &syn::ItemMod, parent_folder: &Path) {
        let name = [parent, &[child.ident.to_string()]].concat();
        let folder = parent_folder.join(child.ident.to_string());
        match &child.content {
            Some((_, items)) => self.add(&name, items, &folder),
            None if folder.join("mod.rs").exists() => {
                self.add(&name, &parse(&folder.join("mod.rs")), &folder)
            }
            None => self.add(&name, &parse(&folder.with_extension("rs")), &folder),
        }
    }

    /// Follows re-exports to the definition. It is `None` for a path into another crate.
    pub(crate) fn resolve(&self, from: &[String], path: &[String]) -> Option<Definition> {
        let mut module = from.to_vec();
        let mut rest = path.to_vec();
        let mut reexports = 0;
        while let Some(segment) = rest.first().cloned() {
            rest.remove(0);
            let child = [&module[..], std::slice::from_ref(&segment)].concat();
            match segment.as_str() {
                "crate" => module.clear(),
                "super" => _ = module.pop()?,
                "self" => {}
                _ if self.modules.contains_key(&child) => module = child,
                _ => {
                    let Some(imported) = self.modules[&module].imports.get(&segment) else {
                        return Some(Definition { module, item: Some(segment) });
                    };
                    reexports += 1;
                    if reexports > REEXPORT_LIMIT || !self.starts_in_crate(&module, imported) {
                        return None;
                    }
                    rest.splice(..0, imported.iter().cloned());
                }
            }
        }
        Some(Definition { module, item: None })
    }

    fn starts_in_crate(&self, from: &[String], path: &[String]) -> bool {
        matches!(path[0].as_str(), "crate" | "super" | "self")
            || self.modules.contains_key(&[from, &path[..1]].concat())
            || self.modules[from].imports.contains_key(&path[0])
    }
}

fn parse(file: &Path) -> Vec<syn::Item> {
    let text = std::fs::read_to_string(file).unwrap_or_else(|error| panic!("{file:?}: {error}"));
    syn::parse_file(&text).unwrap_or_else(|error| panic!("{file:?}: {error}")).items
}

fn segments(path: &syn::Path) -> Segments {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

impl Module {
    fn add_use(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let (last, alias) = match tree {
            syn::UseTree::Path(path) => {
                return self.add_use(&[prefix, &[path.ident.to_string()]].concat(), &path.tree);
            }
            syn::UseTree::Group(group) => {
                for item in &group.items {
                    self.add_use(prefix, item);
                }
                return;
            }
            syn::UseTree::Name(name) => (name.ident.to_string(), None),
            syn::UseTree::Rename(rename) => (rename.ident.to_string(), Some(rename.rename.to_string())),
            syn::UseTree::Glob(_) => ("*".to_owned(), None),
        };
        let mut path = prefix.to_vec();
        if last != "self" {
            path.push(last);
        }
        let name = alias.unwrap_or_else(|| path[path.len() - 1].clone());
        if name != "*" {
            self.imports.insert(name, path.clone());
        }
        self.paths.push(path);
    }

    /// A macro's input has no grammar, so any words that `::` joins count as a path.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let mut path = Segments::new();
        let mut colons = 0;
        for token in tokens {
            match token {
                TokenTree::Punct(punct) if punct.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(word) if colons == 2 => path.push(word.to_string()),
                TokenTree::Ident(word) => self.add_path(std::mem::replace(&mut path, vec![word.to_string()])),
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
            colons = 0;
        }
        self.add_path(path);
    }

    /// A lone word is a local name, or one that a `use` has already accounted for.
    fn add_path(&mut self, path: Segments) {
        if path.len() > 1 {
            self.paths.push(path);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&[], &item.tree);
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        if let syn::Type::Path(own_type) = &*item.self_ty {
            self.implemented.push(segments(&own_type.path));
        }
        visit::visit_item_impl(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_path(segments(path));
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_tokens(call.tokens.clone());
    }

    /// `pub(in path)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}
