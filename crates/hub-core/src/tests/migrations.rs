use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::Origin;
use autopilot_protocol::task::Task;
use rusqlite::Connection;
use tempfile::TempDir;

use super::fixture::{BEGAN, FINISHED, Hub, INTERRUPTED, TestHost, checkout, prompt};
use super::strict::StrictDatabase;
use crate::sql::{Database, Row};
use crate::tunnels::Launch;
use crate::{AgentRef, migrations, retention, rooms, tables, tasks, tunnels};

const RELEASED: &str = "release-0.1.0/data/hub.db";

/// A copy of a database that a release wrote.
fn stored(name: &str) -> (StrictDatabase, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("hub.db");
    std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("../autopilot/tests/data").join(name), &copy)
        .unwrap();
    (StrictDatabase::new(Connection::open(copy).unwrap()), folder)
}

/// Takes away all that the versions after 4 added, and migrates again.
fn migrate_again(hub: &Hub) {
    migrate_again_after(hub, "");
}

/// The same, with `sql` run on the old schema.
fn migrate_again_after(hub: &Hub, sql: &str) {
    let undo = "INSERT INTO orders (tunnel, message_seq, body)
                    SELECT id, seq, json_object('prompt', json(prompt)) FROM queue JOIN tunnels USING (room, agent)
                    WHERE state <> '\"sent\"';
                DROP TABLE reviews; DROP TABLE discarded_snapshots; DROP TABLE checkpoints; DROP TABLE undos;
                DROP TABLE line_comments; DROP TABLE viewed_files; DROP TABLE conflicts; DROP TABLE agent_notes;
                DROP TABLE original_prompts; DROP TABLE queue; DROP TABLE menus;
                DROP TABLE worktrees; DROP TABLE accepted_set_ups; DROP TABLE agent_numbers; DROP TABLE images;
                ALTER TABLE tunnels DROP COLUMN is_paced;
                DROP TRIGGER task_record_is_deleted; DROP TABLE inbox_marks; DROP TABLE task_records;
                DROP TABLE original_requests; DROP TABLE original_orders; DROP TABLE erasures;
                DROP TABLE turns; DROP TABLE task_agents; DROP TABLE tasks; DROP TABLE checkouts";
    let spending =
        include_str!("../migrations/v4.sql").split(';').find(|sql| sql.contains("TABLE spending")).unwrap();
    let undo_8 =
        "DROP TRIGGER indexed_record_is_deleted; DROP TRIGGER conversation_is_deleted; DROP TABLE passages;
                  DROP TABLE said_words; DROP TABLE output_words; DROP TABLE costs; DROP TABLE preferences;
                  DROP TABLE conversations; DROP TABLE imported_threads; DROP TABLE imported_blocks;
                  DROP TABLE imported_images; DROP INDEX records_by_time; DROP INDEX todos_by_agent;
                  DROP INDEX terminals_by_agent; ALTER TABLE rooms DROP COLUMN indexed_seq;
                  ALTER TABLE records DROP COLUMN packed; ALTER TABLE records DROP COLUMN is_late";
    let undo_9 = "ALTER TABLE keys DROP COLUMN device; ALTER TABLE keys DROP COLUMN used_at";
    let undo_10 = "DROP TABLE push_shown; DROP TABLE push_devices";
    let undo_11 = "ALTER TABLE rooms DROP COLUMN publisher";
    let undo_13 = "DROP TABLE held_asks; DROP TABLE runner_orders; DROP TABLE runner_rooms; DROP TABLE runners; DROP TABLE runner_codes";
    for sql in [undo_13, undo_11, undo_10, undo_9, undo_8, spending, undo, sql] {
        hub.db.execute_script(sql).unwrap();
    }
    hub.db.set_schema_version(4).unwrap();
    migrations::migrate(&hub.db, &hub.host).unwrap();
}

#[track_caller]
fn task_of(hub: &Hub, name: &str, origin: Option<Origin>) -> Task {
    hub.tasks().into_iter().find(|task| task.agent_name == name && task.origin == origin).unwrap()
}

