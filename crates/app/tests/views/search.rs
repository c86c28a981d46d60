//! The search screen, and the way from a hit to its place.

use autopilot_app::samples::history::{found, hit, reply};
use autopilot_app::samples::{self, DRAWN, SampleHub};
use autopilot_model::Timer;
use autopilot_model::storage::Appearance;
use autopilot_protocol::api_error::{ApiError, ErrorKind};
use autopilot_protocol::backend::{Backend, Kind};
use autopilot_protocol::client::{HistoryReply, HistoryRequest, Reply, Request, TaskReply, TaskRequest};
use autopilot_protocol::ids::{BackendId, Seq};
use autopilot_protocol::search::{Hit, SearchQuery, SearchResults};
use wgpui::harness::Harness;
use wgpui::{Key, KeyPress, Modifiers};

use crate::tasks::{PHONE, WIDE, Workspace};
use crate::{App, SECOND, history_requests, hub_unreachable, requests};

fn results(hits: impl Into<Vec<Hit>>) -> SearchResults {
    SearchResults { hits: hits.into(), ..SearchResults::default() }
}

fn searches(app: &mut App) -> Vec<(BackendId, SearchQuery)> {
    let of_search = |request| match request {
        HistoryRequest::Search(hub, query) => Some((hub, query)),
        _ => None,
    };
    history_requests(app).into_iter().filter_map(of_search).collect()
}

fn texts(app: &mut App) -> Vec<String> {
    searches(app).into_iter().map(|(_, query)| query.text).collect()
}

/// Searches for `text` from the palette, and has the hub find `hits`.
fn search(app: &mut App, text: &str, hits: SearchResults) {
    app.shortcut('k');
    app.type_text(text);
    app.wait(SECOND);
    app.click("Search everything for");
    app.send(found(text, hits));
    app.wait(SECOND);
    app.ui.take_effects();
}

#[test]
fn typing_has_one_request_in_flight_and_the_latest_text_wins() {
    let Workspace { mut app, .. } = Workspace::open(SampleHub::busy(), WIDE);
    let modifiers = Modifiers { command: true, shift: true, ..Modifiers::default() };
    app.press(KeyPress { key: Key::Character('f'), modifiers });
    assert!(app.shows("Put a phrase in double quotes"));

    app.type_text("rye");
    assert_eq!(texts(&mut app), ["r"]);
    app.send(found("r", results([hit("Late", "r", "r")])));
    assert!(!app.shows("Late"));
    assert_eq!(texts(&mut app), ["rye"]);

    app.send(found("rye", results([hit("Bread", "Leave the rye alone", "rye")])));
    app.type_text("s");
    assert!(app.shows("Bread: Leave the rye alone (reply · claude · shop, 1 h ago)"));
    app.send(found("ryes", results([])));
    assert!(app.shows("No hits"));
}

#[test]
fn each_hub_answers_for_itself_and_a_failure_is_not_taken_for_no_hits() {
    let Workspace { mut app, .. } = Workspace::open(SampleHub::busy(), WIDE);
    let backend = |id: &str, kind| Backend {
        id: id.to_owned(),
        name: id.to_owned(),
        host: String::new(),
        kind: Some(kind),
    };
    app.send(Reply::Backends(vec![backend("old", Kind::Hub), backend("worker", Kind::RoomsWorker)]).into());
    app.click("Search");
    app.type_text("r");
    let [(local, query), (old, _)] = <[_; 2]>::try_from(searches(&mut app)).unwrap();

    app.send(reply(HistoryReply::Search(old, query.clone(), Err(ApiError::new(ErrorKind::NotFound, "404")))));
    app.send(reply(HistoryReply::Search(local, query, Err(hub_unreachable()))));

    assert!(app.shows("old was not searched. Its release has no search"));
    assert!(app.shows("Your hub was not searched. Cannot reach the hub."));
    assert!(!app.shows("No hits"));
    app.click("Try again");
    assert_eq!(texts(&mut app), ["r", "r"]);
}

