//! Each input with which fuzzing once broke something, in a file whose name starts with its target.

#[path = "../../../../fuzz/checks.rs"]
#[expect(unreachable_pub, reason = "it is the fuzz crate's library")]
mod checks;

#[test]
fn nothing_that_fuzzing_found_is_back() {
    let targets = [
        ("decoders", checks::decoders as fn(&[u8])),
        ("markdown", checks::markdown),
        ("patches", checks::patches),
        ("posts", checks::posts),
        ("queries", checks::queries),
        ("recording", checks::recording),
        ("repository", checks::repository),
        ("rules", checks::rules),
        ("settings", checks::settings),
        ("sse", checks::sse),
        ("terminal", checks::terminal),
    ];
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz/findings")).unwrap().flatten() {
        let name = file.file_name().into_string().unwrap();
        println!("{name}");
        let (_, check) = targets.iter().find(|(target, _)| name.starts_with(target)).unwrap();
        // A hash map's order shows only in some runs.
        for _ in 0..16 {
            check(&std::fs::read(file.path()).unwrap());
        }
    }
}
