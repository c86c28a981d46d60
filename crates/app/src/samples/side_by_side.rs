//! Conversations drawn next to each other, which holds their views to needing no "current" one.

use autopilot_model::{ConversationId, Launch, Message, Model};
use wgpui::{Application, Command, Context, Environment, Event, KeyPress, SystemColors, Time, Ui, row};

use super::basics::START;
use crate::application::{Autopilot, Task};
use crate::view::{Element, ViewContext};
use crate::views::conversation;

/// The application, with one pane for each of some conversations in place of its screen.
pub struct SideBySide {
    app: Autopilot,
    panes: Vec<ConversationId>,
}

impl SideBySide {
    /// A pane shows once its conversation has been opened.
    pub fn start(panes: Vec<ConversationId>, environment: Environment) -> Ui<Self> {
        let app = Autopilot { model: Model::new(Launch::default()) };
        let mut ui = Ui::new(Self { app, panes }, crate::fonts::bundled(), environment);
        ui.send(Message::Started, START);
        ui
    }
}

impl Application for SideBySide {
    type Message = Message;
    type Effect = Task;

    fn view(&self, context: &Context) -> Element<'_> {
        let cx = ViewContext::new(&self.app.model, context);
        let open = self.panes.iter().filter_map(|id| cx.model.stores.rooms.conversation(id));
        row().align_stretch().children(open.map(|open| conversation::view(open, None, cx)))
    }

    fn update(&mut self, message: Message, now: Time) -> Vec<Command<Task>> {
        self.app.update(message, now)
    }

    fn colors(&self, environment: &Environment) -> SystemColors {
        self.app.colors(environment)
    }

    fn key(&self, press: KeyPress) -> Option<Message> {
        self.app.key(press)
    }

    fn event(&self, event: Event) -> Message {
        self.app.event(event)
    }

    fn title(&self) -> String {
        self.app.title()
    }

    fn address(&self) -> String {
        self.app.address()
    }
}
