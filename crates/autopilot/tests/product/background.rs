//! Work outlives the window: closing it, keeping its hub, and stopping that.

use autopilot_app::theme::DARK;
use autopilot_protocol::approval::ChoiceKind;
use reqwest::Method;
use serde_json::{Value, json};
use wgpui::Rect;

use crate::support::agents::{Model, bash, is_running, say};
use crate::support::desktop::Desktop;
use crate::support::headless::Headless;
use crate::support::hub::{Api, Hub, answer};
use crate::support::{Running, User, eventually, finish, graphics_turn};

/// Where the dialog has its filled button.
const KEEP_BUTTON: Rect = Rect::new(740.0, 298.0, 80.0, 16.0);
/// It tells its process id, and then runs until the test lets it end.
const LONG_COMMAND: &str = "echo $$ > pid; until [ -e go ]; do sleep 0.1; done; touch finished";

fn status(user: &User) -> Value {
    user.run(&["hub", "status", "--json"]).json()
}

fn api(user: &User) -> Api {
    let keys: Value = serde_json::from_slice(&std::fs::read(user.path("data/keys.json")).unwrap()).unwrap();
    Api::new(status(user)["url"].as_str().unwrap(), keys["operator"].as_str().unwrap())
}

/// A window whose hub runs Claude Code, which is in the middle of a command.
struct AtWork {
    window: Running,
    desktop: Desktop,
    room: String,
    command_pid: String,
    _model: Model,
}

impl AtWork {
    fn start() -> Self {
        let model = Model::start();
        model.script("Take your time", [vec![bash(LONG_COMMAND)], vec![say("All done.")]]);
        let desktop = Desktop::start(model.user());
        let user = &desktop.user;
        let folder = user.repository("shop", &[("notes.txt", b"Hello\n")]);
        let window = desktop.open(&[], "Autopilot");

        let api = api(user);
        let started = api.post("/api/local/agents", &json!({"path": folder}));
        let room = format!("/api/rooms/{}", started["room_id"].as_str().unwrap());
        let prompt = json!({"sender": "ada", "to": started["agent"], "content": "Take your time"});
        api.post(&format!("{room}/messages"), &prompt);
        let mut client = Headless::with_api(&api, None, Vec::new());
        client.open("shop");
        client.request();
        // The title counts the request, so the window has heard of the turn.
        desktop.focus(r"^\(1\)");
        client.answer([], ChoiceKind::AllowOnce);
        let command_pid = eventually("the command runs", || {
            std::fs::read_to_string(folder.join("pid")).ok().filter(|pid| pid.ends_with('\n'))
        });
        Self { window, desktop, room, command_pid, _model: model }
    }

    fn close_and_wait_for_the_offer(&self) {
        self.desktop.close_window();
        self.desktop.wait_until("it asks", KEEP_BUTTON, DARK.accent, true);
    }

    fn click(&self, x: f32) {
        let [x, y] = [x, KEEP_BUTTON.center().y].map(|length| length.to_string());
        self.desktop.xdotool(&["mousemove", &x, &y, "click", "1"]);
    }
}

impl Drop for AtWork {
    fn drop(&mut self) {
        // A hub in the background is no child of the test, so nothing else would end it after a failure.
        self.window.kill();
        self.desktop.user.run(&["hub", "stop"]);
    }
}

