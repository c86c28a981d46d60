//! The hunks of one file's unified diff.

use autopilot_protocol::op::Diff;

/// A diff for each hunk. Whatever comes before the first is a header.
pub(crate) fn hunks(path: &str, text: &str) -> Vec<Diff> {
    let mut hunks: Vec<Diff> = Vec::new();
    for line in text.split_inclusive('\n') {
        if let Some(ranges) = line.strip_prefix("@@ ") {
            let start =
                ranges.split_once('+').and_then(|(_, new)| new.split([',', ' ']).next()?.parse().ok());
            hunks.push(Diff { line: start.map(|start: usize| start.max(1)), ..empty_hunk(path) });
        } else if let Some(hunk) = hunks.last_mut() {
            add_line(hunk, line);
        }
    }
    hunks
}

pub(crate) fn empty_hunk(path: &str) -> Diff {
    Diff { path: path.to_owned(), old: Some(String::new()), new: String::new(), line: None }
}

/// Adds `line` to the sides that its sign names, and says whether it has a sign.
pub(crate) fn add_line(hunk: &mut Diff, line: &str) -> bool {
    let (old, new) = (line.strip_prefix([' ', '-']), line.strip_prefix([' ', '+']));
    hunk.old.get_or_insert_default().extend(old);
    hunk.new.extend(new);
    old.or(new).is_some()
}

#[cfg(test)]
mod tests {
    use super::hunks;

    #[test]
    fn each_hunk_has_both_sides_and_its_line() {
        let text =
            "--- a\n+++ a\n@@ -1,2 +1,2 @@ fn a+b\n x\n--- y\n+++ z\n@@ -9 +10 @@\n-p\n\\ No newline\n+q\n";
        let found: Vec<_> =
            hunks("a", text).into_iter().map(|hunk| (hunk.old.unwrap(), hunk.new, hunk.line)).collect();
        let expected = [("x\n-- y\n", "x\n++ z\n", 1), ("p\n", "q\n", 10)];
        assert_eq!(found, expected.map(|(old, new, line)| (old.to_owned(), new.to_owned(), Some(line))));
    }
}