fn frames(db: &dyn Database) -> Vec<String> {
    db.all("SELECT frame FROM records ORDER BY room, seq", &[]).unwrap()
}

/// Every row of every table, and the schema.
fn contents(db: &dyn Database) -> Vec<String> {
    let mut rows: Vec<String> = db.all("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL", &[]).unwrap();
    for table in db.all::<String>("SELECT name FROM sqlite_schema WHERE type = 'table'", &[]).unwrap() {
        // A column that cannot be read ends its row.
        let mut visit = |row: &dyn Row| {
            let columns: Vec<_> = (0..).map_while(|index| row.column(index).ok()).collect();
            rows.push(format!("{table}: {columns:?}"));
            Ok(ControlFlow::Continue(()))
        };
        db.query(&format!("SELECT * FROM {table}"), &[], &mut visit).unwrap();
    }
    rows
}

#[test]
fn every_agent_of_every_version_gets_a_task_and_the_log_is_left_as_it_is() {
    for (name, version) in [("hub-v1.db", 1), ("hub-v1.db", 2), ("hub-v3.db", 3), (RELEASED, 4)] {
        let (db, _folder) = stored(name);
        // No file of version 2 was kept, so its own step makes one.
        if version == 2 {
            db.execute_script(include_str!("../migrations/v2.sql")).unwrap();
            db.set_schema_version(2).unwrap();
        }
        assert_eq!(db.schema_version(), Ok(version));
        let before = frames(&db);

        migrations::migrate(&db, &TestHost::default()).unwrap();

        let db: &dyn Database = &db;
        let names = |sql| db.all::<(i64, String)>(sql, &[]).unwrap();
        let agents = names("SELECT room, name FROM board WHERE kind = 'agent' ORDER BY 1, 2");
        assert_ne!(agents, [], "version {version}");
        assert_eq!(names("SELECT room, agent FROM tasks ORDER BY 1, 2"), agents, "version {version}");
        assert_eq!(frames(db), before, "version {version}");
        assert_eq!(db.schema_version(), Ok(migrations::LATEST_VERSION));
    }
}

#[test]
fn the_released_sessions_get_the_turns_that_their_log_shows() {
    let (db, _folder) = stored(RELEASED);
    let hub = Hub::open(db);

    let ended = task_of(&hub, "claude", Some(Origin::Terminal));
    let spans: Vec<_> = hub.turns(&ended).iter().map(|turn| (turn.first_seq, turn.last_seq)).collect();
    assert_eq!(spans, [(5, Some(86)), (87, Some(101))]);
    assert_eq!(ended.title.as_deref(), Some("Fix cart discount"));
    assert_eq!(ended.created_at, None);

    let in_worktree = task_of(&hub, "claude-2", Some(Origin::Terminal));
    assert_eq!(hub.outline(&in_worktree), ["Add the tax.: Finished"]);
    assert_eq!(in_worktree.agent, "claude");
    assert_eq!(in_worktree.branch.as_deref(), Some("fix-tax"));
    assert_eq!(in_worktree.folder.as_deref(), Some("/tmp/demo/shop-tax"));
    assert_eq!(in_worktree.repository, None);

    let launched = task_of(&hub, "scripted", Some(Origin::Local));
    assert_eq!(hub.outline(&launched), ["Raise the price.: Finished", "Run the tests.: Finished"]);
    assert_eq!(launched.branch, None);
    assert!(launched.created_at.is_some());

    let remote = task_of(&hub, "claude", Some(Origin::Tunnel));
    assert_eq!(hub.outline(&remote), ["Publish the package.: Open"]);
    assert_eq!(remote.attention[0].approval.as_deref(), Some("waiting-request"));

    assert_eq!(hub.outline(&task_of(&hub, "coder", None)), ["?: Open"]);
    assert_eq!(task_of(&hub, "reviewer", None).turn_count, 0);
}

