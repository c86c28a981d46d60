//! What the store does as time passes, with the time given.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use autopilot_domain::post::{parse_call, parse_event, parse_message};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::room::Post;
use serde_json::Value;

use super::keys::Caller;
use super::rooms::{self, RoomNumber};
use super::{OpenError, Store, records};
use crate::data_dir::{DataDir, Keys};

const DAY: Duration = Duration::from_secs(24 * 3600);

struct Fixture {
    store: Store,
    caller: Caller,
    room: RoomNumber,
    _folder: tempfile::TempDir,
}

/// A room with a message, an event and a running call, all at time zero.
async fn fixture() -> Fixture {
    let folder = tempfile::tempdir().unwrap();
    let store =
        Store::open(DataDir::open(Some(folder.path().to_owned())).unwrap(), &folder.path().join("hub.db"))
            .unwrap();
    store.adopt_home_keys(Keys { operator: "operator".to_owned(), agent: "agent".to_owned() }).await.unwrap();
    let caller = store.authenticate("operator").await.unwrap();
    let owner = caller.clone();
    let fill = store.write(move |write| {
        let id = write.create_room(&owner, "room", None)?.id;
        let room = rooms::find(write.db, &owner, &id)?;
        for post in [
            Post::Message(parse_message(br#"{"sender": "a", "content": "hello"}"#)?),
            Post::Event(parse_event(br#"{"agent": "a", "event_type": "metric"}"#)?),
            Post::Call(Box::new(parse_call(br#"{"agent": "a", "id": "c", "state": "running"}"#)?)),
        ] {
            write.post(room, post, None, Timestamp(0))?;
        }
        Ok(room)
    });
    Fixture { room: fill.await.unwrap(), store, caller, _folder: folder }
}

impl Fixture {
    /// Each record's type, or its state if it is a call's.
    async fn tidied_at(&self, age: Duration) -> Vec<String> {
        self.store.tidy(Some(7 * DAY), Timestamp(0) + age).await.unwrap();
        let room = self.room;
        let stored = self.store.read(move |db| records::after(db, room, 0, 100)).await.unwrap();
        let frames = stored.iter().map(|record| serde_json::from_str::<Value>(record.frame.get()).unwrap());
        frames
            .map(|frame| frame["call"]["state"].as_str().or(frame["type"].as_str()).unwrap().to_owned())
            .collect()
    }
}

#[tokio::test]
async fn abandoned_calls_are_cancelled_and_only_events_expire() {
    let fixture = fixture().await;
    assert_eq!(fixture.tidied_at(Duration::from_secs(29 * 60)).await, ["message", "agent_event", "running"]);
    assert_eq!(fixture.tidied_at(7 * DAY).await, ["message", "agent_event", "running", "cancelled"]);
    assert_eq!(fixture.tidied_at(8 * DAY).await, ["message", "running", "cancelled"]);
}

#[tokio::test]
async fn a_link_cannot_be_claimed_once_its_time_is_up() {
    let Fixture { store, caller, _folder, .. } = fixture().await;
    let link = store.create_link(caller, Role::Viewer, None, DAY).await.unwrap();
    assert!(store.claim(&link.token, link.claim_by).await.is_err());
    assert!(store.claim(&link.token, link.claim_by.shifted(-1)).await.is_ok());
}

#[tokio::test]
async fn a_job_that_fails_leaves_nothing_behind() {
    let Fixture { store, caller, _folder, .. } = fixture().await;
    let owner = caller.clone();
    let failing = store.write(move |write| {
        write.create_room(&owner, "doomed", None).and(Err::<(), _>(crate::error::Error::Stopped))
    });
    assert!(failing.await.is_err());
    assert_eq!(store.read(move |db| rooms::visible(db, &caller)).await.unwrap().len(), 1);
}

#[test]
fn a_database_that_is_newer_or_damaged_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (newer, damaged) = (folder.path().join("newer.db"), folder.path().join("damaged.db"));
    rusqlite::Connection::open(&newer).unwrap().pragma_update(None, "user_version", 99).unwrap();
    std::fs::write(&damaged, "not a database, but somebody's file").unwrap();
    let contents = || [&newer, &damaged].map(|path| std::fs::read(path).unwrap());
    let before = contents();
    assert!(matches!(
        Store::open(DataDir::open(Some(folder.path().to_owned())).unwrap(), &newer),
        Err(OpenError::TooNew(99))
    ));
    assert!(matches!(
        Store::open(DataDir::open(Some(folder.path().to_owned())).unwrap(), &damaged),
        Err(OpenError::Headless)
    ));
    assert_eq!(contents(), before);
}

#[tokio::test]
async fn the_latest_page_costs_the_same_however_long_the_history_is() {
    let fixture = fixture().await;
    let mut steps = Vec::new();
    for count in [300, 3_000] {
        let room = fixture.room;
        let fill = fixture.store.write(move |write| {
            let event = parse_event(br#"{"agent": "a", "event_type": "metric"}"#)?;
            (0..count)
                .try_for_each(|_| write.post(room, Post::Event(event.clone()), None, Timestamp(0)).map(drop))
        });
        fill.await.unwrap();
        let mut db = rusqlite::Connection::open(fixture._folder.path().join("hub.db")).unwrap();
        let counter = std::sync::Arc::new(AtomicUsize::new(0));
        let counted = std::sync::Arc::clone(&counter);
        db.progress_handler(10, Some(move || counted.fetch_add(1, Relaxed) == usize::MAX)).unwrap();
        records::page(&db, room, None, 200).unwrap();
        steps.push(counter.load(Relaxed));
    }
    assert!(steps[1] < steps[0] * 2, "{steps:?}");
}
