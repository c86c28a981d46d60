use std::fs;

use serde_json::json;

use super::{Lines, json_of, save};
use crate::support::hub::Hub;
use crate::support::{User, eventually, finish};

#[test]
fn the_users_prices_hold_at_once_and_a_model_with_none_is_named() {
    let user = User::new();
    let _hub = Hub::start(&user);
    Lines::new("known").prompt("Bake").say("Baked.").save(&user);
    let unknown = Lines::new("unknown").prompt("Bake").say("Baked.").text();
    save(&user, "unknown.jsonl", unknown.replace(super::MODEL, "claude-next"));
    user.ok(&["import"]);
    let printed = user.ok(&["usage"]);
    assert!(printed.contains("$0.00015 is at list prices of 20"), "{printed}");
    assert!(printed.contains("leaves out what has no price: claude-next. Add prices in"), "{printed}");

    let prices = user.path("data/prices.json");
    fs::write(&prices, "\u{feff}{\"models\": {\"claude-next\":\r\n{\"input\": 10000, \"output\": 0.0}}}")
        .unwrap();
    let usage = json_of(&user, &["usage"]);
    assert_eq!(usage["models"][0]["model"], "claude-next");
    assert_eq!(usage["total"]["cost_usd"], 1.00015);

    for (mistake, words) in [(json!({"input": -1, "output": 1}), "from 0"), (json!({"imput": 1}), "imput")] {
        fs::write(&prices, json!({"models": {"claude-next": mistake}}).to_string()).unwrap();
        let ran = user.run(&["usage", "--json"]);
        ran.assert_fails(0, &["prices.json", words]);
        assert_eq!(ran.json()["total"]["unpriced_tokens"], 110);
    }
}

#[test]
fn a_period_and_its_days_go_by_the_users_zone() {
    let user = User::new().with("TZ", "Pacific/Honolulu");
    let _hub = Hub::start(&user);
    Lines::new("s").prompt("Bake").say("Baked.").save(&user);
    user.ok(&["import"]);

    assert_eq!(json_of(&user, &["usage", "--since", "2026-03-01"])["days"][0]["day"], "2026-03-01");
    assert_eq!(json_of(&user, &["usage", "--since", "2026-03-02"])["days"], json!([]));
    assert_eq!(user.ok(&["usage", "--until", "2026-02-28"]), "Nothing was spent.");
    let one_day = json_of(&user, &["usage", "--since", "2026-03-01", "--until", "2026-03-01"]);
    assert_eq!(one_day["days"][0]["day"], "2026-03-01");
    user.run(&["usage", "--since", "2026-03-02", "--until", "2026-03-01"])
        .assert_fails(2, &["before --until"]);
    assert_eq!(json_of(&user, &["search", "baked", "--since", "2026-03-02"]), json!([]));
}

#[test]
fn a_spooled_session_is_charged_to_its_own_day() {
    let user = User::new();
    let transcript = Lines::new("s").prompt("Bake").say("Baked.").save(&user);
    for event in ["SessionStart", "SessionEnd"] {
        let payload =
            json!({"session_id": "s", "hook_event_name": event, "cwd": "/", "transcript_path": transcript});
        fs::write(user.path("payload"), payload.to_string()).unwrap();
        finish(user.autopilot(&["hook"]).stdin(fs::File::open(user.path("payload")).unwrap()));
    }
    let _hub = Hub::start(&user);
    let day = eventually("it is counted", || json_of(&user, &["usage"])["days"].get(0).cloned());
    assert_eq!((&day["day"], &day["output_tokens"]), (&json!("2026-03-02"), &json!(10)));
}
