use autopilot_domain::attention::{self, Absence, Cause, Need};
use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{AgentEvent, Room};
use autopilot_protocol::room_state::Agent;
use autopilot_protocol::session::{Link, Origin};
use serde_json::json;

use crate::support::{MINUTE, agent_after, event, fold, says, with_session};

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

#[test]
fn work_is_dated_when_it_finished_and_not_when_its_agent_left() {
    let events = ["working", "idle", "offline"].into_iter().zip(1..).map(|(status, seq)| AgentEvent {
        created_at: Timestamp(seq as i64 * MINUTE),
        ..event(seq, &says(status))
    });
    let agent = &fold(events).agents["a"];
    let item = attention::of_agent("a", agent, Timestamp(3 * MINUTE)).unwrap();
    assert_eq!((item.since, item.absence), (Timestamp(2 * MINUTE), None));
    assert_eq!(need(agent, 2 * MINUTE + Timestamp::DAY), None);
}

#[test]
fn an_agent_that_leaves_in_a_turn_is_not_said_to_have_finished() {
    let left = agent_after(&[says("working"), says("idle"), says("working"), says("offline")]);
    assert_eq!(attention::of_agent("a", &left, Timestamp(0)).unwrap().absence, Some(Absence::WentOffline));
}

#[test]
fn an_error_that_ends_an_agent_stays_its_item_but_one_that_it_got_over_does_not() {
    let error = || ("error", json!({"message": "Out of memory"}));
    let crashed = agent_after(&[says("working"), error(), says("offline")]);
    assert_eq!(need(&crashed, 0), Some((Need::Error, Cause::Record(2))));
    let recovered = agent_after(&[says("working"), error(), says("idle"), says("offline")]);
    assert_eq!(need(&recovered, 0), Some((Need::Finished, Cause::Record(1))));
}

#[test]
fn a_tunnel_that_drops_in_a_turn_and_stays_away_is_an_item() {
    let lost = |status| with_session(agent_after(&[says(status)]), Origin::Tunnel, Link::Lost);
    let room = Room { agents: [("a".to_owned(), lost("working"))].into(), ..Room::default() };
    assert_eq!(attention::next_stall(&room, Timestamp(0)), Some(Timestamp(10 * MINUTE)));
    assert_eq!(need(&lost("working"), 10 * MINUTE - 1), None);
    let item = attention::of_room(&room, Timestamp(10 * MINUTE)).next().unwrap();
    assert_eq!(item.absence, Some(Absence::LostTunnel));
    assert_eq!(need(&lost("idle"), 10 * MINUTE), None);
}
