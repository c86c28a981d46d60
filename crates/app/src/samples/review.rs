//! A task under review, in each of the states that have a picture.

use autopilot_model::changes::Stride;
use autopilot_model::command::Command;
use autopilot_model::screens::task::{self, Tab};
use autopilot_model::storage::Appearance;
use autopilot_model::stores::reviews::{ReviewMessage, RowAction, Sheet};
use autopilot_model::{Action, Launch, Message};
use autopilot_protocol::Timestamp;
use autopilot_protocol::review::{
    CheckOffer, CheckOrder, CheckOutcome, Conflict, EntryKind, NewComment, ReviewEdit, Side,
};
use autopilot_protocol::room_state::Status;
use serde_json::json;
use wgpui::{Environment, Size, Ui};

use super::basics::{DRAWN, START};
use super::checkout::{SampleCheckout, SampleFile};
use super::workspace::SampleHub;
use crate::application::Autopilot;

const CART: &str = r#"@@ 38 38 export function total(cart) {
   let sum = 0;
   for (const item of cart.items) {
-    sum += Math.round(item.price * item.count);
+    sum += item.price * item.count;
   }
-  return sum;
+  // Rounding each item loses a cent in every third cart.
+  return round(sum, "EUR");
 }
"#;
const ROUND: &str = "@@ 0 1\n+export const round = (amount) => Math.round(amount * 100) / 100;\n";
const OUTPUT: &str = "> node --test\n\n\x1b[32m✓\x1b[0m adds the items\n\x1b[31m✗ rounds once\x1b[0m\n  \
    expected 81.5, got 81.49\n\n\x1b[2m1 passed, 1 failed\x1b[0m\n";

/// The task of [`SampleHub::busy`] that is under review.
pub const REVIEWED_TASK: usize = 3;

/// A hub whose last task has ended one turn, and that task's checkout.
pub fn reviewed_task() -> (SampleHub, SampleCheckout) {
    let mut hub = SampleHub::busy();
    hub.set_status(REVIEWED_TASK, Status::Idle);
    let mut checkout = SampleCheckout::new(vec![
        SampleFile::new(
            "package-lock.json",
            "@@ 3 3\n-  \"version\": \"1.0.0\",\n+  \"version\": \"1.0.1\",\n",
        )
        .with(|change| change.is_generated = true),
        SampleFile::new("src/cart.js", CART),
        SampleFile::new("src/money/round.js", ROUND).with(|change| change.old = None),
        SampleFile::new("tools/release.sh", "").with(|change| {
            change.new = change.old.clone();
            change.new.iter_mut().for_each(|entry| entry.kind = EntryKind::Executable);
        }),
    ]);
    let last_seq = hub.records.len() as u64;
    checkout.add_turn("Fix rounding in the cart", last_seq - 3, last_seq);
    hub.track(REVIEWED_TASK, &checkout.review);
    (hub, checkout)
}

/// Each picture's name, and what leads to it from the open pane.
pub fn review_screens() -> [(&'static str, Vec<ReviewMessage>); 5] {
    let to_line = [Stride::Hunk, Stride::Hunk, Stride::Line].map(ReviewMessage::Next);
    let writing =
        [&[ReviewMessage::ToggleLayout][..], &to_line, &[ReviewMessage::Act(None, RowAction::Comment(None))]];
    [
        ("changes", Vec::new()),
        ("comment", writing.concat()),
        ("check", vec![ReviewMessage::Open(Sheet::Check)]),
        ("commit", vec![ReviewMessage::Open(Sheet::Commit)]),
        ("pull-request", vec![ReviewMessage::Open(Sheet::PullRequest)]),
    ]
}

/// The pane of [`reviewed_task`] with evidence of every kind, drawn after `messages`.
pub fn review(appearance: Appearance, viewport: Size, messages: Vec<ReviewMessage>) -> Ui<Autopilot> {
    let (mut hub, mut checkout) = reviewed_task();
    add_evidence(&hub, &mut checkout);
    hub.track(REVIEWED_TASK, &checkout.review);
    let launch = Launch { appearance: Some(appearance), ..Launch::default() };
    let mut ui = Autopilot::start(launch, Environment::new(viewport), START);
    let open = vec![Action::OpenTask(hub.key(REVIEWED_TASK)).into()];
    let opening =
        [hub.lobby(), open, hub.room(usize::MAX), vec![task::Message::ShowTab(Tab::Changes).into()]];
    let commands = messages.into_iter().map(|message| Message::from(Command::Review(message)));
    for message in opening.concat().into_iter().chain(commands) {
        ui.send(message, START);
        for _ in 0..2 {
            ui.frame(START);
            checkout.serve(&mut ui, START);
        }
    }
    ui.frame(DRAWN);
    ui
}

fn add_evidence(hub: &SampleHub, checkout: &mut SampleCheckout) {
    let span = checkout.standing().span.clone();
    let text = "Take the currency from the cart.".to_owned();
    checkout.edit(ReviewEdit::AddComment(NewComment {
        span,
        path: "src/cart.js".to_owned(),
        side: Side::New,
        line: 43,
        text,
    }));
    let file_text = "check = \"npm test\"\n".to_owned();
    checkout.offer = Some(CheckOffer { command: "npm test".to_owned(), file_text, is_accepted: true });
    checkout.edit(ReviewEdit::StartCheck(CheckOrder::default()));
    checkout.output = OUTPUT.to_owned();

    let review = &mut checkout.review;
    review.check.iter_mut().for_each(|run| run.outcome = Some(CheckOutcome::Failed { exit_code: Some(1) }));
    let other = &hub.tasks[2];
    let files = vec!["src/cart.js".to_owned()];
    review.conflicts.push(Conflict { task: Some(other.id.clone()), name: other.name().to_owned(), files });
    let pull_request = json!({
        "repository": "acme/shop", "number": 41, "url": "https://github.com/acme/shop/pull/41",
        "title": "Fix rounding in the cart", "state": "open", "fetched_at": Timestamp(START.0),
        "checks": [
            {"name": "test", "state": "failed", "summary": "1 of 2 tests failed"}, {"name": "lint", "state": "passed"},
        ],
        "comments": [{
            "id": 7, "author": "mara", "verdict": "requested changes", "path": "src/cart.js", "line": 43,
            "text": "Yen has no cents.\nPlease round by the currency's own unit.", "is_sent": false,
        }],
    });
    review.pull_request = serde_json::from_value(pull_request).expect("the samples are well formed");
}
