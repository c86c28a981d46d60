//! A display for the real window, with real keys and clicks. What it shows is read from its pixels.

use wgpui::{Color, Rect};

use super::picture::{from_xwd, has_color};
use super::{Running, User, eventually, finish};

pub(crate) struct Desktop {
    pub user: User,
    _server: Running,
}

impl Desktop {
    pub(crate) fn start(user: User) -> Self {
        let (server, display) = Running::display(&mut user.program("Xvfb"));
        Self { user: user.with("DISPLAY", display).with("WINIT_X11_SCALE_FACTOR", "1"), _server: server }
    }

    pub(crate) fn open(&self, arguments: &[&str], title: &str) -> Running {
        let window = Running::start(&mut self.user.autopilot(arguments));
        self.focus(title);
        window
    }

    /// With no window manager, keys arrive only after this.
    fn focus(&self, title: &str) {
        eventually(title, || {
            (self.xdotool(&["search", "--onlyvisible", "--name", title, "windowfocus", "--sync"]) == 0)
                .then_some(())
        });
    }

    pub(crate) fn xdotool(&self, arguments: &[&str]) -> i32 {
        finish(self.user.program("xdotool").args(arguments)).code
    }

    pub(crate) fn enter(&self, text: &str) {
        self.xdotool(&["type", text]);
        self.xdotool(&["key", "Return"]);
    }

    #[track_caller]
    pub(crate) fn wait_until(&self, what: &str, area: Rect, color: Color, is_shown: bool) {
        let screen = || from_xwd(&std::fs::read(self.user.path("Xvfb_screen0")).unwrap());
        eventually(what, || (has_color(&screen(), area, color) == is_shown).then_some(()));
    }
}
