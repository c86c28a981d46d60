use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::{Fact, Origin, Steering};
use autopilot_protocol::task::{Cursor, Turn, TurnOutcome};
use serde_json::json;

use super::fixture::{BEGAN, FINISHED, Hub, INTERRUPTED, checkout, prompt};
use crate::keys::KeyScope;
use crate::sql::Database;
use crate::tunnels::Launch;
use crate::{Caller, Error, SecretHash, keys, rooms, steering, tasks, terminals, tunnels};
use autopilot_protocol::task::TaskFilter;

fn local(folder: &str) -> Launch {
    Launch::Hub { program: "bot".to_owned(), folder: folder.to_owned() }
}

#[test]
fn a_turn_begins_with_the_prompt_that_was_taken_and_not_with_one_that_is_queued() {
    let hub = Hub::new();
    let tunnel = hub.connect("/shop", local("/shop"), Some(checkout("/shop", "/shop", "main")));
    let first = hub.queue_prompt(&tunnel, "Round  once,\nat the end");
    hub.send(&tunnel, hub.take_command(&tunnel));
    let second = hub.queue_prompt(&tunnel, "Then test");
    let started_at = hub.clock.get();
    hub.send(&tunnel, [BEGAN]);
    hub.send(&tunnel, [FINISHED]);
    hub.send(&tunnel, [hub.take_command(&tunnel).unwrap(), BEGAN]);

    let task = hub.only_task();
    let expected = Turn {
        number: 1,
        prompt: Some("Round  once,\nat the end".to_owned()),
        prompt_seq: Some(first),
        started_at,
        ended_at: Some(started_at.shifted(1)),
        outcome: Some(TurnOutcome::Finished),
        // Each change to the queue is followed by a record of the session.
        first_seq: first + 2,
        last_seq: Some(second + 3),
    };
    assert_eq!(hub.turns(&task)[0], expected);
    assert_eq!(hub.outline(&task)[1..], ["Then test: Open"]);
    assert_eq!(task.turn_count, 2);
    assert_eq!(task.title.as_deref(), Some("Round once, at the end"));

    hub.send(&tunnel, [AgentUpdate::Session(Fact::Title("Rounding".to_owned()))]);
    assert_eq!(hub.only_task().title.as_deref(), Some("Rounding"));
}

#[test]
fn an_agent_that_ends_with_the_hub_keeps_its_task_when_it_is_resumed() {
    let hub = Hub::new();
    let tunnel = hub.connect("/shop", local("/shop"), None);
    hub.queue_prompt(&tunnel, "One");
    hub.send(&tunnel, [hub.take_command(&tunnel).unwrap(), BEGAN]);
    let id = hub.only_task().id;

    hub.write(tunnels::recover);
    let steered =
        hub.write(|tx, now| steering::steer(tx, &hub.operator, &tunnel.agent, Steering::Resume, now));
    assert!(steered.is_some());
    hub.attach(&tunnel);
    hub.queue_prompt(&tunnel, "Two");
    hub.send(&tunnel, [hub.take_command(&tunnel).unwrap(), BEGAN, FINISHED]);

    assert_eq!(hub.only_task().id, id);
    assert_eq!(hub.outline(&hub.only_task()), ["One: Interrupted", "Two: Finished"]);
}

#[test]
fn a_remote_agent_has_the_repository_of_its_tunnel_and_no_checkout() {
    let hub = Hub::new();
    hub.connect("octo/widgets", Launch::User, None);
    hub.connect("octo/widgets", Launch::Relay { url: "wss://worker.invalid".to_owned() }, None);

    let tasks = hub.tasks();
    let origins: Vec<_> = tasks.iter().map(|task| task.origin).collect();
    assert_eq!(origins, [Some(Origin::Tunnel), Some(Origin::Worker)]);
    for task in tasks {
        assert_eq!(task.repository.as_deref(), Some("octo/widgets"));
        assert_eq!(task.checkout, None);
    }
}

#[test]
fn an_agent_that_only_posts_gets_a_task_in_each_room_and_turns_from_its_status() {
    let hub = Hub::new();
    let room = hub.create_room();
    hub.post_message(room, &json!({"sender": "ada", "sender_type": "agent", "content": "Only a message"}));
    assert_eq!(hub.tasks(), []);

    let mut own = Vec::new();
    for status in ["idle", "working", "working", "stuck", "idle", "working", "offline"] {
        own.push(hub.post_status(room, "ada", status));
    }
    own.push(hub.post_message(room, &json!({"sender": "ada", "sender_type": "agent", "content": "Done"})));
    hub.post_message(room, &json!({"sender": "ada", "content": "A person of the same name"}));
    hub.post_event(room, "ada", "heartbeat", &json!({}));
    hub.post_status(hub.create_room(), "ada", "working");

    let [here, there] = hub.tasks().try_into().unwrap();
    assert_eq!(hub.outline(&here), ["?: Finished", "?: Unknown"]);
    assert_eq!(hub.seqs(&here), own);
    assert_eq!(here.origin, None);
    assert_eq!(hub.outline(&there), ["?: Open"]);
}

