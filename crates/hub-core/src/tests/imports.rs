use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::room::Record;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::task::{Cursor, Scope, TaskFilter};
use fastrand::Rng;

use super::fixture::{BEGAN, FINISHED, Hub, checkout, prompt};
use super::sessions::{FOLDER, Session};
use crate::rooms::Listed;
use crate::{archive, history, rooms, tasks};

const MINUTE: i64 = 60_000;

fn hub() -> Hub {
    let hub = Hub::new();
    hub.clock.set(Timestamp(10 * MINUTE));
    hub
}

#[test]
fn a_session_becomes_an_ended_task_that_stays_out_of_its_room_and_the_inbox() {
    let hub = hub();
    hub.import(&Session::new("s", 0).turn("One", "ok").turn("Two", "ok"));

    let task = hub.task_of("s");
    assert!(task.is_only_imported());
    assert_eq!(task.status, Status::Offline);
    assert_eq!(task.attention, []);
    assert_eq!(task.repository.as_deref(), Some(FOLDER));
    assert_eq!(hub.outline(&task), ["One: Finished", "Two: Finished"]);
    assert_eq!(hub.prompts(&task), ["One", "Two"]);
    assert_eq!(hub.tasks(), []);
    let room = rooms::find(&hub.db, &hub.operator, &task.room_id).unwrap();
    assert_eq!(hub.records(room), []);
    assert_eq!(hub.summary(room).agents.len(), 0);
    assert_eq!(rooms::state(&hub.db, room).unwrap().agents.len(), 1);
}

#[test]
fn however_a_growing_session_is_imported_and_cut_short_it_ends_as_if_read_once() {
    for seed in 0..6 {
        let mut random = Rng::with_seed(seed);
        let (by_steps, at_once) = (hub(), hub());
        let mut session = Session::new("s", 0);
        for turn in 0..6 {
            // Blank space fills blocks and batches, and costs the index nothing.
            let output = format!("word{turn}{}", " ".repeat([0, 40_000, 600_000][random.usize(..3)]));
            session = session.turn(&format!("Turn {turn}"), &output).request(&turn.to_string(), 100);
            let written = random.usize(session.updates.len() - 7..=session.updates.len());
            let so_far = Session { updates: session.updates[..written].to_vec(), ..session.clone() };
            by_steps.import_until(&so_far, random.usize(..3));
        }
        by_steps.import(&session);
        at_once.import(&session);

        let [stepped, once] = [&by_steps, &at_once].map(|hub| {
            let task = hub.task_of("s");
            let hits: Vec<_> = (0..6).map(|turn| hub.search(&format!("word{turn}")).len()).collect();
            (hub.thread(&task, 7), hub.turns(&task), task.cost_usd, hits)
        });
        assert!(stepped == once, "seed {seed}");
        assert_eq!(once.3, [1; 6], "seed {seed}");
    }
}

#[test]
fn what_the_files_lose_stays_and_what_they_gain_is_added() {
    let hub = hub();
    let mut session = Session::new("s", 0).turn("One", "barley").turn("Two", "rye").turn("Three", "oats");
    hub.import(&session);
    session.updates.drain(..14);
    hub.import(&session);
    assert_eq!(hub.prompts(&hub.task_of("s")), ["One", "Two", "Three"]);

    for words in ["Four", "Five"] {
        session = session.turn(words, "spelt");
        hub.import(&session);
    }
    let task = hub.task_of("s");
    assert_eq!(hub.prompts(&task), ["One", "Two", "Three", "Four", "Five"]);
    assert_eq!(task.turn_count, 5);
    assert_eq!(["barley", "oats", "spelt"].map(|word| hub.search(word).len()), [1, 1, 2]);
}

#[test]
fn hooks_that_come_after_the_import_of_their_turn_take_its_place() {
    let hub = hub();
    let mut session = Session::new("s", 0).turn("Imported", "ok");
    session.at = hub.clock.get().0 + MINUTE;
    let session = session.turn("Spooled", "ok");
    hub.import(&session);
    hub.hook("s", &checkout(FOLDER, FOLDER, "main"), [prompt("Spooled"), BEGAN, FINISHED]);
    hub.import(&session);

    let task = hub.only_task();
    assert_eq!(hub.prompts(&task), ["Imported", "Spooled"]);
    assert_eq!(hub.outline(&task), ["Imported: Finished", "Spooled: Finished"]);
}

#[test]
fn reading_an_unchanged_session_again_changes_nothing() {
    let hub = hub();
    let session = Session::new("s", 0).turn("One", "ok").request("a", 5).total(1.0);
    hub.import(&session);
    let before = hub.all_tasks();
    hub.import(&session);
    assert_eq!(hub.all_tasks(), before);
}

#[test]
fn pages_go_both_ways_across_blocks_and_into_the_live_records() {
    let hub = hub();
    let long = " ".repeat(20_000);
    hub.import(&(0..5).fold(Session::new("s", 0), |session, _| session.turn("Old", &long)));
    hub.hook("s", &checkout(FOLDER, FOLDER, "main"), [prompt("New"), BEGAN, FINISHED]);

    let task = hub.only_task();
    let all: Vec<_> = hub.thread(&task, 1_000).iter().map(Record::seq).collect();
    assert!(all.is_sorted_by(|one, next| one < next));
    for limit in [1, 4, 9] {
        assert_eq!(hub.thread(&task, limit).iter().map(Record::seq).collect::<Vec<_>>(), all);
        let (mut forwards, mut cursor) = (Vec::new(), Some(0));
        while let Some(after) = cursor {
            let (seqs, _, newer) = hub.page(&task, Cursor::After(after), limit);
            forwards.extend(seqs);
            cursor = newer;
        }
        assert_eq!(forwards, all);
    }
}

