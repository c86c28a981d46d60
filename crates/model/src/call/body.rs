//! The rows of an open card.

use autopilot_protocol::approval::{Approval, Decision};
use autopilot_protocol::arguments::readable;
use autopilot_protocol::fleet::Collision;
use autopilot_protocol::op::{CallState, LogLevel};
use serde_json::Value;

use super::exact::{self, Exact};
use super::{Call, Disclosure, diff, output};
use crate::code::Code;
use crate::markdown::{Block, Document, split_lines};
use crate::words;

const PREVIEW_CHARACTERS: usize = 600;
const PREVIEW_DIFF_ROWS: usize = 60;
/// An expanded card shows the latest of its log lines. A whole one shows them all.
const PREVIEW_LOG_LINES: usize = 50;
/// A request of more lines than this says so beside its buttons, as its start may be out of sight.
const LONG_REQUEST: usize = 12;

/// One row of an open card.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BodyRow {
    /// What the next rows are.
    Label(String),
    /// Some lines of text.
    Lines(Code, LogLevel),
    /// A text that is long, to be copied or saved.
    Long {
        /// How long it is, or how much of it is left out.
        summary: String,
        /// The row that holds its start.
        start: Code,
    },
    /// Some of a request, with nothing invisible.
    Exact(Exact),
    /// An argument that fits one line, with its name.
    Argument(String, Exact),
    /// A line of a diff.
    Diff(diff::Line),
    /// A block of a plan.
    Prose(Block),
    /// The request's question at this index.
    Question(usize),
    /// What was left out, or that there is nothing.
    Remark(String),
    /// Something to weigh before answering.
    Caution(String),
    /// Another agent that edits the same file.
    Collision(Collision),
    /// The choices. They come last, after all that is asked for.
    Answer,
    /// What came of a request.
    Decided(Decision),
}

fn label(words: &str) -> BodyRow {
    BodyRow::Label(words.to_owned())
}

impl BodyRow {
    /// Its texts that can be selected and found.
    pub fn parts(&self) -> Vec<&str> {
        match self {
            Self::Lines(code, _) => vec![code.text()],
            Self::Exact(text) | Self::Argument(_, text) | Self::Diff(diff::Line { text, .. }) => {
                vec![&text.text]
            }
            Self::Prose(block) => block.parts(),
            _ => Vec::new(),
        }
    }
}

impl Call {
    pub(crate) fn rows(&self, disclosure: Disclosure) -> Vec<BodyRow> {
        let collisions = self.collisions.iter().cloned().map(BodyRow::Collision);
        if let Some(approval) = self.pending_approval() {
            return request(approval).into_iter().chain(collisions).chain([BodyRow::Answer]).collect();
        }
        let mut rows = match disclosure {
            Disclosure::Collapsed => Vec::new(),
            Disclosure::Expanded | Disclosure::Whole => self.readable_body(disclosure == Disclosure::Whole),
            Disclosure::Raw => self.raw_body(),
        };
        rows.extend(collisions.chain(self.decision().cloned().map(BodyRow::Decided)));
        rows
    }

    fn readable_body(&self, is_whole: bool) -> Vec<BodyRow> {
        let limit = |preview: usize| if is_whole { usize::MAX } else { preview };
        let mut rows = diff::rows(self.diffs());
        let hidden = rows.drain(rows.len().min(limit(PREVIEW_DIFF_ROWS))..).count() as u64;
        rows.extend(
            (hidden > 0).then(|| BodyRow::Remark(format!("{} in Raw", words::count(hidden, "more line")))),
        );
        let sections = [
            ("Input", self.input().filter(|_| rows.is_empty()).map(readable), LogLevel::Info),
            ("Result", self.result.as_ref().map(readable), LogLevel::Info),
            (self.error_label(), self.error.clone(), self.error_level()),
        ];
        for (label, text, level) in sections {
            let Some(text) = text.filter(|text| !text.trim().is_empty()) else { continue };
            let code = Code::new(
                text.trim_end(),
                output::language(&text, self.input().filter(|_| label == "Result")),
            );
            rows.push(self::label(label));
            rows.extend(if is_whole { output::whole(&code, level) } else { output::ends(&code, level) });
        }
        self.push_logs(&mut rows, limit(PREVIEW_LOG_LINES));
        if rows.is_empty() {
            rows.push(BodyRow::Remark(format!(
                "No input or output{}.",
                if self.state().is_open() { " yet" } else { "" }
            )));
        }
        rows
    }