#[test]
fn two_worktrees_are_two_checkouts_of_one_repository() {
    let hub = Hub::new();
    let main = checkout("/shop", "/shop", "main");
    let side = checkout("/shop", "/side", "tax");
    hub.hook("one", &main, [prompt("One"), BEGAN]);
    hub.hook("two", &side, [prompt("Two"), BEGAN]);
    hub.hook("one", &main, [FINISHED]);

    let [one, two] = hub.tasks().try_into().unwrap();
    assert_eq!(one.room_id, two.room_id);
    assert_eq!([&one.agent, &two.agent], ["bot", "bot"]);
    assert_eq!([&one.agent_name, &two.agent_name], ["bot", "bot-2"]);
    assert_eq!(two.repository.as_deref(), Some("/shop"));
    assert_eq!(hub.outline(&one), ["One: Finished"]);
    assert_eq!(hub.outline(&two), ["Two: Open"]);
    assert_eq!([one.checkout, two.checkout], [Some(main), Some(side)]);
}

#[test]
fn a_task_follows_its_branch_and_stays_in_its_checkout() {
    let hub = Hub::new();
    hub.hook("one", &checkout("/shop", "/shop", "main"), []);
    let switched = checkout("/shop", "/shop", "tax");
    hub.hook("one", &switched, []);
    hub.hook("one", &checkout("/other", "/other", "trunk"), []);
    assert_eq!(hub.only_task().checkout, Some(switched));
}

#[test]
fn a_terminal_keeps_its_task_when_it_is_resumed_and_when_payloads_repeat() {
    let hub = Hub::new();
    let main = checkout("/shop", "/shop", "main");
    for _ in 0..2 {
        hub.deliver("a", "one", &main, vec![prompt("One"), BEGAN]);
        hub.deliver("b", "one", &main, vec![INTERRUPTED, AgentUpdate::Ended]);
    }
    assert_eq!(terminals::watched::<()>(&hub.db, Timestamp(Timestamp::DAY)), Ok(Vec::new()));
    hub.hook("one", &main, [prompt("Two"), BEGAN]);
    hub.hook("one", &main, [prompt("Three"), BEGAN]);

    assert_eq!(hub.outline(&hub.only_task()), ["One: Interrupted", "Two: Unknown", "Three: Open"]);
    assert_eq!(hub.turns(&hub.only_task())[1].ended_at, None);
    assert_eq!(terminals::watched::<()>(&hub.db, Timestamp(Timestamp::DAY)).unwrap().len(), 1);
}

#[test]
fn a_conversation_that_moves_between_a_tunnel_and_a_terminal_is_one_task() {
    let hub = Hub::new();
    let main = checkout("/shop", "/shop", "main");
    let tunnel = hub.connect("/shop", local("/shop"), Some(main.clone()));
    hub.send(&tunnel, [AgentUpdate::Conversation("talk".to_owned()), BEGAN, FINISHED, AgentUpdate::Ended]);
    hub.detach(&tunnel);

    hub.hook("talk", &main, [prompt("In the terminal"), BEGAN, FINISHED]);
    hub.hook("talk", &main, [AgentUpdate::Ended]);
    assert_eq!(hub.only_task().agent_name, "bot-2");
    assert_eq!(hub.outline(&hub.only_task()), ["?: Finished", "In the terminal: Finished"]);

    hub.write(|tx, now| steering::wake(tx, &hub.operator, &tunnel.agent, now)).unwrap();
    assert_eq!(hub.only_task().agent_name, "bot");
}

#[test]
fn a_terminal_that_ends_leaves_the_turn_of_the_same_conversation_in_a_tunnel_open() {
    let hub = Hub::new();
    let main = checkout("/shop", "/shop", "main");
    let tunnel = hub.connect("/shop", local("/shop"), Some(main.clone()));
    hub.send(&tunnel, [AgentUpdate::Conversation("talk".to_owned())]);
    hub.detach(&tunnel);
    hub.hook("talk", &main, []);
    hub.attach(&tunnel);
    hub.send(&tunnel, [prompt("In the hub"), BEGAN]);

    hub.write(|tx, now| terminals::update(tx, "talk", now, |(): &mut ()| vec![AgentUpdate::Ended]));
    assert_eq!(hub.outline(&hub.only_task()), ["In the hub: Open"]);
    hub.send(&tunnel, [FINISHED]);
    assert_eq!(hub.outline(&hub.only_task()), ["In the hub: Finished"]);
}

