//! The autopilot overlay: a chat pane over a dimmed view.

use autopilot_model::intro::State;
use autopilot_model::launcher::LaunchMessage;
use autopilot_model::repository::{Repository, talk};
use autopilot_model::{Message, Model, words};
use autopilot_protocol::Timestamp;
use wgpui::{Context, Edges, Id, Key, KeyPress, Point, Rect, Role, Size, column, row, text};

use super::overlay::{self, Frame};
use super::thread::ThreadView;
use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::widgets::{Button, Element, Look, composer, icon, notice, spacer, text_field};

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

    pub(crate) fn thread_id(&self) -> Id {
        Id::new(("overlay", self.repository.number))
    }

    pub(crate) fn view(&self, model: &'a Model, look: Look, context: &Context) -> Option<Element<'a>> {
        let overlay = &self.repository.overlay;
        let thread = ThreadView::new(&overlay.conversation, model, look).list();
        let frame = Frame {
            title: "Autopilot",
            widest: WIDEST,
            visibility: overlay.visibility(),
            close: Message::HideOverlay,
        };
        let content = super::find::bar(model, look)
            .into_iter()
            .chain([wgpui::list(self.thread_id(), thread), self.footer(model, look)]);
        frame.view(
            icon(Icon::Navigation, look.theme.accent),
            self.details(look, context),
            content,
            look,
            context,
        )
    }

    fn details(&self, look: Look, context: &Context) -> Vec<Element<'static>> {
        let faint = look.theme.control().color(look.theme.faint);
        let (progress, explored_at) = match self.repository.intro.state() {
            State::Greeting => ("Starting…".to_owned(), None),
            State::Fetching(phase) => (format!("{}…", phase.title()), None),
            State::Failed(_) => (self.repository.title(), None),
            State::Complete => (self.repository.title(), self.repository.explored_at()),
        };
        let age = explored_at.map(|at| {
            let (age, lasts) = words::age(Timestamp(context.now.0).since(at));
            let age = if look.is_narrow { age } else { format!("Explored {age}") };
            [
                text(age, look.theme.metadata()).expires(context.now + lasts),
                Button::new("Refresh", Message::Refresh).icon_only(Icon::Refresh).view(look),
            ]
        });
        [text(progress, faint).ellipsis(), spacer()].into_iter().chain(age.into_iter().flatten()).collect()
    }

    fn footer(&self, model: &Model, look: Look) -> Element<'static> {
        let (theme, repository) = (look.theme, self.repository);
        let footer =
            column().key("footer").gap(space::S).padding(Edges { top: space::S, ..Edges::all(space::L) });
        let retry = Button::new("Try again", Message::Refresh);
        if matches!(repository.intro.state(), State::Failed(_)) {
            let remedies = [Button::new("Pick another", Message::ShowStart).outlined(), retry.filled()];
            return footer
                .child(row().justify_end().gap(space::S).children(remedies.map(|button| button.view(look))));
        }
        let agent = model.connected_agent();
        let start = Button::new(
            if agent.is_some() { "New agent" } else { "Start Claude" },
            LaunchMessage::Start(None),
        )
        .icon(Icon::Play);
        let open = Button::new(
            agent.map_or_else(|| "Earlier conversations".to_owned(), |agent| format!("Open {agent}")),
            LaunchMessage::Open,
        );
        let (main, other) = if agent.is_some() {
            (open.icon(Icon::Robot), Some(start))
        } else {
            (start, model.repository_room().map(|_| open))
        };
        let buttons = [
            (!repository.exploration.failed.is_empty()).then_some(retry),
            other,
            Some(if repository.draft.trim().is_empty() { main.filled() } else { main.outlined() }),
        ];
        let actions = (!repository.intro.is_working()).then(|| {
            row()
                .key("actions")
                .wrap()
                .justify_end()
                .gap(space::S)
                .children(buttons.into_iter().flatten().map(|button| button.view(look)))
        });
        let complaint = repository.complaint.as_ref().map(|complaint| {
            notice(Icon::Warning, complaint, theme.metadata().color(theme.danger)).role(Role::Alert)
        });
        let field = text_field(
            &repository.draft,
            "Ask, or type / for commands",
            Message::QuestionChanged,
            Message::Ask,
            theme,
        );
        footer.children(self.commands(look).or(actions)).children(complaint).child(composer(
            Id::new("question"),
            field,
            None,
            look,
        ))
    }

    fn commands(&self, look: Look) -> Option<Element<'static>> {
        let theme = look.theme;
        let command = |(name, argument, purpose): (&str, &str, &str)| {
            row()
                .key(name)
                .height(look.target(size::ROW))
                .padding(Edges::xy(space::M, 0.0))
                .radius(radius::CONTROL)
                .hover(theme.hover)
                .role(Role::Button)
                .label(format!("{name}: {purpose}"))
                .on_activate(Message::QuestionChanged(format!("{name} ")))
                .child(text(format!("{name} {argument}"), theme.code()).width(COMMAND_WIDTH))
                .child(text(purpose, theme.control().color(theme.muted)).ellipsis())
        };
        let commands: Vec<_> = talk::suggestions(&self.repository.draft).map(command).collect();
        let menu = column()
            .key("commands")
            .padding(Edges::all(space::XS))
            .background(theme.raised)
            .border(Edges::all(1.0), theme.hairline)
            .radius(radius::CONTROL);
        (!commands.is_empty()).then(|| menu.children(commands))
    }
}
