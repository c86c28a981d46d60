//! The autopilot overlay: a chat pane over a dimmed view.

use autopilot_model::Message;
use autopilot_model::intro::State;
use autopilot_model::repository::Repository;
use wgpui::{Context, Edges, Fade, Id, Key, KeyPress, Point, Rect, Role, Size, Time, Weight, row, text};

use super::thread::ThreadView;
use crate::icon::Icon;
use crate::theme::{CLOSING, OPENING, space};
use crate::widgets::{Button, Element, Look, backdrop, header, icon, pane, spacer};

const WIDEST: f32 = 600.0;
const TOP: f32 = 60.0;

/// The overlay of an exploration. Its state, with `show`, `hide` and the ways to push an entry,
/// is the model's [`Overlay`](autopilot_model::overlay::Overlay).
pub struct AutopilotChatPane<'a> {
    repository: &'a Repository,
}

impl<'a> AutopilotChatPane<'a> {
    /// The pane over `repository`.
    pub fn new(repository: &'a Repository) -> Self {
        Self { repository }
    }

    /// Where the pane goes in a viewport.
    pub fn bounds(viewport: Size) -> Rect {
        let width = (viewport.width - 2.0 * space::S).clamp(0.0, WIDEST);
        // A small screen has no height to spare for symmetry.
        let bottom = if width < WIDEST || viewport.height < 8.0 * TOP { space::S } else { TOP };
        Rect::new(
            ((viewport.width - width) / 2.0).round(),
            TOP,
            width,
            (viewport.height - TOP - bottom).max(0.0),
        )
    }

    /// Whether the pane is shown and covers `point`.
    pub fn contains(&self, viewport: Size, point: Point) -> bool {
        self.repository.overlay.is_visible() && Self::bounds(viewport).contains(point)
    }

    /// Escape dismisses the pane, and A brings it back.
    pub fn handle_key(&self, press: KeyPress) -> Option<Message> {
        match (press.key, self.repository.overlay.is_visible()) {
            (Key::Escape, true) => Some(Message::HideOverlay),
            (Key::Character('a'), false) => Some(Message::ShowOverlay),
            _ => None,
        }
    }

    pub(crate) fn thread_id(&self) -> Id {
        Id::new(("overlay", self.repository.number))
    }

    /// The backdrop and the pane, unless they are hidden and have faded out.
    pub(crate) fn view(&self, look: Look, context: &Context) -> Option<Element<'a>> {
        let overlay = &self.repository.overlay;
        let (entering, start) = (overlay.is_visible(), Time(overlay.toggled_at().0));
        let fade = Fade { entering, start, duration: if entering { OPENING } else { CLOSING }, shift: 0.0 };
        let gone_at = (!entering).then_some(start + CLOSING);
        if gone_at.is_some_and(|gone_at| context.now >= gone_at) {
            return None;
        }
        let bounds = Self::bounds(context.environment.viewport);
        let thread = ThreadView { conversation: &overlay.conversation, clock_offset: 0, look }.list();
        let pane = pane("Autopilot", look.theme)
            .at(bounds.origin())
            .width(bounds.width)
            .height(bounds.height)
            .padding(Edges { bottom: 1.0, ..Edges::ZERO })
            .fade(Fade { shift: space::XS, ..fade })
            .child(self.header(look))
            .child(wgpui::list(self.thread_id(), thread))
            .children(self.remedies(look));
        Some(
            backdrop(Message::HideOverlay, look.theme).key("overlay").fade(fade).expires(gone_at).child(pane),
        )
    }

    fn header(&self, look: Look) -> Element<'static> {
        let theme = look.theme;
        let progress = match self.repository.intro.state() {
            State::Greeting => "Starting…".to_owned(),
            State::Fetching(phase) => format!("{}…", phase.title()),
            State::Complete | State::Failed(_) => self.repository.title(),
        };
        header(theme)
            .child(icon(Icon::Navigation, theme.accent))
            .child(text("Autopilot", theme.prose().weight(Weight::Semibold)).role(Role::Heading))
            .child(text(progress, theme.control().color(theme.faint)).ellipsis())
            .child(spacer())
            .child(Button::new("Close", Message::HideOverlay).icon_only(Icon::Cross).view(look))
    }

    fn remedies(&self, look: Look) -> Option<Element<'static>> {
        let has_failed = matches!(self.repository.intro.state(), State::Failed(_));
        let retry = Message::Explore(self.repository.target.clone());
        (has_failed || !self.repository.exploration.failed.is_empty()).then(|| {
            row()
                .justify_end()
                .gap(space::S)
                .padding(Edges::xy(space::L, space::M))
                .border(Edges { top: 1.0, ..Edges::ZERO }, look.theme.hairline)
                .child(Button::new("Pick another", Message::ShowStart).outlined().view(look))
                .child(Button::new("Try again", retry).filled().view(look))
        })
    }
}
