//! A folder's main language, judged by how many bytes each has.

use std::collections::BTreeMap;

const GENERATED_FOLDERS: [&str; 4] = ["node_modules", "vendor", "third_party", "dist"];

pub(super) fn main_language<'a>(files: impl Iterator<Item = (&'a str, u64)>) -> Option<&'static str> {
    let mut bytes = BTreeMap::new();
    for (path, size) in files {
        if path.split('/').any(|part| GENERATED_FOLDERS.contains(&part)) {
            continue;
        }
        if let Some(language) = path.rsplit_once('.').and_then(|(_, extension)| language(extension)) {
            *bytes.entry(language).or_insert(0) += size;
        }
    }
    bytes.into_iter().max_by_key(|(_, bytes)| *bytes).map(|(language, _)| language)
}

fn language(extension: &str) -> Option<&'static str> {
    Some(match extension {
        "c" | "h" => "C",
        "cc" | "cpp" | "cxx" | "hpp" => "C++",
        "clj" => "Clojure",
        "cs" => "C#",
        "css" | "scss" => "CSS",
        "dart" => "Dart",
        "erl" => "Erlang",
        "ex" | "exs" => "Elixir",
        "go" => "Go",
        "hs" => "Haskell",
        "html" => "HTML",
        "java" => "Java",
        "jl" => "Julia",
        "js" | "jsx" | "mjs" | "cjs" => "JavaScript",
        "kt" | "kts" => "Kotlin",
        "lua" => "Lua",
        "ml" => "OCaml",
        "nix" => "Nix",
        "php" => "PHP",
        "pl" | "pm" => "Perl",
        "py" => "Python",
        "r" | "R" => "R",
        "rb" => "Ruby",
        "rs" => "Rust",
        "scala" => "Scala",
        "sh" | "bash" => "Shell",
        "svelte" => "Svelte",
        "swift" => "Swift",
        "tf" => "HCL",
        "ts" | "tsx" => "TypeScript",
        "vue" => "Vue",
        "zig" => "Zig",
        _ => return None,
    })
}
