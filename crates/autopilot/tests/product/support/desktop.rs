//! A display for the real window, with real keys and clicks. What it shows is read from its pixels.

use wgpui::{Color, Rect};
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};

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
    pub(crate) fn focus(&self, title: &str) {
        eventually(title, || {
            (self.xdotool(&["search", "--onlyvisible", "--name", title, "windowfocus", "--sync"]) == 0)
                .then_some(())
        });
    }

    /// Asks the focused window to close, as a window manager does for its close button.
    pub(crate) fn close_window(&self) {
        let (_, display) = self.user.variables.iter().find(|(name, _)| *name == "DISPLAY").unwrap();
        let (server, _) = x11rb::connect(Some(display)).unwrap();
        let atom = |name: &str| server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let window = server.get_input_focus().unwrap().reply().unwrap().focus;
        let event =
            ClientMessageEvent::new(32, window, atom("WM_PROTOCOLS"), [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
        server.send_event(false, window, EventMask::NO_EVENT, event).unwrap().check().unwrap();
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
