//! A review ends in the right state, however late and in whatever order its replies come.

use std::collections::BTreeMap;

use autopilot_model::changes::Row;
use autopilot_model::command::Command;
use autopilot_model::modals::Modal;
use autopilot_model::modals::review_dialog::{CheckLog, Form};
use autopilot_model::screens::task::{self, Tab};
use autopilot_model::stores::reviews::{ReviewMessage, SearchMessage, Sheet, TaskReview};
use autopilot_model::{Action, Effect, Opening};
use autopilot_protocol::Timestamp;
use autopilot_protocol::api_error::{ApiError, ErrorKind};
use autopilot_protocol::client::{Connection, LobbyEvent, Reply, Request, ReviewReply, ReviewRequest};
use autopilot_protocol::ids::{BackendId, TaskKey};
use autopilot_protocol::review::{CheckOutcome, CheckOutput, Matches, ObjectId, Range, Review};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::support::Client;

fn parse<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).expect("well formed")
}

fn key() -> TaskKey {
    "t".to_owned().into()
}

/// The checkout has one file, whose one line is its version. The review's revision is that version too.
fn tree(version: u64) -> String {
    format!("{version:040}")
}

fn version(tree: &ObjectId) -> u64 {
    tree.as_str().parse().expect("digits")
}

fn review(version: u64) -> Box<Review> {
    let standing = json!({
        "span": {"from": tree(0), "to": tree(version)}, "files": 1, "lines": {"added": 1, "removed": 0},
        "uncommitted_files": 1, "is_merged": false, "left_out": [],
    });
    let check = json!({"number": 1, "command": "make", "tree": tree(1), "started_at": Timestamp(0), "is_stale": false});
    parse(json!({"revision": version, "standing": standing, "access": "run", "check": check}))
}

/// What the hub says while the checkout is at `latest`.
fn answer(request: ReviewRequest, latest: u64) -> ReviewReply {
    match request {
        ReviewRequest::Review(ticket) => ReviewReply::Review(ticket, Ok(review(latest))),
        ReviewRequest::Edit(ticket, _) => ReviewReply::Edit(ticket, Ok(review(latest))),
        ReviewRequest::Changes(ticket, range) => {
            let new = json!({"kind": "file", "object": tree(latest)});
            let file = json!({"path": range.to_string(), "new": new, "lines": {"added": 1, "removed": 0}});
            let changes = json!({"span": {"from": tree(0), "to": tree(latest)}, "files": [file]});
            ReviewReply::Changes(ticket, Ok(parse(changes)))
        }
        ReviewRequest::Diff(query) => {
            let line = json!({"kind": "added", "text": version(&query.span.to).to_string()});
            let (old, new) = (json!({"start": 1, "count": 0}), json!({"start": 1, "count": 1}));
            ReviewReply::Diff(
                query,
                Ok(parse(json!({"hunks": [{"old": old, "new": new, "heading": "", "lines": [line]}]}))),
            )
        }
        other => panic!("{other:?} was not expected"),
    }
}

impl Client {
    fn reviewing(stored: BTreeMap<String, String>) -> Self {
        let mut client = Self::start(Opening::Resume, stored);
        client.announce(1);
        client.send(Action::OpenTask(key()));
        client.send(task::Message::ShowTab(Tab::Changes));
        client
    }

    fn announce(&mut self, revision: u64) {
        let task = json!({
            "id": "t", "agent": "claude", "agent_name": "claude", "earlier_names": [], "room_id": "r", "status": "idle",
            "attention": [], "turn_count": 0, "changes": {"revision": revision},
        });
        self.send(Reply::Lobby(BackendId::Local, LobbyEvent::TaskChanged(parse(task))));
    }

    fn take_review_requests(&mut self) -> Vec<ReviewRequest> {
        let of_review = |effect| {
            if let Effect::Request(Request::Review(_, request)) = effect { Some(request) } else { None }
        };
        self.effects.drain(..).filter_map(of_review).collect()
    }

    fn hear_of_review(&mut self, reply: ReviewReply) {
        self.send(Reply::Review(key(), reply));
    }

    fn settle(&mut self, latest: u64) {
        while let requests = self.take_review_requests()
            && !requests.is_empty()
        {
            requests.into_iter().for_each(|request| self.hear_of_review(answer(request, latest)));
        }
    }

    fn review(&self) -> &TaskReview {
        self.model.stores.reviews.get(&key()).expect("the task is on screen")
    }

    /// The file's path, which is its range, and its line.
    fn shown(&self) -> Option<(&str, &str)> {
        let document = self.review().document.as_ref()?;
        let (section, row) = (0..document.row_count())
            .map(|index| document.row(index))
            .find(|(_, row)| matches!(row, Row::Line(_)))?;
        Some((&section.change.path, section.lines_of(row)[1]?.text()))
    }

    fn check_log(&self) -> &CheckLog {
        match self.model.modals.top() {
            Some(Modal::Review(dialog)) if let Form::Check { log: Some(log), .. } = &dialog.form => log,
            other => panic!("{other:?} is on top"),
        }
    }
}

