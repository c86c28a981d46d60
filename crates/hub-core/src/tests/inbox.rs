use autopilot_domain::attention::{self, Item, Need};
use autopilot_protocol::Timestamp;
use autopilot_protocol::inbox::{Mark, Standing};
use serde_json::json;

use super::fixture::{BEGAN, FINISHED, Hub};
use crate::tunnels::{self, Launch};
use crate::{RoomNumber, inbox};

fn items(hub: &Hub, room: RoomNumber) -> Vec<Item> {
    attention::of_room(&hub.summary(room), hub.clock.get()).collect()
}

#[test]
fn a_hub_that_starts_tells_of_the_turn_that_was_cut_off_and_keeps_the_date_of_finished_work() {
    let hub = Hub::new();
    let connect =
        || hub.connect("/shop", Launch::Hub { program: "bot".to_owned(), folder: "/shop".to_owned() }, None);
    let (busy, done) = (connect(), connect());
    hub.send(&busy, [BEGAN]);
    let finished_at = hub.clock.get();
    hub.send(&done, [BEGAN, FINISHED]);

    hub.clock.set(Timestamp(Timestamp::DAY / 2));
    hub.write(tunnels::recover);

    let [cut_off, finished] = items(&hub, busy.agent.room).try_into().unwrap();
    assert_eq!((&cut_off.agent, cut_off.need), (&busy.agent.name, Need::Error));
    assert!(cut_off.summary.contains("in the middle of a turn"));
    assert_eq!((finished.need, finished.absence, finished.since), (Need::Finished, None, finished_at));
}

#[test]
fn a_request_can_be_snoozed_for_up_to_a_day_and_never_cleared() {
    let hub = Hub::new();
    let room = hub.create_room();
    let seq =
        hub.post_call(room, &json!({"agent": "a", "id": "c", "name": "n", "state": "awaiting_approval"}));
    let status = |need, standing| {
        let marked = hub.try_write(|tx, now| inbox::mark(tx, room, Mark { seq, need, standing }, now));
        marked.map_or_else(|error| error.http_status(), |_| 200)
    };

    assert_eq!(status(Need::Approval, Standing::Cleared), 400);
    assert_eq!(status(Need::Finished, Standing::Cleared), 409);
    assert_eq!(status(Need::Approval, Standing::Snoozed { until: Timestamp(2 * Timestamp::DAY) }), 400);
    let snoozed = Standing::Snoozed { until: Timestamp(Timestamp::DAY) };
    assert_eq!(status(Need::Approval, snoozed), 200);

    let marks = hub.summary(room).inbox.marks;
    let standing = |now| items(&hub, room)[0].standing(&marks, Timestamp(now));
    assert_eq!([standing(Timestamp::DAY - 1), standing(Timestamp::DAY)], [Some(snoozed), None]);
}

#[test]
fn marks_do_not_outlast_their_items() {
    let hub = Hub::new();
    let room = hub.create_room();
    for revision in 1..=3 {
        let seq = hub.post_status(room, "a", "working");
        hub.post_status(room, "a", "idle");
        let mark = Mark { seq, need: Need::Finished, standing: Standing::Cleared };
        let inbox = hub.write(|tx, now| inbox::mark(tx, room, mark, now)).inbox;
        assert_eq!((inbox.revision, inbox.marks), (revision, vec![mark]));
    }
}
