//! The rows of an open card.

use autopilot_protocol::action::{ArgumentRole, Invocation, ToolKind};
use autopilot_protocol::approval::Approval;
use autopilot_protocol::op::{CallState, Diff, LogLevel};
use serde_json::Value;

use super::row::{BodyRow, Disclosure, FileLabel};
use super::wording::shown_argument;
use super::{Call, diff, exact, output};
use crate::code::{Code, split_lines};
use crate::markdown::Document;
use crate::words;

const PREVIEW_CHARACTERS: usize = 600;
const PREVIEW_DIFF_ROWS: usize = 60;
/// An expanded card shows the latest of its log lines. A whole one shows them all.
const PREVIEW_LOG_LINES: usize = 50;
/// A request of more lines than this says so beside its buttons, as its start may be out of sight.
const LONG_REQUEST: usize = 12;
/// The usual names of the two texts of an edit, which its diff has within their lines.
const EDIT_TEXTS: [&str; 2] = ["old_string", "new_string"];

impl Call {
    pub(crate) fn rows(&self, disclosure: Disclosure) -> Vec<BodyRow> {
        let approval = self.pending_approval();
        let mut rows = match (approval, disclosure) {
            (Some(approval), _) => request(approval, &self.invocation()),
            (None, Disclosure::Collapsed) => Vec::new(),
            (None, Disclosure::Expanded) => self.readable_body(false),
            (None, Disclosure::Whole) => self.readable_body(true),
            (None, Disclosure::Raw) => self.raw_body(),
        };
        rows.extend(self.collisions.iter().cloned().map(BodyRow::Collision));
        if approval.is_some() {
            rows.push(BodyRow::Answer);
        } else if let Some(decision) = self.decision() {
            rows.push(BodyRow::Decided(decision.clone()));
        }
        rows
    }

    fn readable_body(&self, is_whole: bool) -> Vec<BodyRow> {
        let mut rows = diff::rows_within(self.diffs(), self.folder());
        if !is_whole && rows.len() > PREVIEW_DIFF_ROWS {
            let hidden = rows.len() - PREVIEW_DIFF_ROWS;
            rows.truncate(PREVIEW_DIFF_ROWS);
            rows.push(BodyRow::Remark(format!("{} in Raw", words::count(hidden as u64, "more line"))));
        }
        // Or an overwrite that has been answered would look like a new file.
        if self.diffs().iter().any(|diff| diff.old.is_none()) {
            let omissions = self.approval.iter().flat_map(|approval| &approval.omissions);
            rows.extend(omissions.map(|sentence| BodyRow::Remark(exact::one_line(sentence))));
        }
        // A diff says all that the arguments would.
        let input = if rows.is_empty() { self.telling_input() } else { None };
        let outcome = self.output();
        let mut result = outcome.text();
        if let Some(path) = self.invocation().source_file().filter(|_| rows.is_empty()) {
            // Other tools, and a structured result, have the file as it is, whose own lines may start with numbers.
            let is_numbered =
                self.name().eq_ignore_ascii_case("read") && !outcome.result.is_some_and(Value::is_object);
            let bare = result.as_deref().filter(|_| is_numbered).and_then(output::without_line_numbers);
            let first = bare.as_ref().map(|(first, _)| *first).filter(|first| *first > 1);
            let remark = first.map(|first| format!(" (from line {first})")).unwrap_or_default();
            rows.push(BodyRow::File(FileLabel::new(path, self.folder(), first, &remark)));
            result = bare.map(|(_, text)| text).or(result);
        }
        let sections = [
            ("Input", input.as_deref(), None, LogLevel::Info),
            ("Result", result.as_deref(), self.invocation().source_file(), LogLevel::Info),
            (self.error_label(), outcome.error, None, self.error_level()),
        ];
        for (title, text, path, level) in sections {
            let Some(text) = text.filter(|text| !text.trim().is_empty()) else { continue };
            let code = Code::new(text.trim_end(), output::language(text, path));
            rows.push(label(title));
            rows.extend(if is_whole { output::whole(&code, level) } else { output::ends(&code, level) });
        }
        self.push_logs(&mut rows, if is_whole { self.logs.len() } else { PREVIEW_LOG_LINES });
        if rows.is_empty() {
            let remark =
                if self.state().is_open() { "No input or output yet." } else { "No input or output." };
            rows.push(BodyRow::Remark(remark.to_owned()));
        }
        rows
    }

    fn raw_body(&self) -> Vec<BodyRow> {
        let outcome = self.output();
        let error = outcome.error.map(Value::from);
        let sections = [
            ("Input", Some(self.input().unwrap_or(&Value::Null)), LogLevel::Info),
            ("Output", outcome.result, LogLevel::Info),
            (self.error_label(), error.as_ref(), self.error_level()),
            ("Details", outcome.error_details, LogLevel::Info),
        ];
        let mut rows = vec![label("Tool")];
        rows.extend(output::whole(&Code::new(self.name(), ""), LogLevel::Info));
        for (title, value, level) in sections {
            let Some(value) = value else { continue };
            rows.push(label(title));
            rows.extend(output::whole(&Code::new(&format!("{value:#}"), "json"), level));
        }
        rows.extend(diff::rows(self.diffs()));
        self.push_logs(&mut rows, self.logs.len());
        rows
    }

    /// Adds the last `limit` lines of the log.
    fn push_logs(&self, rows: &mut Vec<BodyRow>, limit: usize) {
        if self.logs.is_empty() {
            return;
        }
        rows.push(label("Log"));
        let hidden = self.logs.len().saturating_sub(limit);
        if hidden > 0 {
            rows.push(BodyRow::Remark(format!("{} in Raw", words::count(hidden as u64, "earlier line"))));
        }
        let latest: Vec<_> = self.logs.values().rev().take(limit).collect();
        for line in latest.into_iter().rev() {
            let code = Code::new(line.message.trim_end(), "");
            rows.extend(code.rows().map(|lines| BodyRow::Lines(lines, line.level)));
        }
    }