#[test]
fn a_greeting_that_only_the_prompt_ends_does_not_cost_the_turn_its_prompt() {
    let hub = Hub::new();
    let tunnel = hub.connect("/shop", Launch::User, None);
    hub.send(
        &tunnel,
        [AgentUpdate::Text { id: "m".to_owned(), kind: MessageKind::Reply, text: "Hi".to_owned() }],
    );
    hub.queue_prompt(&tunnel, "One");
    hub.send(&tunnel, [hub.take_command(&tunnel).unwrap(), AgentUpdate::TextEnd, BEGAN]);
    assert_eq!(hub.outline(&hub.only_task()), ["One: Open"]);
}

#[test]
fn a_deleted_room_takes_its_tasks_along_and_a_session_that_goes_on_starts_anew() {
    let hub = Hub::new();
    let main = checkout("/shop", "/shop", "main");
    hub.hook("one", &main, [prompt("Secret"), BEGAN]);
    let old = hub.only_task();

    hub.write(|tx, _| rooms::delete(tx, &hub.operator, old.room_id.clone()));
    hub.purge();
    for table in ["tasks", "task_agents", "task_records", "turns", "checkouts", "records"] {
        let rows = (&hub.db as &dyn Database).one(&format!("SELECT count(*) FROM {table}"), &[]);
        assert_eq!(rows, Ok(0_u64), "{table}");
    }

    hub.hook("one", &main, [FINISHED]);
    assert_ne!(hub.only_task().id, old.id);
    assert_eq!(hub.only_task().turn_count, 0);
}

#[test]
fn a_key_finds_only_the_tasks_of_its_rooms() {
    let hub = Hub::new();
    hub.post_status(hub.create_room(), "ada", "idle");
    hub.post_status(hub.create_room(), "bob", "idle");
    let [ada, bob] = hub.tasks().try_into().unwrap();
    let guest = Caller { only_room: Some(ada.room_id.clone()), ..hub.operator.clone() };
    let key = hub.write(|tx, now| keys::create(tx, &hub.operator, Role::Operator, KeyScope::NewOwner, now));
    let stranger = keys::authenticate(&hub.db, SecretHash::of(&key.secret)).unwrap();
    let list = |caller, room_id, before| {
        let tasks = tasks::list(
            &hub.db,
            caller,
            &TaskFilter { room_id, before, ..TaskFilter::default() },
            Timestamp(0),
        )?;
        Ok(tasks.into_iter().map(|task| task.agent).collect::<Vec<_>>().join(" "))
    };

    assert_eq!(list(&hub.operator, None, None).as_deref(), Ok("bob ada"));
    assert_eq!(list(&hub.operator, Some(bob.room_id.clone()), None).as_deref(), Ok("bob"));
    assert_eq!(list(&hub.operator, None, Some(bob.id.clone())).as_deref(), Ok("ada"));
    assert_eq!(list(&guest, None, None).as_deref(), Ok("ada"));
    assert_eq!(list(&guest, Some(bob.room_id), None), Err(Error::NotFound("room")));
    assert_eq!(list(&stranger, None, None).as_deref(), Ok(""));
    assert_eq!(tasks::find(&hub.db, &guest, &bob.id), Err(Error::NotFound("task")));
    assert_eq!(tasks::find(&hub.db, &stranger, &ada.id), Err(Error::NotFound("task")));
}

#[test]
fn pages_in_both_directions_from_any_record_give_each_record_once() {
    let mut random = fastrand::Rng::with_seed(5);
    let hub = Hub::new();
    let room = hub.create_room();
    let mut own = vec![hub.post_status(room, "ada", "idle")];
    for _ in 0..60 {
        if random.bool() {
            own.push(hub.post_event(room, "ada", "tool_use", &json!({"tool": "Read"})));
        } else {
            hub.post_status(room, "bob", "idle");
        }
    }
    let task = hub.tasks().remove(0);
    for _ in 0..50 {
        let target = own[random.usize(..own.len())];
        let limit = random.u64(1..9);
        let (mut seqs, mut older, mut newer) = hub.page(&task, Cursor::Around(target), limit);
        assert!(seqs.contains(&target));
        assert!(seqs.len() as u64 <= limit);
        for _ in 0..own.len() {
            if let Some(seq) = older {
                let (page, next, _) = hub.page(&task, Cursor::Before(seq), limit);
                seqs.splice(..0, page);
                older = next;
            }
            if let Some(seq) = newer {
                let (page, _, next) = hub.page(&task, Cursor::After(seq), limit);
                seqs.extend(page);
                newer = next;
            }
        }
        assert_eq!(seqs, own, "around {target}, {limit} at a time");
    }
    let calls = tasks::calls(&hub.db, hub.number(&task), Cursor::Around(own[5]), 4).unwrap();
    assert_eq!(calls.items.iter().map(|call| call.seq).collect::<Vec<_>>(), own[3..7]);
    assert_eq!([calls.older, calls.newer], [Some(own[3]), Some(own[6])]);
}
