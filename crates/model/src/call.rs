//! A tool call, folded from its reports, and the text of its card.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::op::{Author, CallReport, CallState, CallUpdate, LogLevel, LogLine};
use autopilot_protocol::plain::{first_characters, plain};
use serde_json::Value;

use crate::markdown::split_lines;
use crate::words;

const PREVIEW_CHARACTERS: usize = 600;
const PREVIEW_LINES: usize = 8;
/// An expanded card shows the latest of its log lines. Raw shows them all.
const PREVIEW_LOG_LINES: usize = 50;
/// The arguments that best say what a call does, most telling first.
const TELLING_ARGUMENTS: [&str; 11] = [
    "command",
    "file_path",
    "file",
    "path",
    "url",
    "query",
    "pattern",
    "repo",
    "task",
    "description",
    "prompt",
];

/// How much of a card shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Disclosure {
    /// One line.
    #[default]
    Collapsed,
    /// Previews of the input and the result, and the log.
    Expanded,
    /// Everything, as JSON.
    Raw,
}

/// One row of an open card.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BodyRow {
    /// What the next rows are.
    Label(&'static str),
    /// Some lines of text.
    Lines(String, LogLevel),
    /// What was left out, or that there is nothing.
    Remark(String),
    /// Allow and Deny. They come last, after all that is asked for.
    Answer,
}

/// A tool call.
#[derive(Clone, Debug)]
pub struct Call {
    /// Its id on the wire.
    pub id: String,
    /// Its run.
    pub run_id: String,
    /// Whose it is.
    pub author: Option<Author>,
    /// When it was first reported.
    pub first_reported_at: Timestamp,
    /// What it returned.
    pub result: Option<Value>,
    /// Why it did not complete.
    pub error: Option<String>,
    error_details: Option<Value>,
    /// Each with the order of the report that set it, as the latest stands.
    name: Option<(u64, String)>,
    input: Option<(u64, Value)>,
    first_order: u64,
    state: CallState,
    weight: Option<(u8, u64)>,
    started_at: Option<Timestamp>,
    ended_at: Option<Timestamp>,
    reported_duration: Option<Duration>,
    logs: BTreeMap<u64, LogLine>,
    disclosure: Disclosure,
    is_answerable: bool,
    /// Made on first need, so a collapsed card costs nothing however large its result.
    body: OnceCell<Vec<BodyRow>>,
}

impl Call {
    pub(crate) fn new(first: &CallUpdate) -> Self {
        Self {
            id: first.report.id.clone(),
            run_id: first.report.run_id.clone(),
            author: first.author.clone(),
            first_reported_at: first.at,
            result: None,
            error: None,
            error_details: None,
            name: None,
            input: None,
            first_order: first.order,
            state: CallState::Running,
            weight: None,
            started_at: None,
            ended_at: None,
            reported_duration: None,
            logs: BTreeMap::new(),
            disclosure: Disclosure::Collapsed,
            is_answerable: false,
            body: OnceCell::new(),
        }
    }

    pub(crate) fn apply(&mut self, update: CallUpdate) {
        let CallUpdate { order, at, author, report } = update;
        let CallReport { name, state, input, result, error, error_details, duration_ms, log, .. } = report;
        self.body.take();
        if order < self.first_order {
            (self.first_order, self.first_reported_at, self.author) = (order, at, author);
        }
        keep_latest(&mut self.name, order, name);
        keep_latest(&mut self.input, order, input);
        self.logs.extend(log.map(|line| (order, line)));
        let Some(state) = state else { return };
        if state == CallState::Running {
            self.started_at = Some(self.started_at.map_or(at, |started| started.min(at)));
        }
        if Some(state.weight(order)) > self.weight {
            (self.state, self.weight) = (state, Some(state.weight(order)));
            (self.result, self.error, self.error_details) = (result, error, error_details);
            self.reported_duration = duration_ms.map(Duration::from_millis);
            self.ended_at = matches!(state, CallState::Completed | CallState::Failed).then_some(at);
        }
    }

    /// Shows the call as cancelled, until an outcome says otherwise.
    pub(crate) fn end_with_run(&mut self) {
        if self.state.is_open() {
            (self.state, self.weight) = (CallState::Cancelled, Some(CallState::Cancelled.weight(u64::MAX)));
            self.body.take();
        }
    }

    pub(crate) fn make_answerable(&mut self) {
        self.is_answerable = true;
        self.body.take();
    }

    pub(crate) fn disclose(&mut self, disclosure: Disclosure) {
        self.disclosure = disclosure;
        self.body.take();
    }

    /// The tool.
    pub fn name(&self) -> &str {
        self.name.as_ref().map_or("tool", |(_, name)| name)
    }

    /// The arguments.
    pub fn input(&self) -> Option<&Value> {
        self.input.as_ref().map(|(_, input)| input)
    }

    /// Where it stands.
    pub fn state(&self) -> CallState {
        self.state
    }

    /// How much of its card shows.
    pub fn disclosure(&self) -> Disclosure {
        self.disclosure
    }

    /// Its log, in order.
    pub fn logs(&self) -> impl ExactSizeIterator<Item = &LogLine> {
        self.logs.values()
    }

    /// When it began, while it runs.
    pub fn running_since(&self) -> Option<Timestamp> {
        self.started_at.filter(|_| self.state == CallState::Running)
    }

