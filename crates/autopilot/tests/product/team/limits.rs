//! The platform's limits, and the team hub's own defaults.

use reqwest::Method;
use serde_json::json;

use super::support::{MODULE_MEMORY, run_nightly};
use crate::support::User;
use crate::support::hub::{Kind, answer, post_and_find_large_result};

#[test]
fn a_result_of_eleven_mebibytes_is_stored_whole_within_a_workers_memory() {
    let user = User::new().with("AUTOPILOT_WORKER_METER", "1");
    let hub = Kind::Team.start(&user);

    post_and_find_large_result(&hub.api, &format!("[\"needle\"{}]", ",0".repeat(11 << 19)));
    post_and_find_large_result(&hub.api, &format!("\"needle{}\"", " hay".repeat(11 << 18)));

    let memory = hub.api.get("/api/meter")["memory_bytes"].as_u64().unwrap();
    assert!(memory < MODULE_MEMORY, "{memory}");
}

#[test]
fn a_key_posts_120_events_a_minute_in_all_rooms_together() {
    let user = User::new().with("AUTOPILOT_WORKER_EVENT_RATE", "");
    let hub = Kind::Team.start(&user);
    let rooms = [hub.api.room(), hub.api.room()];
    let event = json!({"agent": "a", "event_type": "t"});
    let post =
        |room: &String| answer(hub.api.request(Method::POST, &format!("{room}/events")).json(&event)).0;

    assert_eq!(rooms.iter().cycle().take(200).position(|room| post(room) == 429), Some(120));
}

#[test]
fn the_night_takes_events_that_are_a_week_old_and_leaves_messages() {
    let user = User::new();
    let hub = Kind::Team.start(&user);
    let room = hub.api.room();
    hub.api.post(&format!("{room}/events"), &json!({"agent": "a", "event_type": "deployed"}));
    hub.api.post(&format!("{room}/messages"), &json!({"sender": "a", "content": "Kept"}));
    let counts_after = |days| {
        run_nightly(&hub.api, days);
        ["events", "messages"].map(|kind| hub.api.get(&format!("{room}/{kind}")).as_array().unwrap().len())
    };

    assert_eq!([counts_after(6), counts_after(8)], [[1, 1], [0, 1]]);
}

#[test]
fn tasks_of_many_rooms_are_paged_in_one_order() {
    let user = User::new();
    let hub = Kind::Team.start(&user);
    let rooms = [(); 3].map(|()| hub.api.room());
    for (number, room) in rooms.iter().cycle().take(10).enumerate() {
        hub.api.post(
            &format!("{room}/events"),
            &json!({"agent": format!("a{number}"), "event_type": "tool_use"}),
        );
    }
    let mut names = Vec::new();
    let mut query = String::new();
    loop {
        let page = hub.api.get(&format!("/api/tasks?all=true&limit=3{query}"));
        let Some(last) = page.as_array().unwrap().last() else { break };
        query = format!("&before={}", last["id"].as_str().unwrap());
        names.extend(
            page.as_array().unwrap().iter().map(|task| task["agent_name"].as_str().unwrap().to_owned()),
        );
    }

    assert_eq!(names.join(" "), "a9 a8 a7 a6 a5 a4 a3 a2 a1 a0");
}
