//! What the files show to be worth doing. Each lead says only what was looked for and not found.

use std::collections::BTreeSet;

use autopilot_protocol::browse::{Briefing, Lead};
use autopilot_text::numbers::count;
use autopilot_text::plain::{abridged, plain};
use autopilot_text::redact::redact;

use crate::folder::Folder;

const LISTED_COMMENTS: usize = 3;
/// In characters.
const COMMENT_LENGTH: usize = 100;
/// A mark that opens a comment and has words after it. The word alone is often prose or data.
const MARKED_COMMENT: &str =
    r"(//|#|/\*|--|<!--|;)[[:space:]]*(FIXME|TODO)(\([^)]*\))?:?[[:space:]]+[[:alpha:]]";
const NOT_OWN: [&str; 4] = [":!*vendor/*", ":!*node_modules/*", ":!*third_party/*", ":!*.min.js"];
const OTHER_CI: [&str; 6] =
    ["Jenkinsfile", "azure-pipelines.yml", "bitbucket-pipelines.yml", ".buildkite/", ".ci/", ".woodpecker"];

pub(super) struct Evidence<'a> {
    pub paths: &'a BTreeSet<String>,
    /// Whether those are all of the repository's files.
    pub is_whole: bool,
    /// The CI files that were read.
    pub ci: Vec<String>,
    /// The files that cannot be parsed, each with a sentence.
    pub broken: Vec<(String, String)>,
}

impl Evidence<'_> {
    /// The most pressing first.
    pub(super) fn leads(&self, briefing: &Briefing) -> Vec<Lead> {
        let repair = |(path, cause): &(String, String)| Lead {
            finding: format!("{path} cannot be read. {cause}"),
            prompt: format!("Repair {path}. {cause}"),
            path: Some(path.clone()),
            line: None,
        };
        let mut leads: Vec<_> = self.broken.iter().map(repair).collect();
        // Nothing can be said to be missing unless all was seen.
        if !self.is_whole || self.paths.is_empty() || !leads.is_empty() || !briefing.remarks.is_empty() {
            return leads;
        }
        let mut lack = |finding: &str, prompt: String| {
            leads.push(Lead { finding: finding.to_owned(), prompt, path: None, line: None });
        };
        let has = |is_wanted: &dyn Fn(&str) -> bool| self.paths.iter().any(|path| is_wanted(path));
        let has_ci = !self.ci.is_empty() || has(&|path| OTHER_CI.iter().any(|start| path.starts_with(start)));
        match &briefing.check {
            None if !has(&|path| path.contains("test") || path.contains("spec")) => lack(
                "No test command and no test file was found.",
                "Add a first test, and one command that runs all tests.".to_owned(),
            ),
            Some(check) if !has_ci => lack(
                "No CI configuration was found.",
                format!("Set up CI that runs `{}` on every push.", check.command),
            ),
            _ => {}
        }
        if !has(&|path| path.to_lowercase().contains("readme")) {
            let prompt = "Write a README that says what this is, and how to build and test it.";
            lack("There is no README.", prompt.to_owned());
        }
        leads
    }
}

/// The first few FIXME and TODO comments, those that ask for a fix first.
pub(super) async fn marked_comments(folder: &dyn Folder) -> Vec<Lead> {
    let arguments = [&["--line-number", "-E", "-e", MARKED_COMMENT, "--"], &NOT_OWN[..]].concat();
    // Without these, the rest of the briefing still holds.
    let output = folder.grep(&arguments).await.unwrap_or_default();
    let mut comments: Vec<_> = output.lines().filter_map(comment).collect();
    comments.sort_by_key(|(_, _, words)| !words.starts_with("FIXME"));
    let others = comments.len().saturating_sub(LISTED_COMMENTS);
    let lead = |(path, line, words): (&str, u32, &str)| {
        let words = abridged(&redact(&plain(words)), COMMENT_LENGTH);
        Lead {
            prompt: format!("Resolve the comment at {path}:{line}, which says: {words}"),
            finding: words,
            path: Some(path.to_owned()),
            line: Some(line),
        }
    };
    let mut leads: Vec<_> = comments.into_iter().take(LISTED_COMMENTS).map(lead).collect();
    if others > 0 {
        leads.push(Lead {
            finding: format!("It has {} like these.", count(others as u64, "more comment")),
            prompt: "Go through the FIXME and TODO comments, and resolve those that are small.".to_owned(),
            path: None,
            line: None,
        });
    }
    leads
}

/// `None` for a mark inside a string or inside quoted code, which is data.
fn comment(line: &str) -> Option<(&str, u32, &str)> {
    let mut fields = line.splitn(3, '\0');
    let (path, number, text) = (fields.next()?, fields.next()?.parse().ok()?, fields.next()?);
    let start = text.find("FIXME").or_else(|| text.find("TODO"))?;
    let (before, words) = text.split_at(start);
    let unescaped = before.replace(r"\\", "").replace("\\\"", "");
    let is_quoted = ['"', '`'].into_iter().any(|quote| unescaped.matches(quote).count() % 2 == 1);
    let words = words.trim_end().trim_end_matches("*/").trim_end_matches("-->").trim_end();
    (!is_quoted).then_some((path, number, words))
}