    fn raw_body(&self) -> Vec<BodyRow> {
        let error = self.error.clone().map(Value::String);
        let sections = [
            ("Input", Some(self.input().unwrap_or(&Value::Null)), LogLevel::Info),
            ("Output", self.result.as_ref(), LogLevel::Info),
            (self.error_label(), error.as_ref(), self.error_level()),
            ("Details", self.error_details.as_ref(), LogLevel::Info),
        ];
        let mut rows = Vec::new();
        for (label, value, level) in sections {
            let Some(value) = value else { continue };
            rows.push(self::label(label));
            rows.extend(output::whole(&Code::new(&format!("{value:#}"), "json"), level));
        }
        rows.extend(diff::rows(self.diffs()));
        self.push_logs(&mut rows, usize::MAX);
        rows
    }

    fn push_logs(&self, rows: &mut Vec<BodyRow>, limit: usize) {
        if self.logs.is_empty() {
            return;
        }
        rows.push(label("Log"));
        let hidden = self.logs.len().saturating_sub(limit);
        rows.extend(
            (hidden > 0)
                .then(|| BodyRow::Remark(format!("{} in Raw", words::count(hidden as u64, "earlier line")))),
        );
        let mut latest: Vec<_> = self.logs.values().rev().take(limit).collect();
        latest.reverse();
        for line in latest {
            rows.extend(
                Code::new(line.message.trim_end(), "").rows().map(|lines| BodyRow::Lines(lines, line.level)),
            );
        }
    }

    fn error_label(&self) -> &'static str {
        if self.state() == CallState::Failed { "Error" } else { "Reason" }
    }

    fn error_level(&self) -> LogLevel {
        if self.state() == CallState::Failed { LogLevel::Error } else { LogLevel::Info }
    }
}

/// The whole request, with nothing cut and nothing invisible, since the user is to answer for it.
fn request(approval: &Approval) -> Vec<BodyRow> {
    if !approval.questions.is_empty() {
        return (0..approval.questions.len()).map(BodyRow::Question).collect();
    }
    let mut rows = diff::rows(&approval.diffs);
    let is_in_diff = |text: &str| {
        approval
            .diffs
            .iter()
            .any(|diff| diff.path == text || diff.new == text || diff.old.as_deref() == Some(text))
    };
    let whole = [(&String::from("input"), &approval.input)].map(|(name, value)| (name.clone(), value));
    let mut arguments = approval
        .input
        .as_object()
        .map_or(whole.to_vec(), |fields| fields.iter().map(|(name, value)| (name.clone(), value)).collect());
    arguments.sort_by_key(|(name, _)| name != "command");
    let is_alone = arguments.len() == 1;
    for (name, value) in arguments.into_iter().filter(|(_, value)| !value.as_str().is_some_and(is_in_diff)) {
        let text = value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
        let is_main = name == "command" || is_alone;
        match name.as_str() {
            "plan" => {
                rows.extend(Document::parse(&exact::show(&text).text).blocks().cloned().map(BodyRow::Prose))
            }
            _ if !is_main && !text.contains('\n') && text.len() <= PREVIEW_CHARACTERS => {
                rows.push(BodyRow::Argument(exact::show(&name).text, exact::show(&text)))
            }
            _ => {
                rows.extend(
                    (!matches!(name.as_str(), "command" | "description") || !is_main)
                        .then(|| label(&exact::show(&name).text)),
                );
                rows.extend(split_lines(&text).map(exact::show).map(BodyRow::Exact));
            }
        }
    }
    rows.extend(
        approval.folder.as_deref().map(|folder| BodyRow::Argument("folder".to_owned(), exact::show(folder))),
    );
    rows.extend(caution(&rows).into_iter().chain(approval.remark.clone().map(BodyRow::Caution)));
    rows
}

fn caution(rows: &[BodyRow]) -> Option<BodyRow> {
    let texts = rows.iter().filter_map(|row| match row {
        BodyRow::Exact(text) | BodyRow::Argument(_, text) | BodyRow::Diff(diff::Line { text, .. }) => {
            Some(text)
        }
        _ => None,
    });
    let hidden: usize = texts.clone().map(|text| text.hidden.len()).sum();
    let (lines, bytes) = texts.fold((0, 0), |(lines, bytes), text| {
        (lines + text.text.split('\n').count(), bytes + text.text.len())
    });
    let sentences = [
        (hidden > 0)
            .then(|| format!("It has {}, marked in red.", words::count(hidden as u64, "hidden character"))),
        (lines > LONG_REQUEST || bytes > PREVIEW_CHARACTERS)
            .then(|| format!("It is long ({}). Read it from the top.", words::count(lines as u64, "line"))),
    ];
    sentences.into_iter().flatten().reduce(|all, next| format!("{all} {next}")).map(BodyRow::Caution)
}
