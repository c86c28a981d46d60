//! The same as Markdown. Whatever an agent wrote stays text in it.

use autopilot_protocol::digest::Digest;
use autopilot_text::plain::backticks;

use super::wording::{Fact, diff_rows, extent, facts, one_line, source_of_files, totals};
use crate::call::BodyRow;
use crate::call::diff::{Change, Line};

/// GitHub limits the length of a pull request's text.
const PULL_REQUEST_FILES: usize = 100;

/// The report without its diffs, which a pull request shows itself.
pub fn pull_request_text(digest: &Digest) -> String {
    report(digest, Diffs::LeftOut)
}

pub fn markdown(digest: &Digest) -> String {
    report(digest, Diffs::Included)
}

#[derive(Clone, Copy, PartialEq)]
enum Diffs {
    Included,
    LeftOut,
}

fn report(digest: &Digest, diffs: Diffs) -> String {
    let mut lines = vec![format!("## {}", text(digest.task.as_ref().unwrap_or(&digest.room))), String::new()];
    // A digest knows nothing of messages, or of what an agent did not report.
    let subject = if digest.agents.is_empty() {
        "No calls, finished tasks or tokens were reported"
    } else if digest.agents.iter().any(|account| account.evidence.is_some()) {
        "What git says and the agents reported"
    } else {
        "What the agents reported"
    };
    lines.push(match digest.since {
        Some(since) => format!("{subject} since {}.", since.format("%Y-%m-%d %H:%M UTC")),
        None if digest.task.is_some() => format!("{subject} in this task."),
        None => format!("{subject} in this room."),
    });
    for account in &digest.agents {
        lines.extend([
            String::new(),
            format!("### {}", text(&account.agent)),
            String::new(),
            format!("- {}", totals(account)),
        ]);
        for Fact { words, code, detail, .. } in facts(account) {
            let parts: Vec<_> =
                code.as_deref().map(span).into_iter().chain(detail.as_deref().map(text)).collect();
            lines.push(if parts.is_empty() {
                format!("- {words}")
            } else {
                format!("- {words}: {}", parts.join(": "))
            });
        }
        let files: Vec<_> =
            account.files.iter().map(|file| (span(&one_line(&file.path)), file, diff_rows(file))).collect();
        if !files.is_empty() {
            lines.extend([String::new(), source_of_files(account), String::new()]);
        }
        let listed = if diffs == Diffs::LeftOut { PULL_REQUEST_FILES } else { files.len() };
        lines.extend(
            files
                .iter()
                .take(listed)
                .map(|(path, file, rows)| format!("- Changed {path} ({})", extent(account, file, rows))),
        );
        if files.len() > listed {
            lines.push(format!("- and {} more", files.len() - listed));
        }
        if diffs == Diffs::LeftOut || files.iter().all(|(.., rows)| rows.is_empty()) {
            continue;
        }
        lines.extend([String::new(), "<details><summary>Diffs</summary>".to_owned()]);
        for (path, _, rows) in files.iter().filter(|(.., rows)| !rows.is_empty()) {
            let diff = diff_text(rows);
            let fence = backticks(&diff, 3);
            lines.push(format!("\n{path}\n\n{fence}diff{diff}\n{fence}"));
        }
        lines.extend([String::new(), "</details>".to_owned()]);
    }
    lines.join("\n")
}

fn diff_text(rows: &[BodyRow]) -> String {
    let piece = |row| match row {
        &BodyRow::Diff(Line { starts_line: false, ref text, .. }) => ["", &text.text],
        BodyRow::Diff(Line { change: Change::Added, text, .. }) => ["\n+", &text.text],
        BodyRow::Diff(Line { change: Change::Removed, text, .. }) => ["\n-", &text.text],
        BodyRow::Diff(Line { text, .. }) => ["\n ", &text.text],
        _ => ["\n@@", ""],
    };
    rows.iter().flat_map(piece).collect()
}

/// What could be markup, a link or a mention goes in a code span, since a forge sees through escapes.
fn text(text: &str) -> String {
    let line = one_line(text);
    let is_inert = line.chars().all(|letter| letter.is_alphanumeric() || " ,.;:'\"()-+?%".contains(letter))
        && !line.contains("www.");
    if is_inert { line } else { span(&line) }
}

fn span(code: &str) -> String {
    let ticks = backticks(code, 1);
    let padding = if code.contains('`') { " " } else { "" };
    format!("{ticks}{padding}{code}{padding}{ticks}")
}
