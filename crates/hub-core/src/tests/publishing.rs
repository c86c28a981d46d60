//! A published room and its copy, over a link that loses batches and acknowledgements.

use autopilot_protocol::publish::{Batch, Permissions, Publisher};
use autopilot_protocol::task::Task;
use fastrand::Rng;
use serde_json::{Value, json};

use super::fixture::{BEGAN, FINISHED, Hub, prompt};
use crate::publishing::{Outbox, end_of};
use crate::tunnels::{Launch, Tunnel};
use crate::{Result, RoomNumber, archive, mirror, publishers, tasks};

struct Copy {
    hub: Hub,
    room: RoomNumber,
}

impl Copy {
    fn of(original: &Hub, room: RoomNumber) -> Self {
        let hub = Hub::new();
        let room = hub.write(|tx, now| {
            let room = publishers::claim_room(
                tx,
                &original.summary(room).id,
                hub.operator.owner,
                "room",
                &Publisher::default(),
                now,
            )?;
            publishers::note_arrival(tx, room, Permissions::default(), now).map(|_| room)
        });
        Self { hub, room }
    }

    fn store(&self, batch: &Batch) {
        let batch = serde_json::from_str(&json!(batch).to_string()).unwrap();
        self.hub.write(|tx, now| mirror::store(tx, self.room, &batch, now));
    }

    fn reconnect(&self, original: &Hub, room: RoomNumber) -> Result<Outbox> {
        Outbox::resume(&original.db, room, end_of(&self.hub.db, self.room)?)
    }
}

fn act(hub: &Hub, tunnel: &Tunnel, random: &mut Rng, step: u32) {
    let room = tunnel.agent.room;
    let script = ["ada", "bob"][random.usize(..2)];
    let call = format!("call {}", random.u8(..4));
    let state = ["running", "awaiting_approval", "completed", "failed"][random.usize(..4)];
    let update = |update: Value| hub.send(tunnel, [serde_json::from_value(update).unwrap()]);
    match random.u8(..10) {
        0 => hub.send(tunnel, [prompt("Go on"), BEGAN]),
        1 => hub.send(tunnel, [FINISHED]),
        2 => update(json!({"text": {"id": format!("text {}", step / 8), "kind": "reply", "text": "word "}})),
        3 => update(json!({"call": {"id": call, "name": "Bash", "state": state}})),
        4 => {
            let approval = json!({"id": format!("request {step}"), "choices": [{"id": "yes", "kind": "allow_once", "label": "Yes"}]});
            update(
                json!({"call": {"id": format!("asking {step}"), "state": "awaiting_approval", "approval": approval}}),
            );
        }
        5 => drop(hub.queue_prompt(tunnel, "Next")),
        6 => drop(hub.post_call(room, &json!({"agent": script, "id": call, "state": state}))),
        7 => drop(hub.post_event(room, script, "metric", &json!({"tokens_in": step, "cost_usd": step}))),
        8 => hub.write(|tx, _| tasks::rename(tx, hub.number(&hub.tasks()[0]), &format!("Title {step}"))),
        _ => hub.send(tunnel, hub.take_command(tunnel)),
    }
}

fn by_id(mut tasks: Vec<Task>) -> Vec<Task> {
    tasks.sort_by_key(|task| task.id.clone());
    tasks
}

#[test]
fn a_copy_ends_up_as_its_original_whatever_is_lost_or_repeated() {
    for seed in 0..30 {
        let mut random = Rng::with_seed(seed);
        let hub = Hub::new();
        let tunnel = hub.connect("/work/shop", Launch::User, None);
        let room = tunnel.agent.room;
        let copy = Copy::of(&hub, room);
        let mut outbox = copy.reconnect(&hub, room).unwrap();
        let take = |outbox: &mut Outbox| {
            outbox.note(None);
            outbox.take(&hub.db, hub.clock.get()).unwrap()
        };
        for step in 0..60 {
            act(&hub, &tunnel, &mut random, step);
            match random.u8(..8) {
                0 | 1 => copy.store(&take(&mut outbox)),
                2 => {
                    let batch = take(&mut outbox);
                    (0..random.u8(..3)).for_each(|_| copy.store(&batch));
                    outbox = copy.reconnect(&hub, room).unwrap();
                }
                _ => {}
            }
        }
        copy.store(&take(&mut outbox));
        copy.hub.clock.set(hub.clock.get());

        assert_eq!(copy.hub.records(copy.room), hub.records(room), "seed {seed}");
        assert_eq!(by_id(copy.hub.tasks()), by_id(hub.tasks()), "seed {seed}");
        let [copied, original] = [copy.hub.summary(copy.room), hub.summary(room)];
        assert_eq!((copied.agents, copied.waiting), (original.agents, original.waiting), "seed {seed}");
    }
}

#[test]
fn a_task_that_is_deleted_while_the_link_is_down_leaves_the_copy() {
    let hub = Hub::new();
    let room = hub.create_room();
    hub.post_status(room, "ada", "working");
    let copy = Copy::of(&hub, room);
    let catch_up =
        || copy.store(&copy.reconnect(&hub, room).unwrap().take(&hub.db, hub.clock.get()).unwrap());
    catch_up();
    assert_eq!(copy.hub.only_task().id, hub.only_task().id);

    hub.write(|tx, now| archive::delete(tx, hub.number(&hub.only_task()), now));
    catch_up();

    assert_eq!(copy.hub.tasks(), []);
}

#[test]
fn a_hub_that_was_restored_from_a_backup_cannot_go_on_with_its_copy() {
    let [hub, restored] = [Hub::new(), Hub::new()];
    let [room, _] = [&hub, &restored].map(Hub::create_room);
    hub.post_status(room, "ada", "working");
    let copy = Copy::of(&hub, room);
    copy.store(&copy.reconnect(&hub, room).unwrap().take(&hub.db, hub.clock.get()).unwrap());
    restored.clock.set(hub.clock.get());

    for _ in 0..3 {
        assert!(copy.reconnect(&restored, room).unwrap_err().to_string().contains("restoring a backup"));
        restored.post_status(room, "bob", "working");
    }
}

#[test]
fn a_published_tasks_prompt_is_in_no_notification() {
    let hub = Hub::new();
    let tunnel = hub.connect("/work/shop", Launch::User, None);
    hub.send(&tunnel, [prompt("Rotate hunter2"), BEGAN, FINISHED]);
    let copy = Copy::of(&hub, tunnel.agent.room);
    super::push::subscribe(&copy.hub, crate::keys::KeyScope::SameOwner);
    let mut outbox = copy.reconnect(&hub, tunnel.agent.room).unwrap();
    outbox.note(None);
    copy.store(&outbox.take(&hub.db, hub.clock.get()).unwrap());
    assert_eq!(copy.hub.only_task().title.as_deref(), Some("Rotate hunter2"));

    let later = hub.clock.get() + std::time::Duration::from_secs(120);
    let deliveries = crate::push::plan(&copy.hub.db, copy.room, later).unwrap().deliveries;

    assert_eq!(deliveries.len(), 1);
    assert!(!json!(deliveries[0].message).to_string().contains("hunter2"));
}