#[test]
fn an_old_task_gets_a_checkout_only_if_its_folder_still_holds_its_repository() {
    let (db, _folder) = stored(RELEASED);
    let hub = Hub::open(db);
    assert_eq!(tasks::pending_folders(&hub.db).unwrap(), ["/tmp/demo/shop", "/tmp/demo/shop-tax"]);

    let same = checkout("/tmp/demo/shop", "/tmp/demo/shop", "today");
    let replaced = checkout("/tmp/demo/other", "/tmp/demo/shop-tax", "today");
    hub.write(|tx, _| tasks::resolve_pending(tx, "/tmp/demo/shop", Some(&same)));
    hub.write(|tx, _| tasks::resolve_pending(tx, "/tmp/demo/shop-tax", Some(&replaced)));

    let as_it_was = checkout("/tmp/demo/shop", "/tmp/demo/shop", "main");
    assert_eq!(task_of(&hub, "claude", Some(Origin::Terminal)).checkout, Some(as_it_was));
    assert_eq!(task_of(&hub, "scripted", Some(Origin::Local)).checkout.unwrap().branch, None);
    assert_eq!(task_of(&hub, "claude-2", Some(Origin::Terminal)).checkout, None);
    assert_eq!(tasks::pending_folders(&hub.db).unwrap(), [""; 0]);
}

#[test]
fn a_prompt_whose_turn_has_expired_is_not_given_to_a_later_one() {
    let hub = Hub::new();
    let main = checkout("/shop", "/shop", "main");
    hub.hook("one", &main, [prompt("Long ago"), BEGAN, AgentUpdate::Notice("Done".to_owned()), FINISHED]);
    hub.write(|tx, now| retention::expire_events(tx, Duration::ZERO, now));
    hub.hook("one", &main, [BEGAN, FINISHED]);

    migrate_again(&hub);

    assert_eq!(hub.outline(&hub.only_task()), ["?: Finished"]);
    assert_eq!(hub.only_task().title.as_deref(), Some("Long ago"));
}

#[test]
fn an_upgrade_that_is_cut_short_anywhere_changes_nothing_and_runs_again() {
    for name in ["hub-v1.db", "hub-v3.db", RELEASED] {
        let (whole, _folder) = stored(name);
        whole.queries_left.set(Some(usize::MAX));
        migrations::migrate(&whole, &TestHost::default()).unwrap();
        let query_count = usize::MAX - whole.queries_left.take().unwrap();

        let (db, _folder) = stored(name);
        let before = contents(&db);
        for left in (0..query_count).rev().step_by(query_count.div_ceil(12)) {
            db.queries_left.set(Some(left));
            assert!(migrations::migrate(&db, &TestHost::default()).is_err(), "{name}, after {left}");
            db.queries_left.set(None);
            assert_eq!(contents(&db), before, "{name}, after {left}");
        }

        for _ in 0..2 {
            migrations::migrate(&db, &TestHost::default()).unwrap();
            assert_eq!(contents(&db), contents(&whole), "{name}");
        }
    }
}

#[test]
fn a_released_terminal_that_is_resumed_keeps_its_task_and_a_new_one_gets_its_own() {
    let (db, _folder) = stored(RELEASED);
    let hub = Hub::open(db);
    let old = task_of(&hub, "claude", Some(Origin::Terminal));
    let count_before = hub.tasks().len();
    let session: String =
        (&hub.db as &dyn Database).one("SELECT session FROM terminals WHERE agent = 'claude'", &[]).unwrap();
    let main = checkout("/tmp/demo/shop", "/tmp/demo/shop", "main");

    hub.hook(&session, &main, [prompt("Go on"), BEGAN]);
    hub.hook("another", &main, [prompt("Start afresh"), BEGAN, FINISHED]);
    hub.hook(&session, &main, [FINISHED]);

    let resumed = task_of(&hub, "claude", Some(Origin::Terminal));
    assert_eq!(resumed.id, old.id);
    assert_eq!(hub.outline(&resumed)[2..], ["Go on: Finished"]);
    assert_eq!(resumed.checkout, Some(main));
    let new = task_of(&hub, "bot", Some(Origin::Terminal));
    assert_eq!(new.room_id, old.room_id);
    assert_eq!(hub.outline(&new), ["Start afresh: Finished"]);
    assert_eq!(hub.tasks().len(), count_before + 1);
}

