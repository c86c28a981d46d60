use autopilot_domain::attention::{self, Item, Need};
use autopilot_protocol::Timestamp;

use super::fixture::{BEGAN, FINISHED, Hub};
use crate::tunnels::{self, Launch};
use crate::{RoomNumber, rooms};

fn items(hub: &Hub, room: RoomNumber) -> Vec<Item> {
    attention::of_room(&rooms::summary(&hub.db, room).unwrap(), hub.clock.get()).collect()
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