#[test]
fn any_order_of_replies_ends_with_the_latest_files_of_the_chosen_range() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut client = Client::reviewing(BTreeMap::new());
        let (mut latest, mut range) = (1, Range::All);
        let mut on_their_way = Vec::new();
        for step in 0.. {
            on_their_way
                .extend(client.take_review_requests().into_iter().map(|request| answer(request, latest)));
            match random.u8(..6) {
                0 if step < 40 => {
                    latest += 1;
                    client.announce(latest);
                }
                1 if step < 40 => {
                    range = if range == Range::All { Range::SinceReview } else { Range::All };
                    client.send(Command::Review(ReviewMessage::SetRange(range.clone())));
                }
                _ if !on_their_way.is_empty() => {
                    client.hear_of_review(on_their_way.swap_remove(random.usize(..on_their_way.len())))
                }
                _ if step >= 40 => break,
                _ => {}
            }
            let path = client.shown().map(|(path, _)| path.to_owned());
            assert!(path.is_none_or(|path| path == range.to_string()), "seed {seed} showed another range");
        }
        assert_eq!(
            client.shown(),
            Some((range.to_string().as_str(), latest.to_string().as_str())),
            "seed {seed}"
        );
        assert!(!client.review().is_loading(), "seed {seed}");
    }
}

#[test]
fn a_burst_of_changes_costs_two_requests() {
    let mut client = Client::reviewing(BTreeMap::new());
    client.settle(1);

    (2..=50).for_each(|revision| client.announce(revision));
    let [first] = client.take_review_requests().try_into().expect("one at a time");
    client.hear_of_review(answer(first, 2));

    let again = client
        .take_review_requests()
        .into_iter()
        .filter(|request| matches!(request, ReviewRequest::Review(_)));
    assert_eq!(again.count(), 1);
}

#[test]
fn a_failure_is_tried_again_when_the_hub_is_back_and_not_before() {
    let mut client = Client::reviewing(BTreeMap::new());
    client.settle(1);
    client.announce(2);
    let [ReviewRequest::Review(ticket)] = client.take_review_requests()[..] else { panic!("one request") };
    client.hear_of_review(ReviewReply::Review(
        ticket,
        Err(ApiError::new(ErrorKind::Unreachable, "Cannot reach the hub.")),
    ));
    assert!(client.take_review_requests().is_empty() && client.review().failure().is_some());
    assert_eq!(client.shown(), Some(("all", "1")));

    client.send(Reply::Lobby(BackendId::Local, LobbyEvent::Connection(Connection::Live)));
    client.settle(2);

    assert_eq!((client.shown(), client.review().failure()), (Some(("all", "2")), None));
}

#[test]
fn the_matches_of_an_earlier_query_are_ignored() {
    let mut client = Client::reviewing(BTreeMap::new());
    client.settle(1);
    for message in [
        SearchMessage::Open,
        SearchMessage::QueryChanged("a".to_owned()),
        SearchMessage::QueryChanged("ab".to_owned()),
    ] {
        client.send(Command::Review(ReviewMessage::Search(message)));
    }
    let mut has_matches_after = |request| {
        let ReviewRequest::Find(span, text) = request else { panic!("{request:?}") };
        client.hear_of_review(ReviewReply::Find(span, text, Ok(Matches::default())));
        client.review().search.as_ref().is_some_and(|search| search.matches.is_some())
    };
    let span = review(1).standing.expect("a standing").span;
    let outcomes =
        ["a", "ab"].map(|text| has_matches_after(ReviewRequest::Find(span.clone(), text.to_owned())));
    assert_eq!(outcomes, [false, true]);
}

#[test]
fn output_reads_the_same_however_it_is_cut_and_no_piece_counts_twice() {
    let printed: String = (0..900).map(|line| format!("0%\r\x1b[32mcase {line}\x1b[0m ok\n")).collect();
    let expected: Vec<_> = (0..900).map(|line| format!("case {line} ok")).collect();
    for seed in 0..10 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut client = Client::reviewing(BTreeMap::new());
        client.settle(1);
        client.send(Command::Review(ReviewMessage::Open(Sheet::Check)));
        while let Some(ReviewRequest::CheckOutput { number, offset }) = client.take_review_requests().pop() {
            let next = printed.len().min(offset as usize + random.usize(1..3_000));
            let outcome = (next == printed.len()).then_some(CheckOutcome::Passed);
            let output = Ok(CheckOutput {
                text: printed[offset as usize..next].to_owned(),
                next: next as u64,
                outcome,
            });
            for _ in 0..2 {
                client.hear_of_review(ReviewReply::CheckOutput { number, offset, output: output.clone() });
            }
        }
        let lines: Vec<_> = client.check_log().rows.iter().flat_map(|row| row.text().lines()).collect();
        assert_eq!(lines, expected, "seed {seed}");
    }
}

#[test]
fn stored_drafts_open_even_with_an_unknown_range_and_go_with_their_task() {
    let drafts = r#"{"range": "a later kind", "commit_message": "Keep me", "more": 1}"#;
    let mut client = Client::reviewing([("v1.review.t".to_owned(), drafts.to_owned())].into());
    assert_eq!(
        (client.review().range(), client.review().drafts().commit_message.as_deref()),
        (&Range::All, Some("Keep me"))
    );

    let late = client.take_review_requests();
    client.send(Reply::Lobby(BackendId::Local, LobbyEvent::TaskDeleted(key().id)));
    late.into_iter().for_each(|request| client.hear_of_review(answer(request, 1)));

    assert!(!client.stored.contains_key("v1.review.t") && client.model.stores.reviews.get(&key()).is_none());
}