#[test]
fn a_turn_goes_on_after_the_window_and_its_terminal_have_closed() {
    let _turn = graphics_turn();
    let mut work = AtWork::start();
    let hub = status(&work.desktop.user)["pid"].clone();
    work.close_and_wait_for_the_offer();
    work.desktop.xdotool(&["key", "Escape"]);
    work.desktop.wait_until("cancelling leaves it open", KEEP_BUTTON, DARK.accent, false);
    work.close_and_wait_for_the_offer();
    work.click(KEEP_BUTTON.center().x);
    assert_eq!(work.window.wait(), Some(0));

    let user = &work.desktop.user;
    let session = finish(user.program("ps").args(["-o", "sid=", "-p", &hub.to_string()])).stdout;
    assert_eq!(session.trim(), hub.to_string(), "no terminal's hangup reaches it");
    let kept = status(user);
    assert_eq!((&kept["pid"], &kept["background"], &kept["agents_at_work"]), (&hub, &json!(true), &json!(1)));
    assert!(user.run(&["doctor"]).stdout.contains("`autopilot hub stop` ends it"));
    assert_eq!(user.run(&["serve", "--json"]).json()["url"], kept["url"]);

    let mut visitor = work.desktop.open(&[], "shop");
    work.desktop.close_window();
    assert_eq!(visitor.wait(), Some(0), "a window that does not own the hub asks nothing");

    std::fs::write(user.path("shop/go"), "").unwrap();
    eventually("the turn ends", || {
        api(user).get(&format!("{}/messages", work.room)).to_string().contains("All done.").then_some(())
    });
    assert!(user.path("shop/finished").exists());
    assert!(user.ok(&["hub", "stop"]).starts_with("Stopped the hub"));
    assert_eq!(status(user), json!({"running": false}));
}

#[test]
fn stopping_them_and_quitting_ends_the_hub_and_the_agent() {
    let _turn = graphics_turn();
    let mut work = AtWork::start();
    work.close_and_wait_for_the_offer();
    // The button takes no click until it has been in view for a moment.
    eventually("the window closes", || {
        work.click(KEEP_BUTTON.x - 80.0);
        (!is_running(&work.window.id().to_string())).then_some(())
    });
    assert_eq!(work.window.wait(), Some(0));
    assert_eq!(status(&work.desktop.user), json!({"running": false}));
    eventually("the command ends", || (!is_running(&work.command_pid)).then_some(()));
}

#[test]
fn with_no_agent_at_work_the_window_closes_at_once_and_its_hub_with_it() {
    let _turn = graphics_turn();
    let desktop = Desktop::start(User::new());
    let mut window = desktop.open(&[], "Autopilot");
    let stopped = desktop.user.ok(&["hub", "stop"]);
    assert!(stopped.starts_with("Stopped the hub."), "{stopped}");
    eventually("the window starts another", || (status(&desktop.user)["running"] == true).then_some(()));
    desktop.close_window();
    assert_eq!(window.wait(), Some(0));
    assert_eq!(status(&desktop.user), json!({"running": false}));
}

#[test]
fn a_hub_that_cannot_start_tells_the_windows_terminal_why() {
    let user = User::new();
    std::fs::create_dir(user.path("data")).unwrap();
    std::fs::write(user.path("data/settings.json"), "{").unwrap();
    user.run(&[]).assert_fails(1, &["settings.json", "Correct the file"]);
}

#[test]
fn only_the_machines_user_stops_a_served_hub() {
    let user = User::new();
    assert_eq!(user.ok(&["hub", "stop"]), "No hub is running.");
    let mut hub = Hub::start(&user);
    let keys: Value = serde_json::from_slice(&std::fs::read(user.path("data/keys.json")).unwrap()).unwrap();
    let order = hub.api.with_key(&keys["agent"]).request(Method::POST, "/api/local/hub");
    assert_eq!(answer(order.json(&json!({"order": "stop"}))).0, 403);
    assert_eq!(user.ok(&["hub", "stop"]), "Stopped the hub.");
    assert_eq!(hub.process.wait(), Some(0));
}

#[test]
fn a_folder_called_hub_still_opens() {
    let _turn = graphics_turn();
    let desktop = Desktop::start(User::new());
    desktop.user.run(&["hub"]).assert_fails(2, &["stop"]);
    desktop.user.repository("hub", &[("README.md", b"Hello\n")]);
    assert_eq!(desktop.user.ok(&["hub", "status"]), "No hub is running.");
    desktop.open(&["hub"], "hub");
}
