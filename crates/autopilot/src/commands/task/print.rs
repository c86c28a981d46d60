//! Tasks and their conversations, as text and as JSON.

use std::fmt::Write as _;

use anyhow::{Context, Result};
use autopilot_backends::recording;
use autopilot_model::replay::Replay;
use autopilot_net::Client;
use autopilot_protocol::arguments::{readable, shorten_lines};
use autopilot_protocol::inbox::Need;
use autopilot_protocol::recording::Masking;
use autopilot_protocol::room::ExportHeader;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::{Link, Session};
use autopilot_protocol::task::Task;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::output;

const SHORT_ID_LENGTH: usize = 8;

pub(super) fn list(tasks: &[Task], as_json: bool) -> Result<()> {
    if as_json {
        return output::json(json!(tasks));
    }
    let rows: Vec<_> = tasks.iter().map(columns).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths = [width(1), width(2), width(3)];
    rows.iter().try_for_each(|[id, status, agent, branch, title]| {
        let [status_width, agent_width, branch_width] = widths;
        let line = format!("{id:.SHORT_ID_LENGTH$}  {status:status_width$}  {agent:agent_width$}  {branch:branch_width$}  {title}");
        output::text(line.trim_end())
    })
}

/// The window's word for it. The status alone calls a task offline before it starts and after it ends.
fn standing(task: &Task) -> &'static str {
    let has_failed = task.attention.iter().any(|attention| attention.need == Need::Error);
    match task.link {
        _ if task.is_archived() => "archived",
        _ if task.is_only_imported() => "imported",
        Some(Link::Lost) if task.runner.is_some() => "not connected",
        _ if has_failed && task.status != Status::Waiting => "failed",
        Some(Link::Awaited) if task.status != Status::Waiting => "starting",
        Some(Link::Ended) => "ended",
        _ => task.status.describe(),
    }
}

fn columns(task: &Task) -> [String; 5] {
    let agent = task
        .runner
        .as_ref()
        .map_or_else(|| task.agent.clone(), |runner| format!("{} on {}", task.agent, runner.name));
    [
        task.id.as_str(),
        standing(task),
        &agent,
        task.branch.as_deref().unwrap_or("-"),
        task.title.as_deref().unwrap_or_default(),
    ]
    .map(str::to_owned)
}

/// The task's records are read as an export is, so this and `replay` cannot disagree.
pub(super) async fn conversation(client: &Client, task: &Task, as_json: bool) -> Result<()> {
    let name = task.title.clone().unwrap_or_else(|| task.agent_name.clone());
    let mut export =
        json!(ExportHeader { version: ExportHeader::VERSION, id: task.id.to_string(), name }).to_string();
    let mut next = Some(0);
    let mut queue = Vec::new();
    while let Some(seq) = next {
        let page = client.masked_task_records(&task.id, seq).await?;
        page.items.iter().try_for_each(|record| write!(export, "\n{record}"))?;
        let mut sessions =
            page.items.iter().filter_map(|record| Session::deserialize(record.get("session")?).ok());
        queue = sessions.next_back().map_or(queue, |session| session.queue);
        next = page.newer;
    }
    for message in queue.iter().filter(|message| message.state.awaits_user()) {
        let preview = &message.preview;
        output::note(format_args!(
            "autopilot: the message {preview:?} is held. Send it or withdraw it in the window or the browser."
        ));
    }
    export.push('\n');
    let recording =
        recording::read(export.as_bytes(), Masking::On).context("cannot read the task's records")?;
    let conversation = Replay::from(recording).to_json();
    if as_json {
        return output::json(format_args!("{conversation:#}"));
    }
    let threads = conversation["threads"].as_array().into_iter().flatten();
    let mut entries = threads.filter_map(|thread| thread["entries"].as_array()).flatten();
    entries.try_for_each(|entry| output::text(entry_text(entry)))
}

fn entry_text(entry: &Value) -> String {
    let text = |field: &str| entry[field].as_str().unwrap_or_default();
    match text("kind") {
        "tool" => {
            format!("  {} ({}) {}", text("name"), text("state"), shorten_lines(&readable(&entry["input"])))
        }
        "system" | "error" => format!("  {}", text("text")),
        kind => format!("{}: {}", entry["sender"].as_str().unwrap_or(kind), text("text")),
    }
}
