//! A Wayland compositor with no X server, for the real window.

use std::fs;

use serde_json::Value;
use wgpui::{Color, Rect};

use super::picture::{from_png, has_color};
use super::{Running, User, eventually, finish};

const CONFIGURATION: &str = "xwayland disable\ndefault_border none\noutput * resolution 1280x800\n";

pub(crate) struct Sway {
    pub user: User,
    _compositor: Running,
    _keyboard: Running,
}

impl Sway {
    pub(crate) fn start(user: User) -> Self {
        fs::write(user.path("sway.conf"), CONFIGURATION).unwrap();
        let socket = user.path("sway.sock");
        let user = user.with("SWAYSOCK", socket.to_str().unwrap());
        // Sway refuses to run as root, so it gets another id in a namespace of its own.
        let mut sway = user.program("unshare");
        sway.args(["--map-user=1000", "--map-group=1000", "sway", "--config", "sway.conf"]);
        let compositor =
            Running::start(sway.envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman")]));
        eventually("sway listens", || (socket.exists() && user.path("wayland-1").exists()).then_some(()));
        let user = user.with("WAYLAND_DISPLAY", "wayland-1");
        // A seat with no keyboard gives no window the focus.
        let keyboard = Running::start(user.program("wtype").args(["-s", "600000"]));
        Self { user, _compositor: compositor, _keyboard: keyboard }
    }

    pub(crate) fn command(&self, command: &str) {
        assert_eq!(finish(self.user.program("swaymsg").arg(command)).code, 0);
    }

    #[track_caller]
    pub(crate) fn wait_for_title(&self, title: &str) {
        fn has(node: &Value, title: &str) -> bool {
            node["name"] == title || node["nodes"].as_array().unwrap().iter().any(|node| has(node, title))
        }
        let tree = || finish(self.user.program("swaymsg").args(["-t", "get_tree"])).json();
        eventually(title, || has(&tree(), title).then_some(()));
    }

    /// The arguments are wtype's. Each run brings its own layout, which the window needs a moment to take up.
    pub(crate) fn press(&self, keys: &[&str]) {
        assert_eq!(finish(self.user.program("wtype").args(["-s", "300"]).args(keys)).code, 0);
    }

    #[track_caller]
    pub(crate) fn wait_for_color(&self, what: &str, area: Rect, color: Color) {
        let screen = || from_png(&self.user.program("grim").arg("-").output().unwrap().stdout);
        eventually(what, || has_color(&screen(), area, color).then_some(()));
    }
}