    /// How long it took, once it has ended.
    pub fn duration(&self) -> Option<Duration> {
        let measured = || Some(self.ended_at?.since(self.started_at?));
        self.reported_duration.or_else(measured).filter(|_| !self.state.is_open())
    }

    /// The arguments in a few words.
    pub fn preview(&self) -> String {
        let telling =
            |input: &Value| TELLING_ARGUMENTS.iter().find_map(|name| input[name].as_str().map(shortened));
        let text = match self.input() {
            None => String::new(),
            Some(input) => telling(input).unwrap_or_else(|| shortened(&readable(input).replace('\n', ", "))),
        };
        plain(&text).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The rows below the header.
    pub fn body(&self) -> &[BodyRow] {
        self.body.get_or_init(|| match self.disclosure {
            Disclosure::Collapsed => Vec::new(),
            Disclosure::Expanded if self.is_answerable && self.state == CallState::AwaitingApproval => {
                self.request_body()
            }
            Disclosure::Expanded => self.expanded_body(),
            Disclosure::Raw => self.raw_body(),
        })
    }

    /// The whole request, with nothing cut and nothing invisible, since the user is to answer for it.
    fn request_body(&self) -> Vec<BodyRow> {
        let is_invisible = |letter: char| {
            letter.is_control() && letter != '\n'
                || matches!(letter, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
        };
        let shown = |letter: char| {
            if is_invisible(letter) { letter.escape_default().collect() } else { letter.to_string() }
        };
        let request: String = self.input().map(readable).unwrap_or_default().chars().map(shown).collect();
        let lines = split_lines(&request).map(|lines| BodyRow::Lines(lines.to_owned(), LogLevel::Info));
        [BodyRow::Label("Request")].into_iter().chain(lines).chain([BodyRow::Answer]).collect()
    }

    fn expanded_body(&self) -> Vec<BodyRow> {
        let mut rows = Vec::new();
        let sections = [
            ("Input", self.input().map(readable), LogLevel::Info),
            ("Result", self.result.as_ref().map(readable), LogLevel::Info),
            (self.error_label(), self.error.clone(), self.error_level()),
        ];
        for (label, text, level) in sections {
            let Some(text) = text.filter(|text| !text.trim().is_empty()) else { continue };
            let text = plain(text.trim_end());
            let start = first_characters(&text, PREVIEW_CHARACTERS);
            let shown =
                start.match_indices('\n').nth(PREVIEW_LINES - 1).map_or(start, |(end, _)| &start[..end]);
            rows.extend([BodyRow::Label(label), BodyRow::Lines(shown.to_owned(), level)]);
            let hidden = text[shown.len()..].chars().count() as u64;
            rows.extend(
                (hidden > 0)
                    .then(|| BodyRow::Remark(format!("{} more in Raw", words::count(hidden, "character")))),
            );
        }
        self.push_logs(&mut rows, PREVIEW_LOG_LINES);
        if rows.is_empty() {
            rows.push(BodyRow::Remark(format!(
                "No input or output{}.",
                if self.state.is_open() { " yet" } else { "" }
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
            rows.push(BodyRow::Label(label));
            rows.extend(
                split_lines(&format!("{value:#}")).map(|lines| BodyRow::Lines(lines.to_owned(), level)),
            );
        }
        self.push_logs(&mut rows, usize::MAX);
        rows
    }

    fn push_logs(&self, rows: &mut Vec<BodyRow>, limit: usize) {
        if self.logs.is_empty() {
            return;
        }
        rows.push(BodyRow::Label("Log"));
        let hidden = self.logs.len().saturating_sub(limit);
        rows.extend(
            (hidden > 0)
                .then(|| BodyRow::Remark(format!("{} in Raw", words::count(hidden as u64, "earlier line")))),
        );
        let mut latest: Vec<_> = self.logs.values().rev().take(limit).collect();
        latest.reverse();
        for line in latest {
            rows.extend(
                split_lines(&plain(line.message.trim_end()))
                    .map(|lines| BodyRow::Lines(lines.to_owned(), line.level)),
            );
        }
    }

    fn error_label(&self) -> &'static str {
        if self.state == CallState::Failed { "Error" } else { "Reason" }
    }

    fn error_level(&self) -> LogLevel {
        if self.state == CallState::Failed { LogLevel::Error } else { LogLevel::Info }
    }
}

fn keep_latest<T>(slot: &mut Option<(u64, T)>, order: u64, value: Option<T>) {
    if let Some(value) = value.filter(|_| slot.as_ref().is_none_or(|(set_at, _)| order > *set_at)) {
        *slot = Some((order, value));
    }
}

fn shortened(text: &str) -> String {
    first_characters(text, 200).to_owned()
}

/// JSON for people: strings bare, and one line for each field or item.
fn readable(value: &Value) -> String {
    let bare = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match value {
        Value::Null => String::new(),
        Value::Object(fields) if fields.len() == 1 && fields.contains_key("description") => {
            bare(&fields["description"])
        }
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| format!("{name}: {}", bare(value)))
            .collect::<Vec<_>>()
            .join("\n"),
        Value::Array(items) => items.iter().map(bare).collect::<Vec<_>>().join("\n"),
        other => bare(other),
    }
}
