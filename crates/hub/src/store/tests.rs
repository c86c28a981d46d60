use autopilot_hub_core::{Caller, Change, Error, Owner, Result, Transaction, keys, rooms};
use autopilot_protocol::Timestamp;
use tempfile::TempDir;

use super::{OpenError, Store};
use crate::data_dir::DataDir;
use crate::host::NativeHost;

fn open(folder: &TempDir, name: &str) -> Result<Store, OpenError> {
    let data_dir = DataDir::open(Some(folder.path().to_owned())).unwrap();
    Store::open(&folder.path().join(name), NativeHost::new(data_dir))
}

async fn sign_in(store: &Store) -> Caller {
    store.write(|tx| keys::set_host_keys(tx, "operator", "agent", Timestamp(0))).await.unwrap();
    store.authenticate("operator").await.unwrap()
}

fn create_room(tx: &mut Transaction, name: &str) -> Result<()> {
    rooms::create(tx, Owner::HOST, name, None, Timestamp(0)).map(drop)
}

async fn room_names(store: &Store, caller: Caller) -> Vec<String> {
    let names = store.read(move |db| {
        rooms::visible(db, &caller)?
            .into_iter()
            .map(|room| Ok(rooms::summary(db, room, rooms::Listed::All, Timestamp(0))?.name))
            .collect()
    });
    names.await.unwrap()
}

#[tokio::test]
async fn a_job_that_fails_or_panics_leaves_nothing_behind_and_spares_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder, "hub.db").unwrap();
    let caller = sign_in(&store).await;
    let mut changes = store.subscribe();

    let (failed, panicked, stored) = tokio::join!(
        store.write(|tx| create_room(tx, "failed").and(Err::<(), _>(Error::TooLarge))),
        store.write(|tx| create_room(tx, "panicked").map(|()| panic!("a bug"))),
        store.write(|tx| create_room(tx, "stored")),
    );

    assert_eq!(failed, Err(Error::TooLarge));
    assert_eq!(panicked, Err::<(), _>(Error::Bug));
    assert_eq!(stored, Ok(()));
    assert_eq!(room_names(&store, caller).await, ["stored"]);
    assert!(matches!(changes.try_recv(), Ok(Change::RoomCreated(_))));
    assert!(changes.is_empty());
}

#[tokio::test]
async fn items_are_written_in_order_across_commits() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder, "hub.db").unwrap();
    let caller = sign_in(&store).await;
    let mut names: Vec<_> = (0..1_200).map(|number| number.to_string()).collect();

    store.write_each(names.clone(), |tx, name| create_room(tx, &name)).await.unwrap();

    names.reverse();
    assert_eq!(room_names(&store, caller).await, names);
}

#[test]
fn a_database_that_is_newer_or_damaged_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let newer = folder.path().join("newer.db");
    let damaged = folder.path().join("damaged.db");
    rusqlite::Connection::open(&newer).unwrap().pragma_update(None, "user_version", 99).unwrap();
    std::fs::write(&damaged, "not a database, but somebody's file").unwrap();
    let contents = || [&newer, &damaged].map(|path| std::fs::read(path).unwrap());
    let before = contents();

    assert!(matches!(open(&folder, "newer.db"), Err(OpenError::TooNew(99))));
    assert!(matches!(open(&folder, "damaged.db"), Err(OpenError::MissingHeader)));
    assert_eq!(contents(), before);
}

#[test]
fn a_statement_beside_a_partial_index_is_compiled_once() {
    let folder = tempfile::tempdir().unwrap();
    drop(open(&folder, "hub.db").unwrap());
    let connection = super::file::connect(&folder.path().join("hub.db")).unwrap();
    let mut statement = connection.prepare("SELECT seq FROM records WHERE room = ?1 AND kind = ?2").unwrap();

    for kind in ["message", "event", "call"] {
        assert!(!statement.exists((1, kind)).unwrap());
    }

    assert_eq!(statement.get_status(rusqlite::StatementStatus::RePrepare), 0);
}
