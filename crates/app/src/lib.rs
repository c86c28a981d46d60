//! Autopilot's views, theme and key map. The desktop and the browser both run [`Autopilot`], so no view is written twice.

mod fonts;
mod icon;
mod keys;
#[cfg(feature = "samples")]
pub mod samples;
pub mod theme;
mod views;
mod widgets;

use std::time::Duration;

use autopilot_model::inbox::InboxMessage;
use autopilot_model::{Effect, Launch, Message, Model, Screen, ScrollTarget};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{RecordingSource, Request};
use autopilot_text::plain::plain;
use wgpui::{
    Application, Command, Context, Element, Environment, Event, KeyPress, Notification, Scroll, SystemColors,
    Time, Ui,
};

pub use views::chat_pane::AutopilotChatPane;

use theme::Theme;

/// Work for the platform.
#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    /// Ask the network.
    Request(Request),
    /// Store a value under a key, or remove it.
    Store(String, Option<String>),
    /// Send this message after a while.
    After(Duration, Message),
}

/// The application.
#[derive(Debug)]
pub struct Autopilot {
    /// Its state.
    pub model: Model,
}

impl Autopilot {
    /// The interface, started at `now`, with its first tasks waiting.
    pub fn start(launch: Launch, environment: Environment, now: Time) -> Ui<Self> {
        let mut ui = Ui::new(Self { model: Model::new(launch) }, fonts::bundled(), environment);
        ui.send(Message::Started, now);
        ui
    }

    fn command(&self, effect: Effect) -> Command<Task> {
        match effect {
            Effect::Request(request) => Command::Run(Task::Request(request)),
            Effect::Store(key, value) => Command::Run(Task::Store(key, value)),
            Effect::After(delay, message) => Command::Run(Task::After(delay, message)),
            Effect::Notify(autopilot_model::Notification { tag, title, body }) => {
                Command::Notify(Notification {
                    tag,
                    title: plain(&title).into_owned(),
                    body: plain(&body).into_owned(),
                })
            }
            Effect::AskToNotify => Command::AskToNotify,
            Effect::FocusRequest(approval) => Command::Focus(views::approval::reason_id(&approval)),
            Effect::Scroll(ScrollTarget::Item(index)) => {
                Command::Scroll(views::inbox::list_id(), Scroll::Reveal(index as u128))
            }
            Effect::Scroll(ScrollTarget::Lane(index)) => {
                Command::Scroll(views::timeline::list_id(), Scroll::Reveal(index as u128))
            }
            Effect::Copy(text) => Command::Copy(text),
            Effect::Save(text) => Command::Save("autopilot-output.txt".to_owned(), text),
            Effect::Announce(words) => Command::Announce(plain(&words).into_owned()),
            Effect::FocusFind => Command::Focus(views::find::field_id()),
            Effect::Scroll(ScrollTarget::Match(spot)) => {
                Command::Scroll(views::thread_id(&self.model), Scroll::Center(views::thread::mark(spot)))
            }
            Effect::Scroll(ScrollTarget::Command(index)) => {
                Command::Scroll(views::palette::list_id(), Scroll::Reveal(index as u128))
            }
            Effect::Scroll(ScrollTarget::Thread(bookmark)) => Command::Scroll(
                views::thread_id(&self.model),
                bookmark.map_or(Scroll::End, views::thread::scroll_to),
            ),
            Effect::Scroll(ScrollTarget::Activity(seq)) => {
                Command::Scroll(views::activity_id(&self.model), Scroll::Reveal(seq.into()))
            }
            Effect::Scroll(ScrollTarget::Choice(index)) => {
                Command::Scroll(views::start::list_id(), Scroll::Reveal(index as u128))
            }
        }
    }
}

impl Application for Autopilot {
    type Message = Message;
    type Effect = Task;

    fn update(&mut self, message: Message, now: Time) -> Vec<Command<Task>> {
        let effects = self.model.update(message, Timestamp(now.0));
        effects.into_iter().map(|effect| self.command(effect)).collect()
    }

    fn view(&self, context: &Context) -> Element<'_, Message> {
        views::root(&self.model, context)
    }

    fn view_around(&self, id: wgpui::Id, context: &Context) -> Element<'_, Message> {
        views::around(id, &self.model, context)
    }

    fn pace_view(&self, pace: &wgpui::Pace, context: &Context) -> Option<Element<'_, Message>> {
        let theme = Theme::choose(self.model.appearance(), &context.environment);
        self.model.shows_frame_times.then(|| views::pace::view(pace, theme))
    }

    fn key(&self, key: KeyPress) -> Option<Message> {
        keys::message(&self.model, key)
    }

    fn event(&self, event: Event) -> Message {
        match event {
            Event::File(name, content) => {
                Message::OpenRecording(name, content.map(|bytes| RecordingSource::Bytes(bytes.into())))
            }
            Event::Focused(is_focused) => Message::Focused(is_focused),
            Event::NotificationOpened(tag) => InboxMessage::Open(Some(tag)).into(),
            Event::Copy(marks)
                if let (None, Some(repository)) = (self.model.conversation(), &self.model.repository) =>
            {
                Message::Copy(views::repository::readme_excerpt(repository, &marks).into())
            }
            Event::Copy(marks) => {
                Message::CopyExcerpt(views::thread::spot(marks.start)..views::thread::spot(marks.end))
            }
            Event::Saved(outcome) => Message::Saved(outcome),
            Event::Navigated(address) => self.model.way_to(&address),
        }
    }

    fn colors(&self, environment: &Environment) -> SystemColors {
        Theme::choose(self.model.appearance(), environment).system_colors()
    }

    fn address(&self) -> String {
        self.model.address()
    }

    fn title(&self) -> String {
        let model = &self.model;
        let subject = match model.screen {
            Screen::Start => None,
            Screen::Inbox => Some("Inbox".to_owned()),
            Screen::Timeline => Some("Timeline".to_owned()),
            Screen::Cost => Some("Cost".to_owned()),
            Screen::Settings => Some("Settings".to_owned()),
            Screen::Repository => model.repository.as_ref().map(|repository| repository.title()),
            Screen::Room => model.rooms.open_name().map(str::to_owned),
            Screen::Replay => model.replay.as_ref().map(|replay| replay.shown().title.clone()),
        };
        let count =
            Some(model.inbox.items.len()).filter(|count| *count > 0).map(|count| format!("({count}) "));
        let subject = subject.map(|subject| format!("{} – ", subject.replace(char::is_control, " ")));
        format!("{}{}Autopilot", count.unwrap_or_default(), subject.unwrap_or_default())
    }
}
