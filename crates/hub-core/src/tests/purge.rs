use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::storage::Retention;
use fastrand::Rng;
use serde_json::json;

use super::fixture::{BEGAN, FINISHED, Hub, checkout, prompt};
use super::sessions::{FOLDER, Session};
use crate::sql::Database;
use crate::{archive, purge, retention, rooms};

const DAY: i64 = Timestamp::DAY;

impl Hub {
    /// Gives the number of steps.
    pub(super) fn purge(&self) -> usize {
        (0..1_000).take_while(|_| self.write(|tx, _| purge::step(tx))).count()
    }

    fn index_holds(&self, word: &str) -> bool {
        let db: &dyn Database = &self.db;
        let holds = |index| {
            db.exists(&format!("SELECT 1 FROM {index}_data WHERE instr(block, CAST('{word}' AS BLOB))"), &[])
        };
        holds("said_words").unwrap() || holds("output_words").unwrap()
    }
}

#[test]
fn a_deleted_tasks_words_leave_the_indexes_and_the_others_stay() {
    let hub = Hub::new();
    hub.import(&Session::new("kept", 0).turn("Bake", "barley"));
    hub.import(&Session::new("gone", 0).turn("Xylophone", "zeppelin"));
    hub.hook("gone", &checkout(FOLDER, FOLDER, "main"), [prompt("Quagmire")]);
    assert_eq!(hub.search("quagmire").len(), 1);
    let words = ["ylophone", "eppelin", "uagmire"];
    assert_eq!(words.map(|word| hub.index_holds(word)), [true; 3]);

    let task = hub.number(&hub.task_of("gone"));
    while hub.write(|tx, _| purge::empty_task(tx, task)) {}
    hub.write(|tx, now| archive::delete(tx, task, now));
    hub.purge();

    assert_eq!(words.map(|word| hub.index_holds(word)), [false; 3]);
    assert_eq!([hub.search("bake").len(), hub.search("barley").len()], [1, 1]);
    assert_eq!(purge::is_due(&hub.db), Ok(false));
}

#[test]
fn a_task_that_is_deleted_while_the_indexes_merge_leaves_them_too() {
    let hub = Hub::new();
    let mut random = Rng::with_seed(1);
    for id in ["a", "b", "c"] {
        let words: String = (0..60_000).map(|_| format!("w{:x} ", random.u64(..))).collect();
        hub.import(&Session::new(id, 0).turn("Bake", &words));
    }
    hub.import(&Session::new("first", 0).turn("Bake", "barley"));
    hub.import(&Session::new("second", 0).turn("Bake", "aardvark"));
    let delete = |id| hub.write(|tx, now| archive::delete(tx, hub.number(&hub.task_of(id)), now));

    delete("first");
    while !hub.write(|tx, _| purge::step(tx).and_then(|_| purge::is_merging(tx.db))) {}
    delete("second");
    hub.purge();

    assert!(!hub.index_holds("ardvark"));
}

#[test]
fn a_large_room_is_gone_at_once_and_then_deleted_in_steps() {
    let hub = Hub::new();
    hub.import(&Session::new("s", 0).turn("Bake", "barley").request("a", 5));
    let id = hub.task_of("s").room_id;
    let room = rooms::find(&hub.db, &hub.operator, &id).unwrap();
    let mut random = Rng::with_seed(1);
    for _ in 0..80 {
        let noise: String = (0..90_000).map(|_| random.choice(['.', ' ', '-']).unwrap()).collect();
        hub.post_message(room, &json!({"sender": "you", "content": format!("Bake {noise}")}));
    }

    hub.write(|tx, _| rooms::delete(tx, &hub.operator, id));
    assert_eq!(hub.all_tasks(), []);
    assert_eq!(hub.search("bake"), []);
    assert_eq!(hub.usage().days, []);

    assert!(hub.purge() > 4);
    let db: &dyn Database = &hub.db;
    for table in ["rooms", "records", "tasks", "imported_blocks", "passages", "costs", "board"] {
        assert_eq!(db.one(&format!("SELECT count(*) FROM {table}"), &[]), Ok(0_u64), "{table}");
    }
}

#[test]
fn retention_takes_only_tasks_that_have_been_over_for_that_long() {
    let hub = Hub::new();
    let shop = checkout(FOLDER, FOLDER, "main");
    hub.clock.set(Timestamp(DAY));
    hub.import(&Session::new("old", 0).turn("Old", "ok"));
    hub.import(&Session::new("resumed", 0).turn("Old", "ok"));
    hub.hook("ended", &shop, [prompt("Old"), BEGAN, FINISHED]);
    hub.hook("ended", &shop, [AgentUpdate::Ended]);
    hub.hook("running", &shop, [prompt("Old"), BEGAN]);
    hub.clock.set(Timestamp(40 * DAY));
    hub.import(&Session::new("recent", 20 * DAY).turn("New", "ok"));
    let mut long = Session::new("cut short", 0).turn("Old", "ok");
    long.at = 39 * DAY;
    hub.import_until(&long.turn("New", "ok"), 0);
    hub.hook("resumed", &shop, [prompt("New")]);
    hub.hook("resumed", &shop, [AgentUpdate::Ended]);
    let expired = || retention::expired_tasks(&hub.db, hub.clock.get()).unwrap();
    assert_eq!(expired(), []);

    hub.write(|tx, _| retention::set_retention(tx, Retention { task_days: Some(30) }));
    assert_eq!(expired(), ["old", "ended"].map(|id| hub.task_of(id).id));
    let storage = retention::storage(&hub.db, hub.clock.get()).unwrap();
    assert_eq!(storage.expiring.iter().map(|expiring| expiring.tasks).collect::<Vec<_>>(), [2, 0, 0]);
    assert_eq!((storage.tasks, storage.imported_tasks), (6, 3));
}