#[test]
fn a_released_tunnel_that_comes_back_goes_on_with_its_task() {
    let (db, _folder) = stored(RELEASED);
    let hub = Hub::open(db);
    let old = task_of(&hub, "claude", Some(Origin::Tunnel));
    let agent = AgentRef::new(rooms::find(&hub.db, &hub.operator, &old.room_id).unwrap(), "claude");
    let tunnel = tables::tunnels::of_agent(&hub.db, &agent).unwrap().unwrap();

    hub.write(tunnels::recover);
    hub.attach(&tunnel);
    hub.send(&tunnel, [prompt("Try again"), BEGAN, FINISHED]);

    let resumed = task_of(&hub, "claude", Some(Origin::Tunnel));
    assert_eq!(resumed.id, old.id);
    assert_eq!(hub.outline(&resumed), ["Publish the package.: Interrupted", "Try again: Finished"]);
}

fn random_update(random: &mut fastrand::Rng) -> AgentUpdate {
    match random.u8(..8) {
        0 | 1 => BEGAN,
        2 => FINISHED,
        3 => INTERRUPTED,
        4 => prompt(&format!("Typed {}", random.u8(..))),
        5 => AgentUpdate::Notice("A notice".to_owned()),
        6 => AgentUpdate::Text { id: "m".to_owned(), kind: MessageKind::Reply, text: "Text".to_owned() },
        _ => AgentUpdate::TextEnd,
    }
}

#[test]
fn the_migration_finds_the_turns_and_records_that_were_kept_up_live() {
    let mut turn_count = 0;
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let hub = Hub::new();
        let main = checkout("/shop", "/shop", "main");
        let tunnel = hub.connect("/shop", Launch::User, None);
        for step in 0..80 {
            match random.u8(..7) {
                0 => {
                    hub.queue_prompt(&tunnel, &format!("Queued {step}"));
                }
                1 => hub.send(&tunnel, hub.take_command(&tunnel)),
                2 | 3 => hub.send(&tunnel, [random_update(&mut random)]),
                4 | 5 => hub.hook("one", &main, [random_update(&mut random)]),
                _ => {
                    hub.post_status(tunnel.agent.room, "script", ["working", "idle"][random.usize(..2)]);
                }
            }
        }
        let state = || {
            let mut tasks = hub.tasks();
            tasks.sort_by(|one, other| one.agent_name.cmp(&other.agent_name));
            tasks.iter().map(|task| (task.title.clone(), hub.turns(task), hub.seqs(task))).collect::<Vec<_>>()
        };
        let live = state();
        for (_, turns, _) in &live {
            turn_count += turns.len();
            for pair in turns.windows(2) {
                assert!(pair[0].first_seq <= pair[0].last_seq.unwrap(), "seed {seed}");
                assert!(pair[0].last_seq.unwrap() < pair[1].first_seq, "seed {seed}");
            }
        }

        migrate_again(&hub);

        assert_eq!(state(), live, "seed {seed}");
    }
    assert!(turn_count > 100);
}

#[test]
fn dollars_that_a_release_stored_stand_when_an_import_lists_their_requests() {
    let hub = Hub::new();
    hub.clock.set(Timestamp(1_000));
    let conversation = AgentUpdate::Conversation("s".to_owned());
    hub.hook("s", &checkout("/shop", "/shop", "main"), [conversation, prompt("Bake"), BEGAN, FINISHED]);
    migrate_again_after(
        &hub,
        "INSERT INTO spending (room, agent, seq, at, tokens_in, tokens_out, cost)
         SELECT room, agent, column1, column2, 0, 1000000, column3 FROM terminals, (VALUES (1, 500, 4.0), (2, 900, 8.0))",
    );
    assert_eq!(hub.usage().total.cost_usd, 12.0);

    let mut session = super::sessions::Session::new("s", 0).turn("Bake", "ok").request("a", 1_000_000);
    session.at = 600;
    hub.import(&session.request("b", 1_000_000));
    let total = hub.usage().total;
    assert_eq!((total.cost_usd, total.list_price_usd, total.tokens.output), (12.0, 0.0, 2_000_000));
}