#[test]
fn a_session_that_is_resumed_live_has_each_prompt_once() {
    let hub = hub();
    let mut session = Session::new("s", 0).turn("Imported", "ok");
    hub.import(&session);
    session = session.turn("Missed", "ok");
    hub.hook("s", &checkout(FOLDER, FOLDER, "main"), [prompt("Live"), BEGAN, FINISHED]);
    session.at = hub.clock.get().0;
    hub.import(&session.turn("Live", "ok"));

    let [task] = hub.all_tasks().try_into().unwrap();
    assert_eq!(hub.prompts(&task), ["Imported", "Missed", "Live"]);
    assert!(!task.is_only_imported());
}

#[test]
fn a_session_that_was_seen_live_from_its_start_gets_only_its_requests() {
    let hub = hub();
    hub.hook("s", &checkout(FOLDER, FOLDER, "main"), [prompt("Live"), BEGAN, FINISHED]);
    hub.import(&Session::new("s", 0).turn("Live", "ok").request("a", 1_000_000));

    let [task] = hub.all_tasks().try_into().unwrap();
    assert_eq!(hub.prompts(&task), ["Live"]);
    assert_eq!((task.imported, task.cost_usd), (None, Some(5.0)));
}

#[test]
fn a_session_that_is_resumed_in_another_repository_moves_there_whole() {
    let hub = hub();
    let session = Session::new("s", 0).turn("Old", "ok").request("a", 1_000_000);
    hub.import(&session);
    crate::tables::tasks::set_user_title(&hub.db, hub.number(&hub.task_of("s")), Some("Mine")).unwrap();
    hub.hook("s", &checkout("/mill", "/mill", "main"), [prompt("New")]);
    hub.import(&session);

    let [task] = hub.all_tasks().try_into().unwrap();
    assert_eq!((task.repository.as_deref(), task.cost_usd), (Some("/mill"), Some(5.0)));
    assert_eq!(task.title.as_deref(), Some("Mine"));
    assert_eq!(hub.prompts(&task), ["Old", "New"]);
}

#[test]
fn a_deleted_task_is_not_imported_again() {
    let hub = hub();
    let session = Session::new("s", 0).turn("One", "ok");
    hub.import(&session);
    hub.write(|tx, now| archive::delete(tx, hub.number(&hub.task_of("s")), now));
    hub.import(&session.turn("Two", "ok"));
    assert_eq!(hub.all_tasks(), []);
}

#[test]
fn tasks_are_listed_by_age_whatever_order_they_were_imported_in() {
    let hub = hub();
    for (id, at) in [("new", 300), ("old", 100), ("middle", 200), ("twin", 200)] {
        hub.import(&Session::new(id, at).turn(id, "ok"));
    }
    let (mut titles, mut before) = (Vec::new(), None);
    for _ in 0..4 {
        let filter = TaskFilter { scope: Scope::Unarchived, before, limit: Some(1), ..TaskFilter::default() };
        let task = tasks::list(&hub.db, &hub.operator, &filter, hub.clock.get()).unwrap().remove(0);
        titles.extend(task.title);
        before = Some(task.id);
    }
    assert_eq!(titles, ["new", "twin", "middle", "old"]);
}

#[test]
fn ended_tasks_cost_a_room_its_lists_and_its_report_nothing() {
    let steps = |ended: usize| {
        let hub = hub();
        let shop = checkout(FOLDER, FOLDER, "main");
        for number in 0..ended {
            hub.import(&Session::new(&format!("imported-{number}"), 0).turn("Old", "ok"));
            let todo = AgentUpdate::Todo { id: "1".to_owned(), subject: None, status: "pending".to_owned() };
            hub.hook(&format!("ended-{number}"), &shop, [prompt("Old"), BEGAN]);
            hub.hook(&format!("ended-{number}"), &shop, [todo, FINISHED, AgentUpdate::Ended]);
        }
        let since = hub.clock.get().shifted(Timestamp::DAY * 2);
        hub.clock.set(since.shifted(1));
        hub.hook("live", &shop, [prompt("New"), BEGAN]);
        let room = rooms::find(&hub.db, &hub.operator, &hub.task_of("live").room_id).unwrap();
        let now = hub.clock.get();
        let list = |filter| {
            drop(tasks::list(&hub.db, &hub.operator, &TaskFilter { limit: Some(20), ..filter }, now).unwrap())
        };
        let digest =
            || crate::reports::digest(&hub.db, room, autopilot_protocol::digest::Since::Time(since), now);
        assert_eq!(rooms::summary(&hub.db, room, Listed::Live, now).unwrap().agents.len(), 1);
        [
            hub.db.count_steps(|| rooms::summary(&hub.db, room, Listed::Live, now).unwrap()),
            hub.db.count_steps(|| history::page(&hub.db, room, None, 100, Listed::Recent, now).unwrap()),
            hub.db.count_steps(|| digest().unwrap()),
            hub.db.count_steps(|| list(TaskFilter::default())),
            hub.db.count_steps(|| list(TaskFilter { scope: Scope::All, ..TaskFilter::default() })),
            hub.db.count_steps(|| list(TaskFilter { has_worktree: true, ..TaskFilter::default() })),
            hub.db.count_steps(|| list(TaskFilter { is_live: true, ..TaskFilter::default() })),
        ]
    };
    let (few, many) = (steps(60), steps(240));
    // A count is rounded to tens of instructions.
    assert!(few.iter().zip(many).all(|(few, many)| many <= few + 1), "{few:?} grew to {many:?}");
}
