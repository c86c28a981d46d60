//! The patches that OpenAI's models write, which start with `*** Begin Patch`.

use autopilot_protocol::action::{ToolAction, ToolKind};
use autopilot_protocol::op::{CallReport, Diff};
use serde_json::{Map, Value, json};

use crate::reports;
use crate::unified_diff::{add_line, empty_hunk};

/// The first report of a call that applies `text`. Its input names the files, and its diffs are the changes.
///
/// A patch that is not understood to the last line stays in the input as code, which no rule allows.
pub(crate) fn introduce(tool: &str, text: &str) -> CallReport {
    let (input, diffs) = match Patch::parse(text) {
        Some(patch) => (patch.input(), Some(patch.diffs)),
        None => (json!({"patch": text}), None),
    };
    CallReport { diffs, ..reports::introduce(tool, ToolAction::conventional(ToolKind::Edit, &input), input) }
}

#[derive(Default)]
struct Patch<'a> {
    paths: Vec<&'a str>,
    deleted: Vec<&'a str>,
    /// The new path of each file that moves.
    moved: Map<String, Value>,
    diffs: Vec<Diff>,
}

/// What the lines after a header are.
#[derive(Clone, Copy)]
enum Section<'a> {
    None,
    NewFile,
    Hunks(&'a str),
}

impl<'a> Patch<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let body = text.trim().strip_prefix("*** Begin Patch")?.strip_suffix("*** End Patch")?;
        let mut patch = Self::default();
        let mut section = Section::None;
        for line in body.lines().skip_while(|line| line.is_empty()) {
            match line.strip_prefix("*** ") {
                Some(header) => section = patch.on_header(header.trim_end(), section)?,
                // Some versions take an indented header for a header, and others for context.
                None if line.trim_start().starts_with("*** ") => return None,
                None => patch.on_line(line, section)?,
            }
        }
        (!patch.paths.is_empty()).then_some(patch)
    }

    fn on_header(&mut self, header: &'a str, section: Section<'a>) -> Option<Section<'a>> {
        if header == "End of File" {
            return Some(section);
        }
        let (verb, path) = header.split_once(": ")?;
        self.paths.push(path);
        let whole_file = Diff { path: path.to_owned(), old: None, new: String::new(), line: Some(1) };
        match (verb, section) {
            ("Add File", _) => {
                self.diffs.push(whole_file);
                Some(Section::NewFile)
            }
            ("Delete File", _) => {
                self.diffs.push(whole_file);
                self.deleted.push(path);
                Some(Section::None)
            }
            ("Update File", _) => {
                self.diffs.push(empty_hunk(path));
                Some(Section::Hunks(path))
            }
            ("Move to", Section::Hunks(source)) => {
                self.moved.insert(source.to_owned(), path.into());
                Some(section)
            }
            _ => None,
        }
    }

    fn on_line(&mut self, line: &str, section: Section) -> Option<()> {
        let diff = self.diffs.last_mut()?;
        match section {
            Section::NewFile => diff.new.extend([line.strip_prefix('+')?, "\n"]),
            Section::Hunks(path) if line.starts_with("@@") => {
                if *diff != empty_hunk(path) {
                    self.diffs.push(empty_hunk(path));
                }
            }
            Section::Hunks(_) if line.is_empty() => _ = add_line(diff, " \n"),
            Section::Hunks(_) => add_line(diff, &format!("{line}\n")).then_some(())?,
            Section::None => line.trim().is_empty().then_some(())?,
        }
        Some(())
    }

    fn input(&self) -> Value {
        let mut input = json!({"file_path": self.paths.first()});
        if self.paths.len() > 1 {
            input["file_paths"] = json!(self.paths);
        }
        if !self.deleted.is_empty() {
            input["deletes"] = json!(self.deleted);
        }
        if !self.moved.is_empty() {
            input["moves"] = json!(self.moved);
        }
        input
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::introduce;

    #[test]
    fn every_file_that_a_patch_touches_is_named_and_has_its_changes() {
        let text = "*** Begin Patch\n*** Add File: new\n+a\n*** Delete File: old\n*** Update File: from\n\
                    *** Move to: to\n@@ fn one\n x\n\n-y\n+z\n@@\n+end\n*** End of File\n*** End Patch\n";
        let report = introduce("apply_patch", text);
        let input = json!({
            "file_path": "new", "file_paths": ["new", "old", "from", "to"], "deletes": ["old"], "moves": {"from": "to"},
        });
        assert_eq!(report.input, Some(input));
        let diffs = json!([
            {"path": "new", "old": null, "new": "a\n", "line": 1},
            {"path": "old", "old": null, "new": "", "line": 1},
            {"path": "from", "old": "x\n\ny\n", "new": "x\n\nz\n"},
            {"path": "from", "old": "", "new": "end\n"},
        ]);
        assert_eq!(json!(report.diffs), diffs);
    }

    #[test]
    fn a_patch_that_could_be_read_in_two_ways_is_shown_as_it_is() {
        for body in
            ["*** Update File: a\n x\n *** Delete File: b", "*** Rename File: a", "*** Add File: a\nb", ""]
        {
            let text = format!("*** Begin Patch\n{body}\n*** End Patch");
            assert_eq!(introduce("apply_patch", &text).input, Some(json!({"patch": text})));
        }
    }
}
