use autopilot_domain::attention::{self, Cause, Need};
use autopilot_protocol::Timestamp;
use autopilot_protocol::room::Room;
use autopilot_protocol::room_state::Agent;
use autopilot_protocol::session::{Link, Origin};
use serde_json::json;

use crate::support::{MINUTE, agent_after, says, with_session};

fn need(agent: &Agent, now: i64) -> Option<(Need, Cause)> {
    attention::of_agent("a", agent, Timestamp(now)).map(|item| (item.need, item.cause))
}

#[test]
fn finished_work_is_one_item_and_is_news_for_a_day() {
    let finished = Some((Need::Finished, Cause::Record(1)));
    let idle = agent_after(&[says("working"), says("idle")]);
    assert_eq!(need(&idle, Timestamp::DAY - 1), finished);
    assert_eq!(need(&idle, Timestamp::DAY), None);
    assert_eq!(need(&agent_after(&[says("working"), says("idle"), says("offline")]), 0), finished);
}

#[test]
fn work_that_was_interrupted_or_never_began_is_no_item() {
    let interrupted = ("status_change", json!({"status": "idle", "interrupted": true}));
    assert_eq!(need(&agent_after(&[says("working"), interrupted]), 0), None);
    assert_eq!(need(&agent_after(&[says("idle")]), 0), None);
}

#[test]
fn an_error_waits_until_its_session_is_over_and_a_day_has_passed() {
    let agent = |link| with_session(agent_after(&[("error", json!({}))]), Origin::Local, link);
    let error = Some((Need::Error, Cause::Record(1)));
    assert_eq!(need(&agent(Link::Live), Timestamp::DAY), error);
    assert_eq!(need(&agent(Link::Ended), 0), error);
    assert_eq!(need(&agent(Link::Ended), Timestamp::DAY), None);
}

#[test]
fn a_silent_turn_is_an_item_from_the_moment_that_was_foretold() {
    let agent = with_session(agent_after(&[says("working")]), Origin::Local, Link::Live);
    let room = Room { agents: [("a".to_owned(), agent.clone())].into(), ..Room::default() };
    assert_eq!(attention::next_stall(&room, Timestamp(0)), Some(Timestamp(10 * MINUTE)));
    assert_eq!(need(&agent, 10 * MINUTE - 1), None);
    assert_eq!(need(&agent, 10 * MINUTE), Some((Need::Stuck, Cause::Stall(1))));
    assert_eq!(attention::next_stall(&room, Timestamp(10 * MINUTE)), None);
}

#[test]
fn cleared_items_keep_the_numbers_that_clients_have_stored() {
    assert_eq!(Cause::Record(7).storage_key(), 7);
    assert_eq!(Cause::Stall(7).storage_key(), 18_446_744_073_709_551_608);
}
