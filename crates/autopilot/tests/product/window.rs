//! The real window, under Xvfb, with real keys and clicks.

use autopilot_app::theme::DARK;
use wgpui::Rect;

use crate::support::agents::is_running;
use crate::support::desktop::Desktop;
use crate::support::github::GitHub;
use crate::support::{Running, User, eventually, finish, graphics_turn};

/// Where the overlay's cards have their marks, and where a room has its status bar and its cards' marks.
const OVERLAY_MARKS: Rect = Rect::new(845.0, 100.0, 30.0, 630.0);
const STATUS_DOT: Rect = Rect::new(277.0, 48.0, 16.0, 20.0);
const ROOM_MARKS: Rect = Rect::new(1046.0, 90.0, 80.0, 400.0);

fn wait_for_start_view(desktop: &Desktop) {
    desktop.wait_until("the field has the focus", Rect::new(450.0, 150.0, 600.0, 90.0), DARK.accent, true);
}

#[test]
fn a_repository_is_typed_explored_dismissed_and_reopened() {
    let _turn = graphics_turn();
    let github = GitHub::start();
    let desktop = Desktop::start(github.user());
    let _window = desktop.open(&[], "Autopilot");
    wait_for_start_view(&desktop);
    desktop.enter("octo/widgets");
    desktop.wait_until("cards get their ticks", OVERLAY_MARKS, DARK.success, true);

    desktop.xdotool(&["key", "Escape"]);
    desktop.wait_until("the overlay goes", OVERLAY_MARKS, DARK.success, false);
    desktop.xdotool(&["mousemove", "1210", "20", "click", "1"]);
    desktop.wait_until("the overlay is back", OVERLAY_MARKS, DARK.success, true);
}

#[test]
fn the_overlay_runs_against_an_existing_worker() {
    let _turn = graphics_turn();
    let desktop = Desktop::start(User::new());
    let _window =
        desktop.open(&["octo/widgets", "--url", &crate::worker::start(), "--key", "good"], "octo/widgets");
    desktop.wait_until("cards get their ticks", OVERLAY_MARKS, DARK.success, true);
}

#[test]
fn events_from_another_terminal_show_at_once_and_a_restart_keeps_the_draft() {
    let _turn = graphics_turn();
    let desktop = Desktop::start(User::new());
    let mut window = desktop.open(&[], "Autopilot");
    wait_for_start_view(&desktop);
    let user = &desktop.user;
    // The first room opens by itself only if the window's list was loaded, and empty, before it.
    eventually("the room list is loaded", || user.path("data/client/v1.rooms.json").exists().then_some(()));
    let room = user.ok(&["create-room", "release"]);
    user.ok(&["push-event", &room, "coder", "status_change", "--data", r#"{"status": "idle"}"#]);
    desktop.wait_until("the dot is yellow", STATUS_DOT, DARK.warning, true);
    user.ok(&["push-event", &room, "coder", "status_change", "--data", r#"{"status": "working"}"#]);
    desktop.wait_until("the dot is green", STATUS_DOT, DARK.success, true);
    desktop.wait_until("there is no card yet", ROOM_MARKS, DARK.success, false);
    user.ok(&["push-event", &room, "coder", "tool_use", "--data", r#"{"tool": "Edit"}"#]);
    desktop.wait_until("there is a card", ROOM_MARKS, DARK.success, true);

    desktop.xdotool(&["type", "half a"]);
    eventually("the draft is stored", || {
        let files = std::fs::read_dir(user.path("data/client")).ok()?.flatten().map(|file| file.path());
        let mut values = files.filter(|path| path.extension().is_some_and(|ending| ending == "json"));
        values.find(|path| std::fs::read_to_string(path).is_ok_and(|value| value.contains("half a")))
    });
    window.kill();
    let _window = desktop.open(&[], "release");
    desktop.wait_until("the room is back", ROOM_MARKS, DARK.success, true);
    desktop.enter(" thought");
    let sent = eventually("the message is sent", || user.run(&["poll", &room]).json().get(0).cloned());
    assert_eq!(sent["content"], "half a thought");
}

#[test]
fn no_display_and_no_gpu_each_name_a_remedy() {
    User::new().run(&[]).assert_fails(1, &["no display", "autopilot serve", "--screenshot"]);
    let without_drivers = User::new().with("WGPU_BACKEND", "vulkan").with("VK_ICD_FILENAMES", "/nonexistent");
    without_drivers
        .run(&["--screenshot", "out.png"])
        .assert_fails(1, &["no usable GPU", "mesa-vulkan-drivers"]);
    Desktop::start(without_drivers).user.run(&[]).assert_fails(1, &["no usable GPU", "autopilot serve"]);
}

#[test]
fn two_windows_started_at_once_share_one_hub_and_the_last_takes_it_over() {
    let _turn = graphics_turn();
    let desktop = Desktop::start(User::new());
    let user = &desktop.user;
    let mut windows = [(); 2].map(|()| Running::start(&mut user.autopilot(&[])));
    let count = || {
        finish(user.program("xdotool").args(["search", "--onlyvisible", "--name", "Autopilot"]))
            .stdout
            .lines()
            .count()
    };
    eventually("both are open", || (count() == 2).then_some(()));
    let room = user.ok(&["create-room", "release"]);
    user.ok(&["send-message", &room, "ada", "Before"]);
    let hub = user.run(&["hub", "status", "--json"]).json()["pid"].to_string();
    let parent = finish(user.program("ps").args(["-o", "ppid=", "-p", &hub])).stdout;
    let owners = windows.each_ref().map(|window| window.id().to_string() == parent.trim());
    assert_ne!(owners[0], owners[1]);
    windows[usize::from(owners[1])].kill();
    eventually("its hub ends with it", || (!is_running(&hub)).then_some(()));
    eventually("the other is the hub", || {
        (user.run(&["send-message", &room, "ada", "After"]).code == 0).then_some(())
    });
    assert_eq!(user.run(&["poll", &room]).json().as_array().unwrap().len(), 2);
}

#[test]
fn a_damaged_draft_is_set_aside_and_the_window_outlives_shrinking_to_a_pixel() {
    let _turn = graphics_turn();
    let desktop = Desktop::start(User::new());
    let folder = desktop.user.path("data/client");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("v1.settings.json"), "{\"appearance\": \"li").unwrap();
    let _window = desktop.open(&[], "Autopilot");
    let bulletin = Rect::new(273.0, 44.0, 40.0, 36.0);
    desktop.wait_until("it says so", bulletin, DARK.warning, true);
    for (size, is_shown) in [(["1", "1"], false), (["1280", "800"], true)] {
        desktop.xdotool(&["getwindowfocus", "windowsize", "--sync", size[0], size[1]]);
        desktop.wait_until("it is drawn at that size", bulletin, DARK.warning, is_shown);
    }
    let kept = std::fs::read_dir(folder)
        .unwrap()
        .flatten()
        .find(|file| file.path().extension().unwrap() == "damaged");
    assert_eq!(std::fs::read_to_string(kept.unwrap().path()).unwrap(), "{\"appearance\": \"li");
}

#[test]
fn a_shortcut_works_under_a_russian_layout() {
    let _turn = graphics_turn();
    let desktop = Desktop::start(User::new());
    assert_eq!(finish(desktop.user.program("setxkbmap").arg("ru")).code, 0);
    let _window = desktop.open(&[], "Autopilot");
    wait_for_start_view(&desktop);
    desktop.xdotool(&["key", "ctrl+Cyrillic_sha"]);
    desktop.focus("Inbox");
}
