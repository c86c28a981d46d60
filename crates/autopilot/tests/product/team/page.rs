//! A real agent on a laptop, approved from a phone on the team hub.

use serde_json::json;

use super::publishing::{publish, until_copied};
use super::support::Team;
use crate::support::agents::{Model, Program, bash, say};
use crate::support::link::Link;
use crate::support::workshop::{Workshop, folder};
use crate::support::{eventually, graphics_turn};

#[test]
fn claude_is_approved_from_a_phone_with_the_link_cut_and_workerd_killed_in_between() {
    let _turn = graphics_turn();
    let model = Model::start();
    model.script(
        "Count the stock",
        [vec![bash("echo counted >> stock.txt")], vec![say("The stock is counted.")]],
    );
    let mut team = Team::start();
    let laptop = Workshop::of(model.user_of(Program::Claude));
    let link = Link::to(&team.hub.api.url);
    publish(&laptop, &["--to", &team.link_for_command("octocat").replace(&team.hub.api.url, &link.url)]);
    let phone = team.owner.browser(&[]);
    let screen = json!({"width": 390, "height": 780, "deviceScaleFactor": 1, "mobile": true});
    phone.devtools("Emulation.setDeviceMetricsOverride", &screen);
    phone.open(&team.hub.api.url);
    eventually("the page offers a sign-in", || {
        (phone.script("return !document.getElementById('sign-in').hidden") == true).then_some(())
    });
    phone.script("document.getElementById('sign-in').click()");
    phone.wait_for("octocat");

    let task = laptop.new_task("Count the stock", &["--agent", "claude"]);
    phone.script(&format!("location.hash = '/task/{}'", task.id));
    phone.wait_for("echo counted >> stock.txt");
    link.set_down(true);
    phone.wait_for("octocat publishes from is not connected");
    // The later answer replaces the earlier.
    for answer in ["Deny", "Allow once"] {
        eventually("the answer is kept", || {
            phone.find(answer).inspect(|bounds| phone.click_at(bounds.center()));
            phone.find(&format!("Your answer is kept: {answer}"))
        });
    }
    team.restart();
    assert!(!folder(&task).join("stock.txt").exists());
    link.set_down(false);

    phone.wait_for("Allowed by octocat");
    phone.wait_for("The stock is counted.");
    assert_eq!(std::fs::read_to_string(folder(&task).join("stock.txt")).unwrap(), "counted\n");
    until_copied(&laptop, &team.hub.api, &task);
}

#[test]
fn members_who_share_a_browser_share_no_draft() {
    let _turn = graphics_turn();
    let team = Team::start();
    let room = format!("location.hash = '/room/{}'", team.hub.api.room().rsplit('/').next().unwrap());
    let browser = team.owner.browser(&[]);
    let sign_in_and_type = |login: &'static str, text: &str| {
        team.github.lock().unwrap().login = login;
        browser.open(&format!("{}/api/auth/github", team.hub.api.url));
        browser.wait_for("Room release");
        browser.script(&room);
        browser.click("Message");
        browser.type_text(text);
        let draft =
            || browser.script("return document.querySelector('textarea').value").as_str().map(str::to_owned);
        let draft = eventually("it is typed", || draft().filter(|draft| draft.contains(text)));
        browser.click("Settings");
        browser.click("Account tab");
        browser.wait_for(&format!("Signed in as {login}"));
        browser.click("Sign out");
        browser.wait_for("You are signed out");
        draft
    };

    sign_in_and_type("octocat", "Private");
    assert_eq!(sign_in_and_type("hubot", "Other"), "Other");
    assert!(sign_in_and_type("octocat", "Again").contains("Private"));
}
