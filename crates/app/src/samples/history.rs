//! What a hub says when it is searched, imports sessions, and counts what it stores.

use autopilot_model::command::Command;
use autopilot_model::screens::ScreenKind;
use autopilot_model::screens::settings::storage::StorageMessage;
use autopilot_model::screens::settings::{self, Section};
use autopilot_model::{Action, Message, Timer};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{HistoryReply, LobbyEvent, Reply};
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::import::{ImportOffer, ImportRun, ImportState, ProgramHistory, Unreadable};
use autopilot_protocol::search::{Hit, HitKind, SearchQuery, SearchResults};
use autopilot_protocol::storage::{Expiring, Retention, Storage};
use autopilot_protocol::task::TaskId;

use super::basics::START;
use super::workspace::SampleHub;

const HOUR: i64 = 3_600_000;

pub fn reply(reply: HistoryReply) -> Message {
    Reply::History(reply).into()
}

/// A hit in the first task, an hour old, with each `word` in its snippet marked.
pub fn hit(title: &str, snippet: &str, word: &str) -> Hit {
    Hit {
        task: Some(TaskId::new("task-0")),
        title: title.to_owned(),
        kind: HitKind::Reply,
        snippet: snippet.to_owned(),
        at: Timestamp(START.0 - HOUR),
        marks: snippet.match_indices(word).map(|(start, word)| start..start + word.len()).collect(),
        room_id: "r".to_owned(),
        room: "shop".to_owned(),
        agent: "claude".to_owned(),
        seq: 1,
    }
}

/// The own hub's answer to the first search for `text`.
pub fn found(text: &str, results: SearchResults) -> Message {
    let query = SearchQuery {
        text: text.to_owned(),
        limit: Some(SearchQuery::DEFAULT_LIMIT),
        ..SearchQuery::default()
    };
    reply(HistoryReply::Search(BackendId::Local, query, Ok(results)))
}

pub fn offer() -> ImportOffer {
    let program = |name: &str, title: &str, sessions, bytes| ProgramHistory {
        name: name.to_owned(),
        title: title.to_owned(),
        sessions,
        bytes,
    };
    let programs =
        vec![program("claude", "Claude Code", 812, 401_000_000), program("codex", "Codex", 188, 85_000_000)];
    ImportOffer { programs, ..ImportOffer::default() }
}

/// A run over 1,000 sessions that has added so many.
pub fn run(state: ImportState, added: u64) -> ImportRun {
    ImportRun {
        state,
        sessions: 1_000,
        added,
        bytes: 486_000_000,
        bytes_done: added * 486_000,
        ..ImportRun::default()
    }
}

/// A run that is over, and could not read everything.
pub fn flawed_run() -> ImportRun {
    let path = "/home/me/.claude/projects/shop/41f336fd.jsonl".to_owned();
    let unreadable = vec![Unreadable { path, cause: "Permission denied".to_owned() }];
    ImportRun { skipped_lines: 3, unreadable, ..run(ImportState::Done, 999) }
}

pub fn storage() -> Storage {
    Storage {
        folder: "/home/me/.local/share/autopilot".to_owned(),
        bytes: 214_000_000,
        rooms: 12,
        tasks: 1_042,
        imported_tasks: 999,
        requests: 48_310,
        oldest: Some(Timestamp(START.0 - 200 * Timestamp::DAY)),
        retention: Retention::default(),
        expiring: [(30, 871), (90, 412), (365, 0)].map(|(days, tasks)| Expiring { days, tasks }).into(),
    }
}

pub(super) fn search() -> Vec<Message> {
    let hits = [
        (
            "Fix rounding in the cart",
            HitKind::Prompt,
            1,
            "The total is off by a cent. Do the rounding once, at the end.",
        ),
        ("Tax table", HitKind::Command, 30, "cargo test -p shop rounding -- --nocapture"),
        (
            "Tax table",
            HitKind::Output,
            30,
            "…test cart::rounding_of_halves ... FAILED  left: 81.49, right: 81.50…",
        ),
        (
            "Invoices in yen",
            HitKind::Reply,
            200,
            "…has no minor unit, so rounding to two places would be wrong there. The currency now says how many places its rounding keeps…",
        ),
        ("Split the money module", HitKind::Path, 2_000, "src/money/rounding.rs"),
    ];
    let hits = hits.map(|(title, kind, hours, snippet)| Hit {
        kind,
        at: Timestamp(START.0 - hours * HOUR),
        ..hit(title, snippet, "rounding")
    });
    let results = SearchResults { hits: hits.into(), has_more: true, is_indexing: false };
    vec![Action::SearchEverything("rounding".to_owned()).into(), found("rounding", results)]
}

pub(super) fn start() -> Vec<Message> {
    let tasks = LobbyEvent::Tasks { tasks: Vec::new(), is_complete: true };
    vec![
        Reply::Lobby(BackendId::Local, tasks).into(),
        Command::Show(ScreenKind::Start).into(),
        Reply::OwnRepos(Ok(Vec::new())).into(),
        reply(HistoryReply::ImportOffer(Ok(offer()))),
    ]
}

/// An imported task, opened while the import goes on.
pub(super) fn importing() -> Vec<Message> {
    let mut hub = SampleHub::default();
    let mut messages = hub.lobby();
    messages.push(reply(HistoryReply::StartImport(Ok(run(ImportState::Running, 412)))));
    for title in ["Update the changelog", "Invoices in yen", "Split the money module", "Tax table"] {
        let task = hub.import(title, &["The rates are now read from `tax.csv`."]);
        messages.push(hub.task_updated(task));
    }
    messages.push(Timer::FollowHistory.into());
    messages.push(Action::OpenTask(hub.key(3)).into());
    messages.push(hub.imported_page(3, None, usize::MAX));
    messages
}

pub(super) fn settings() -> Vec<Message> {
    let run = Some(flawed_run());
    vec![
        Action::ShowSettings(Section::History).into(),
        reply(HistoryReply::ImportOffer(Ok(ImportOffer {
            programs: Vec::new(),
            is_following: true,
            run: run.clone(),
        }))),
        reply(HistoryReply::ImportRun(Ok(run))),
        reply(HistoryReply::Storage(Ok(storage()))),
    ]
}

pub(super) fn retention() -> Vec<Message> {
    let choose = settings::Message::Storage(StorageMessage::Choose(Retention { task_days: Some(90) }));
    [settings(), vec![choose.into(), reply(HistoryReply::Storage(Ok(storage())))]].concat()
}