    fn error_label(&self) -> &'static str {
        if self.state() == CallState::Failed { "Error" } else { "Reason" }
    }

    fn error_level(&self) -> LogLevel {
        if self.state() == CallState::Failed { LogLevel::Error } else { LogLevel::Info }
    }
}

/// The whole request, with nothing cut and nothing invisible, since the user is to answer for it. The action
/// decides how the arguments are laid out, and only those that change nothing are left out.
fn request(approval: &Approval, invocation: &Invocation) -> Vec<BodyRow> {
    if !approval.questions.is_empty() {
        return (0..approval.questions.len()).map(BodyRow::Question).collect();
    }
    // Paths are shortened only by the folder that the request itself shows.
    let folder = approval.folder.as_deref();
    let mut rows = diff::rows_within(&approval.diffs, folder);
    let arguments: Vec<_> = match &approval.input {
        Value::Object(fields) => fields.iter().map(|(name, value)| (name.as_str(), value)).collect(),
        whole => vec![("input", whole)],
    };
    let with_shown = |(name, value)| Some((name, value, shown_argument(name, value, invocation, folder)?));
    let mut arguments: Vec<_> = arguments.into_iter().filter_map(with_shown).collect();
    arguments.sort_by_key(|(name, ..)| invocation.role(name) != ArgumentRole::Command);
    // With no label, an argument under a diff would look like one more line of the file.
    let is_alone = arguments.len() == 1 && rows.is_empty();
    for (name, value, shown) in arguments {
        let role = invocation.role(name);
        let is_shown = |text| role == ArgumentRole::Other && is_in_diffs(name, text, &approval.diffs);
        if !value.as_str().is_some_and(is_shown) {
            push_argument(&mut rows, name, &shown, role, is_alone);
        }
    }
    if let Some(folder) = &approval.folder {
        rows.push(BodyRow::Argument("folder".to_owned(), exact::show(folder)));
    }
    let cautions =
        caution(&rows).into_iter().chain(omissions(approval, invocation)).chain(approval.remark.clone());
    rows.extend(cautions.map(BodyRow::Caution));
    rows
}

/// Whether the argument `name` would only repeat what `diffs` show.
fn is_in_diffs(name: &str, text: &str, diffs: &[Diff]) -> bool {
    let mut sides = diffs.iter().flat_map(|diff| diff.old.iter().chain([&diff.new]));
    if EDIT_TEXTS.contains(&name) {
        return sides.any(|side| side.contains(text) || side.replace("\r\n", "\n").contains(text));
    }
    // Of several paths, only the arguments' names say which is the source and which the target.
    let is_only_path = !diffs.is_empty() && diffs.iter().all(|diff| diff.path == text);
    is_only_path || sides.any(|side| side == text)
}

/// What the card cannot show. A recording, a post or an older connector says nothing of that, but its diffs tell.
fn omissions(approval: &Approval, invocation: &Invocation) -> Vec<String> {
    if !approval.omissions.is_empty() {
        return approval.omissions.iter().map(|sentence| exact::one_line(sentence)).collect();
    }
    let diffs = &approval.diffs;
    let sentence = if diffs.iter().any(|diff| diff.old.is_none()) {
        "It writes a file whole. If that file exists, what it holds now is lost, and is not shown here."
    } else if diffs.iter().any(|diff| diff.line.is_none()) {
        "The lines around this edit, and how often its text occurs, are not shown here."
    } else if diffs.is_empty() && invocation.kind() == ToolKind::Edit {
        "It changes a file and came with no diff, so only its arguments are shown."
    } else {
        return Vec::new();
    };
    vec![sentence.to_owned()]
}

fn push_argument(rows: &mut Vec<BodyRow>, name: &str, value: &Value, role: ArgumentRole, is_alone: bool) {
    let text = value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
    let lines = split_lines(&text).map(exact::show).map(BodyRow::Exact);
    let fits_one_row = !text.contains('\n') && text.len() <= PREVIEW_CHARACTERS;
    match role {
        ArgumentRole::Plan => {
            rows.extend(Document::parse(&exact::show(&text).text).blocks().cloned().map(BodyRow::Prose));
        }
        ArgumentRole::Command => rows.extend(lines),
        ArgumentRole::Description if is_alone => rows.extend(lines),
        _ if fits_one_row && !is_alone => {
            rows.push(BodyRow::Argument(exact::show(name).text, exact::show(&text)))
        }
        _ => {
            rows.push(BodyRow::Label(exact::show(name).text));
            rows.extend(lines);
        }
    }
}

fn label(text: &str) -> BodyRow {
    BodyRow::Label(text.to_owned())
}

/// What to say beside the buttons about a request that has hidden characters or is long.
fn caution(rows: &[BodyRow]) -> Option<String> {
    let texts = rows.iter().filter_map(BodyRow::exact);
    let hidden: usize = texts.clone().map(|text| text.hidden.len()).sum();
    let lines: usize = texts.clone().map(|text| text.text.split('\n').count()).sum();
    let bytes: usize = texts.map(|text| text.text.len()).sum();
    let mut sentences = Vec::new();
    if hidden > 0 {
        sentences.push(format!("It has {}, marked in red.", words::count(hidden as u64, "hidden character")));
    }
    if lines > LONG_REQUEST || bytes > PREVIEW_CHARACTERS {
        sentences.push(format!("It is long ({}). Read it from the top.", words::count(lines as u64, "line")));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}