#[test]
fn filters_and_more_hits_go_into_the_query() {
    let Workspace { mut app, .. } = Workspace::open(SampleHub::busy(), WIDE);
    search(&mut app, "rye", SearchResults { has_more: true, ..results([hit("Bread", "rye", "rye")]) });
    let mut ask = |clicks: &[&str]| {
        for label in clicks {
            app.click(label);
            app.wait(SECOND);
        }
        let (hub, query) = searches(&mut app).pop().unwrap();
        app.send(reply(HistoryReply::Search(hub, query.clone(), Ok(results([])))));
        query
    };
    assert_eq!(ask(&["Show more hits"]).limit, Some(100));
    assert_eq!(ask(&["Repository: any", "shop, /work/shop"]).room_id.as_deref(), Some("r"));
    assert_eq!(ask(&["Date: any", "7 days"]).since, Some(samples::cost::day(6)));
    let unfiltered = SearchQuery { text: "rye".to_owned(), limit: Some(50), ..SearchQuery::default() };
    assert_eq!(ask(&["Clear filters"]), unfiltered);
}

#[test]
fn a_hub_that_is_indexing_says_so_and_is_asked_again() {
    let Workspace { mut app, .. } = Workspace::open(SampleHub::busy(), WIDE);
    search(&mut app, "rye", SearchResults { is_indexing: true, ..results([]) });
    assert!(app.shows("No hits so far"));
    app.send(Timer::SearchAgain.into());
    assert_eq!(texts(&mut app), ["rye"]);
}

#[test]
fn marks_that_fit_no_character_cost_only_themselves() {
    let Workspace { mut app, .. } = Workspace::open(SampleHub::busy(), WIDE);
    let odd = Hit { marks: vec![1..2, 3..6, 0..3, 5..900], ..hit("Odd", "円と\u{1b}[31m銭", "円") };
    search(&mut app, "円", results([odd]));
    assert!(app.shows("Odd: 円と銭"));
}

#[test]
fn a_hit_far_back_in_an_unknown_task_opens_at_its_place_and_back_returns_to_the_list() {
    for viewport in [WIDE, PHONE] {
        let mut workspace = Workspace::open(SampleHub::busy(), viewport);
        let Workspace { app, hub } = &mut workspace;
        let mut replies = vec!["Something else."; 700];
        replies[20] = "Leave the rye alone.";
        let task = hub.import("Bread", &replies);
        let far = Hit { task: Some(hub.tasks[task].id.clone()), seq: 24, ..hit("Bread", replies[20], "rye") };
        search(app, "rye", results([hit("Other", "rye", "rye"), far]));

        app.press(Key::Down);
        app.press(Key::Enter);
        assert!(requests(app).contains(&Request::Task(TaskRequest::Get(hub.key(task)))));
        app.send(Reply::Task(TaskReply::Get(hub.key(task), Ok(Box::new(hub.tasks[task].clone())))).into());
        for message in hub.room(usize::MAX) {
            app.send(message);
        }
        for _ in 0..100 {
            for request in requests(app) {
                if let Request::OlderOfTask(_, _, Seq(before)) = request {
                    app.send(hub.imported_page(task, Some(before), 10));
                }
            }
        }
        assert!(app.shows("Leave the rye alone."));
        assert_eq!(workspace.model().find.as_ref().unwrap().matches.len(), 1);

        let app = &mut workspace.app;
        app.wait(SECOND);
        app.click("Back to search");
        assert!(app.shows("Other: rye"));
        assert_eq!(texts(app), [""; 0]);
        app.press(Key::Enter);
        assert_eq!(workspace.title(), "Bread");
    }
}

#[test]
fn a_hit_in_a_rooms_card_opens_the_card_at_the_match() {
    let mut app = Harness::new(samples::room(Appearance::Dark, WIDE, Vec::new()), DRAWN);
    assert!(!app.shows("case_17"));
    let in_output = Hit { task: None, seq: 3, ..hit("shop", "test cart::case_17 ... ok", "case_17") };
    search(&mut app, "case_17", results([in_output]));
    app.press(Key::Enter);
    app.wait(SECOND);
    assert!(app.shows("test cart::case_17"));
    assert!(app.shows("Back to search"));
    app.type_text("!");
    assert!(app.shows("No matches"), "typing goes on in Find");
}
