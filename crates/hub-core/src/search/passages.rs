//! The texts of a record that can be found.

use std::borrow::Cow;

use autopilot_domain::event;
use autopilot_protocol::op::CallReport;
use autopilot_protocol::room::{Message, MessageKind, Record, SenderType};
use autopilot_protocol::search::HitKind;
use autopilot_text::plain::plain;
use serde_json::Value;

use crate::tables::passages::Index;

pub(super) struct Passage<'a> {
    pub kind: HitKind,
    /// With no terminal escapes.
    pub text: Cow<'a, str>,
}

impl Passage<'_> {
    pub(super) fn index(&self) -> Index {
        if matches!(self.kind, HitKind::Input | HitKind::Output) { Index::Output } else { Index::Said }
    }
}

pub(super) fn of(record: &Record) -> Vec<Passage<'_>> {
    match record {
        Record::Message(message) => vec![Passage { kind: kind_of(message), text: plain(&message.content) }],
        Record::ToolCall { call } => of_call(&call.report),
        Record::AgentEvent { event } => {
            let Some(report) = event::call(event) else { return Vec::new() };
            let own = |Passage { kind, text }: Passage| Passage { kind, text: text.into_owned().into() };
            of_call(&report).into_iter().map(own).collect()
        }
        Record::Chunk(_) | Record::Session(_) | Record::Taken(_) => Vec::new(),
    }
}

fn kind_of(message: &Message) -> HitKind {
    match (message.sender_type, message.kind) {
        _ if message.to.is_some() => HitKind::Prompt,
        (SenderType::Agent, MessageKind::Reply | MessageKind::Thinking) => HitKind::Reply,
        _ => HitKind::Message,
    }
}

fn of_call(report: &CallReport) -> Vec<Passage<'_>> {
    let mut texts = Vec::new();
    if let Some(invocation) = report.invocation(report.name.as_deref().unwrap_or_default()) {
        texts.extend(invocation.command().map(|command| (HitKind::Command, command)));
        texts.extend(invocation.paths().map(|path| (HitKind::Path, path)));
        let others = strings(invocation.input())
            .into_iter()
            .filter(|text| texts.iter().all(|(_, known)| known != text));
        texts.extend(others.map(|text| (HitKind::Input, text)).collect::<Vec<_>>());
    }
    // Diffs mostly repeat the arguments, but some agents give an edit's text in no other way.
    if report.result.is_none() && texts.iter().all(|(kind, _)| *kind != HitKind::Input) {
        for diff in report.diffs.iter().flatten() {
            texts.extend([(HitKind::Path, diff.path.as_str()), (HitKind::Input, diff.new.as_str())]);
        }
    }
    let printed = report.result.iter().chain(&report.error_details).flat_map(strings);
    let printed =
        printed.chain(report.error.as_deref()).chain(report.log.as_ref().map(|line| line.message.as_str()));
    texts.extend(printed.map(|text| (HitKind::Output, text)));
    texts.into_iter().map(|(kind, text)| Passage { kind, text: plain(text) }).collect()
}

/// A record's values are of bounded depth.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        Value::Null | Value::Bool(_) | Value::Number(_) => Vec::new(),
    }
}
