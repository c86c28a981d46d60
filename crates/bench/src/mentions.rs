//! A key of a mention, from the edit to the frame that shows its files, in a checkout of 100,000.

use std::sync::Arc;

use autopilot_app::samples::room_id;
use autopilot_model::composer::{ComposerId, FileMenu};
use autopilot_model::stores::rooms::ConversationMessage;
use autopilot_model::{Action, ConversationId, Message};
use autopilot_protocol::client::Reply;
use autopilot_protocol::files::{FileIndex, FileSource};
use web_time::Instant;

use crate::Result;
use crate::frames::ours;
use crate::measured::{Measured, Times};

const FILES: usize = 100_000;
const FRAME_MS: f64 = 1000.0 / 60.0;
const AGENT: &str = "claude";
const ROUNDS: usize = 10;
const WORDS: [&str; 16] = [
    "account",
    "billing",
    "cart",
    "checkout",
    "components",
    "core",
    "gateway",
    "internal",
    "orders",
    "payments",
    "reports",
    "search",
    "server",
    "shared",
    "tests",
    "widgets",
];
/// A name, a folder that every path has, scattered letters, and letters that no path has. The last two are
/// searched for in every way.
const QUERIES: [&str; 4] = ["checkout_cart", "packages/", "pkgsrcrptwdg", "zebra"];

fn paths() -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(1);
    let path = |number| {
        let [package, folder, inner, first, second] = [(); 5].map(|()| WORDS[random.usize(..WORDS.len())]);
        format!("packages/{package}/src/{folder}/{inner}/{first}_{second}{number}.ts")
    };
    (0..FILES).map(path).collect()
}

pub(crate) fn measure() -> Result<Measured> {
    let mut ours = ours()?.in_empty_room();
    let id = ConversationId::with_agent(room_id(), AGENT);
    let edit = |draft: String| Message::Conversation(id.clone(), ConversationMessage::DraftChanged(draft));
    ours.send(Action::ChooseConversation(id.clone()).into());
    ours.send(edit("@".to_owned()));

    let paths = paths();
    let started = Instant::now();
    let index = Arc::new(FileIndex::new(String::new(), paths, false));
    let indexing = started.elapsed();
    ours.send(Reply::Files(FileSource::Agent(room_id(), AGENT.to_owned()), Ok(Some(index))).into());
    let menu = ours.ui.app().model.stores.composers.file_menu(&ComposerId::Conversation(id.clone()), "@");
    if !matches!(menu, Some(FileMenu::Offers { .. })) {
        return Err("no files are offered".into());
    }

    let drafts =
        QUERIES.iter().flat_map(|query| (0..=query.len()).map(|typed| format!("@{}", &query[..typed])));
    let steps: Vec<_> = drafts.map(edit).collect();
    let times = Times::of((0..ROUNDS).flat_map(|_| &steps).map(|step| ours.show(step.clone())).collect());
    Ok(Measured::at_most(
        "a key after @ in 100,000 files: 99th percentile, ms",
        times.p99,
        (FRAME_MS * 10.0).floor() / 10.0,
        format!("{times}; indexing them once took {indexing:.0?}"),
    ))
}
