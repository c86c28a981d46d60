//! Holds today's program to what release 0.1.0 stored and answered.
//!
//! These tests use only the binary, its routes and its labels, so no change inside it excuses one.

mod clients;
mod compare;
mod installation;
mod requests;

use std::fs;

use jiff::SignedDuration;
use serde_json::{Value, json};

use compare::{common, differences};
use installation::{Installation, SOON, fixture};
use requests::{Player, table};

use crate::support::eventually;

/// A released sentence that is no longer true, and what takes its place.
const CORRECTED: (&str, &str) =
    ("are not available for a local folder.", "are not available, since no remote is on GitHub.");

fn read_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn play_table(age: SignedDuration) -> Vec<Value> {
    let mut player = Player::new(Installation::start(age));
    table().iter().map(|line| player.play(line)).collect()
}

#[track_caller]
fn assert_no_differences(found: &[String]) {
    let shown = &found[..found.len().min(40)];
    assert!(found.is_empty(), "{} differences from the release:\n{}", found.len(), shown.join("\n"));
}

/// Three kinds of list may grow: a socket's types of frame, a stream's kinds of event, and the agent programs
/// that the hub knows.
fn drop_new_items(request: &Value, answer: &mut Value, recording: &[Value]) {
    let pointer = if request["read"].is_string() {
        "/type"
    } else if request["http"] == "GET /api/local/agents" {
        "/name"
    } else if answer["content_type"] == "text/event-stream" {
        "/data/kind"
    } else {
        return;
    };
    let released: Vec<_> =
        recording.iter().filter_map(|line| line["answer"]["body"].as_array()).flatten().collect();
    if let Some(items) = answer["body"].as_array_mut() {
        items.retain(|item| released.iter().any(|old| old.pointer(pointer) == item.pointer(pointer)));
    }
}

#[test]
fn every_route_socket_and_command_still_gives_its_released_answer() {
    let recording = fs::read_to_string(fixture("answers.jsonl")).unwrap();
    let recording = read_lines(&recording.replace(CORRECTED.0, CORRECTED.1));
    let table = table();
    let mut player = Player::new(Installation::start(SOON));
    let mut found = Vec::new();
    for (index, recorded) in recording.iter().enumerate() {
        let request = &recorded["request"];
        assert_eq!(table.get(index), Some(request), "released lines stay, and new ones go at the end");
        let mut answer = player.play(request);
        drop_new_items(request, &mut answer, &recording);
        let place = format!("line {}, {:.100}: ", index + 1, request.to_string());
        found.extend(differences(&place, &recorded["answer"], &answer));
    }
    assert_no_differences(&found);
    for request in &table[recording.len()..] {
        assert_ne!(player.play(request)["body"], "404 Not Found", "{request} names no route");
    }
}

#[test]
#[ignore = "rewrites answers.jsonl with what the release in AUTOPILOT_UNDER_TEST answers"]
fn record() {
    assert!(std::env::var_os("AUTOPILOT_UNDER_TEST").is_some(), "name the release in AUTOPILOT_UNDER_TEST");
    // Whatever comes from the clock differs between the two, even to the minute.
    let first = play_table(SOON);
    let second = play_table(SOON + SignedDuration::from_secs(150));
    let mut text = String::new();
    for (index, request) in table().iter().enumerate() {
        text += &json!({"request": request, "answer": common(&first[index], &second[index])}).to_string();
        text.push('\n');
    }
    fs::write(fixture("answers.jsonl"), text).unwrap();
}

/// A method, where one is named, and the segments of a path.
struct Route {
    method: Option<String>,
    segments: Vec<String>,
}

impl Route {
    /// Reads `GET /api/hub`, `POST R/events?limit=` or `/api/lobby/ws`.
    fn parse(text: &str) -> Option<Self> {
        let (method, path) = match text.split_once(' ') {
            Some((method, path)) => (Some(method.to_owned()), path),
            None => (None, text),
        };
        let path = match path.strip_prefix('R') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("/api/rooms/{{id}}{rest}"),
            _ => path.to_owned(),
        };
        let path = path.strip_prefix("/api/")?.split('?').next()?;
        Some(Self { method, segments: path.split('/').map(str::to_owned).collect() })
    }

    fn matches(&self, request: &Self) -> bool {
        let mut pairs = self.segments.iter().zip(&request.segments);
        (self.method.is_none() || self.method == request.method)
            && self.segments.len() == request.segments.len()
            && pairs.all(|(pattern, segment)| pattern.starts_with(['{', '…']) || pattern == segment)
    }
}

#[test]
fn the_table_has_a_request_for_every_documented_route() {
    let table = table();
    let requests: Vec<_> = table
        .iter()
        .filter_map(|line| Route::parse(line["http"].as_str().or(line["path"].as_str())?))
        .collect();
    let code_spans = include_str!("../../../../docs/api.md").split('`').skip(1).step_by(2);
    let documented: Vec<_> = code_spans.filter_map(|span| Some((span, Route::parse(span)?))).collect();
    assert!(documented.len() > 50, "only {} routes were found in docs/api.md", documented.len());
    let missing: Vec<_> = documented
        .iter()
        .filter(|(_, route)| !requests.iter().any(|request| route.matches(request)))
        .map(|(span, _)| span)
        .collect();
    assert!(missing.is_empty(), "add {missing:?} to the end of tests/data/requests.jsonl");
}

/// The released export of a room, and today's.
fn exports(installation: &Installation, room: &str) -> (Vec<Value>, Vec<Value>) {
    let released = read_lines(&fs::read_to_string(fixture(&format!("exports/{room}.jsonl"))).unwrap());
    (released, read_lines(&installation.user.ok(&["export", &installation.names[room]])))
}

#[test]
fn a_room_exports_as_it_did_before_the_upgrade() {
    let (released, today) = exports(&Installation::start(SOON), "team");
    assert_no_differences(&differences("", &released.into(), &today.into()));
}

#[test]
fn ten_years_on_only_the_events_have_expired() {
    let installation = Installation::start(SignedDuration::from_hours(10 * 365 * 24));
    let events = format!("{}/events?since_seq=0&event_type=metric", installation.room("team"));
    eventually("events expire", || (installation.hub.api.get(&events) == json!([])).then_some(()));
    for room in ["team", "shop"] {
        let (mut released, mut today) = exports(&installation, room);
        let is_kept = |frame: &Value| frame["type"] == "message" || frame["type"] == "tool_call";
        released.retain(is_kept);
        today.retain(is_kept);
        // The spool's records, and the ends of the calls that were open, come after them.
        today.truncate(released.len());
        assert_no_differences(&differences(room, &released.into(), &today.into()));
    }
}
