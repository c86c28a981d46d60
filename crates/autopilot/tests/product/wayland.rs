//! The real window under sway.

use autopilot_app::theme::DARK;
use wgpui::Rect;

use crate::support::sway::Sway;
use crate::support::{Running, User, eventually, graphics_turn};

const STATUS_DOT: Rect = Rect::new(277.0, 48.0, 16.0, 20.0);

#[test]
fn the_window_takes_typing_and_a_paste_and_goes_on_while_it_is_on_another_workspace() {
    let _turn = graphics_turn();
    let sway = Sway::start(User::new());
    let user = &sway.user;
    let _window = Running::start(&mut user.autopilot(&[]));
    eventually("the room list is loaded", || user.path("data/client/v1.rooms.json").exists().then_some(()));
    let room = user.ok(&["create-room", "release"]);
    let set_status = |status| {
        user.ok(&[
            "push-event",
            &room,
            "coder",
            "status_change",
            "--data",
            &format!(r#"{{"status": "{status}"}}"#),
        ]);
    };
    set_status("idle");
    sway.wait_for_color("the dot is yellow", STATUS_DOT, DARK.warning);

    let _clipboard = Running::start(user.program("wl-copy").args(["--foreground", "pasted"]));
    sway.press(&["typed and "]);
    sway.press(&["-M", "ctrl", "v", "-m", "ctrl", "-k", "Return"]);
    let sent = eventually("the message is sent", || user.run(&["poll", &room]).json().get(0).cloned());
    assert_eq!(sent["content"], "typed and pasted");

    sway.command("workspace 2");
    for round in 0..5 {
        set_status("working");
        let name = format!("round {round}");
        user.ok(&["rename-room", &room, &name]);
        sway.wait_for_title(&format!("{name} – Autopilot"));
    }
    sway.command("workspace 1");
    sway.wait_for_color("the dot is green", STATUS_DOT, DARK.success);
}
