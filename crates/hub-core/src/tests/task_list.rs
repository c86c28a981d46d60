use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::task::{Task, TaskFilter};

use super::fixture::{BEGAN, FINISHED, Hub, prompt};
use crate::rooms::{self, Listed};
use crate::tasks;
use crate::tunnels::{Launch, Tunnel};

const TWO_DAYS: i64 = 2 * 24 * 3_600_000;

fn connect(hub: &Hub) -> Tunnel {
    hub.connect("acme/shop", Launch::User, None)
}

fn add_ended(hub: &Hub, count: usize) {
    for _ in 0..count {
        hub.send(&connect(hub), [prompt("Old work"), BEGAN, FINISHED, AgentUpdate::Ended]);
    }
    hub.clock.set(hub.clock.get().shifted(TWO_DAYS));
}

fn live(hub: &Hub) -> Vec<Task> {
    let filter = TaskFilter { is_live: true, ..TaskFilter::default() };
    tasks::list(&hub.db, &hub.operator, &filter, hub.clock.get()).unwrap()
}

#[test]
fn a_task_is_live_until_it_has_ended_and_needs_nothing() {
    let hub = Hub::new();
    let [running, finished, unused] = [(); 3].map(|()| connect(&hub));
    hub.send(&finished, [prompt("Work"), BEGAN, FINISHED, AgentUpdate::Ended]);
    hub.send(&unused, [AgentUpdate::Ended]);
    let names = || live(&hub).into_iter().map(|task| task.agent_name).collect::<Vec<_>>();

    assert_eq!(names(), [finished.agent.name, running.agent.name.clone()]);
    hub.clock.set(hub.clock.get().shifted(TWO_DAYS));
    assert_eq!(names(), [running.agent.name]);
}

#[test]
fn ended_tasks_add_nothing_to_the_cost_of_the_present() {
    let hub = Hub::new();
    let room = connect(&hub).agent.room;
    let steps = || {
        [
            hub.db.count_steps(|| assert_eq!(live(&hub).len(), 1)),
            hub.db.count_steps(|| {
                assert_eq!(
                    rooms::summary(&hub.db, room, Listed::Recent, hub.clock.get()).unwrap().agents.len(),
                    51
                );
            }),
            hub.db.count_steps(|| add_ended(&hub, 1)),
        ]
    };
    add_ended(&hub, 60);
    let few = steps();
    add_ended(&hub, 300);

    for (many, few) in steps().into_iter().zip(few) {
        assert!(many <= few + few / 10 + 2, "{many} steps against {few}");
    }
}
