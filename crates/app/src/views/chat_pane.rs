//! The autopilot overlay: a chat pane over a dimmed view.

use autopilot_model::command::Command;
use autopilot_model::intro::State;
use autopilot_model::modals::picker::Picker;
use autopilot_model::repository::{Repository, exchange};
use autopilot_model::screens::{ScreenKind, repository};
use autopilot_model::stores::launcher::AgentLaunch;
use autopilot_model::{Action, Message, ThreadId, words};
use autopilot_text::plain::plain;
use wgpui::{Edges, Id, Key, KeyPress, Point, Rect, Role, Size, column, row, text};

use super::find;
use super::overlay::{self, Frame};
use super::thread::ThreadView;
use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, Extras, composer, error_notice, icon, notice, spacer, text_field};

const WIDEST: f32 = 600.0;
const COMMAND_WIDTH: f32 = 112.0;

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
        overlay::bounds(viewport, WIDEST)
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

    pub(crate) fn view(&self, cx: ViewContext<'a>) -> Option<Element<'a>> {
        let overlay = &self.repository.overlay;
        let id = ThreadId::Overlay(self.repository.number);
        let find_bar = find::bar(&id, cx);
        let thread = ThreadView::new(id, overlay.thread(), &overlay.conversation.state, cx).view();
        let frame = Frame {
            title: "Autopilot",
            widest: WIDEST,
            visibility: overlay.visibility(),
            close: Message::HideOverlay,
        };
        let content = find_bar.into_iter().chain([thread, self.footer(cx)]);
        frame.view(icon(Icon::Navigation, cx.look.theme.accent), self.details(cx), content, cx)
    }

    fn details(&self, cx: ViewContext<'_>) -> Vec<Element<'static>> {
        let look = cx.look;
        let faint = look.theme.control().color(look.theme.faint);
        let (progress, explored_at) = match self.repository.intro.state() {
            State::Greeting => ("Starting…".to_owned(), None),
            State::Fetching(phase) => (format!("{}…", phase.title()), None),
            State::Failed(_) => (self.repository.title(), None),
            State::Complete => (self.repository.title(), self.repository.explored_at()),
        };
        let age = explored_at.map(|at| {
            let (age, lasts) = words::age(cx.timestamp().since(at));
            let age = if look.is_narrow { age } else { format!("Explored {age}") };
            [
                text(age, look.theme.metadata()).expires(cx.now + lasts),
                Button::new("Refresh", repository::Message::Refresh).icon_only(Icon::Refresh).view(look),
            ]
        });
        [text(progress, faint).ellipsis(), spacer()].into_iter().chain(age.into_iter().flatten()).collect()
    }

    fn footer(&self, cx: ViewContext<'_>) -> Element<'static> {
        let look = cx.look;
        let theme = look.theme;
        let footer =
            column().key("footer").gap(space::S).padding(Edges { top: space::S, ..Edges::all(space::L) });
        if matches!(self.repository.intro.state(), State::Failed(_)) {
            let remedies =
                [Button::new("Pick another", Command::Show(ScreenKind::Start)).outlined(), retry().filled()];
            return footer
                .child(row().justify_end().gap(space::S).children(remedies.map(|button| button.view(look))));
        }
        let error =
            self.repository.draft_error.as_ref().map(|error| error_notice(error, theme.metadata(), theme));
        let placeholder = "Ask, or type / for commands";
        let on_change = repository::Message::QuestionChanged;
        let field =
            text_field(&self.repository.draft, placeholder, on_change, repository::Message::Ask, theme);
        let composer = composer(
            Id::new("question"),
            field,
            repository::Message::RecallQuestion,
            Extras::default(),
            look,
        );
        footer
            .children(outdated_notice(self.repository, look))
            .children(self.commands(look).or_else(|| self.actions(cx)))
            .children(error)
            .child(composer.map(Message::from))
    }

    /// What to do next, once the intro is over.
    fn actions(&self, cx: ViewContext<'_>) -> Option<Element<'static>> {
        let Repository { intro, target, exploration, draft, .. } = self.repository;
        if intro.is_working() {
            return None;
        }
        let rooms = &cx.model.stores.rooms;
        let choose = |label| Button::new(label, Message::OpenPicker(Picker::Agents(None))).opens_list();
        let open = |label: String| Button::new(label, repository::Message::OpenWorkbench);
        let mut buttons = Vec::new();
        if !exploration.failed.is_empty() {
            buttons.push(retry());
        }
        let main = if let Some(agent) = rooms.connected_agent(target) {
            buttons.push(choose("New agent"));
            open(format!("Open {agent}")).icon(Icon::Robot)
        } else {
            if rooms.of_repository(target).is_some() {
                buttons.push(open("Earlier conversations".to_owned()));
            }
            buttons.push(choose("Other agents"));
            Button::new("Start Claude", Action::StartAgent(AgentLaunch::Default)).icon(Icon::Play)
        };
        buttons.push(if draft.trim().is_empty() { main.filled() } else { main.outlined() });
        let buttons = buttons.into_iter().map(|button| button.view(cx.look));
        Some(row().key("actions").wrap().justify_end().gap(space::S).children(buttons))
    }

    fn commands(&self, look: Look) -> Option<Element<'static>> {
        let theme = look.theme;
        let command = |(index, (name, argument, purpose)): (usize, (&str, &str, &str))| {
            let is_selected = index == self.repository.selected_command;
            row()
                .key(name)
                .height(look.target(size::ROW))
                .padding(Edges::xy(space::M, 0.0))
                .radius(radius::CONTROL)
                .when(is_selected, |row| row.background(theme.hover))
                .hover(theme.hover)
                .role(Role::Button)
                .selected(is_selected)
                .label(format!("{name}: {purpose}"))
                .on_activate(repository::Message::QuestionChanged(format!("{name} ")).into())
                .child(text(format!("{name} {argument}"), theme.code()).width(COMMAND_WIDTH))
                .child(text(purpose, theme.control().color(theme.muted)).ellipsis())
        };
        let commands: Vec<_> =
            exchange::suggestions(&self.repository.draft).enumerate().map(command).collect();
        let menu = column()
            .key("commands")
            .padding(Edges::all(space::XS))
            .background(theme.raised)
            .border(Edges::all(1.0), theme.hairline)
            .radius(radius::CONTROL);
        (!commands.is_empty()).then(|| menu.children(commands))
    }
}

/// Says what a refresh could not read, and why.
pub(crate) fn outdated_notice(repository: &Repository, look: Look) -> Option<Element<'static>> {
    let outdated = repository.outdated.as_ref()?;
    let words = outdated.describe(&look.clock(outdated.found_at));
    Some(
        notice(Icon::Warning, &plain(&words), look.theme.metadata().color(look.theme.warning))
            .role(Role::Alert),
    )
}

fn retry() -> Button<Message> {
    Button::new("Try again", repository::Message::Refresh)
}
