//! The ways of asking for a context menu that the platform reports. The toolkit times a long press itself.

use wgpui::{Application, Point, Time, Ui};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MenuTrigger {
    RightClick(Point),
    /// The Menu key or Shift+F10.
    Key,
}

impl MenuTrigger {
    /// Says whether `ui` had a use for it.
    pub(crate) fn apply<App: Application>(self, ui: &mut Ui<App>, now: Time) -> bool {
        match self {
            Self::RightClick(point) => ui.context_menu_at(point, now),
            Self::Key => ui.context_menu_at_focus(now),
        }
    }
}
