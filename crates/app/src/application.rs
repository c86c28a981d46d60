//! Joins the model to the toolkit: events become messages, and effects become commands.

use std::time::Duration;

use autopilot_model::browser::InnerLink;
use autopilot_model::modals::quit::{self, Occasion};
use autopilot_model::sidebar::SidebarMessage;
use autopilot_model::stores::hub_tie::HubTie;
use autopilot_model::{Decode, Effect, FileMessage, FocusTarget, Launch, Message, Model, ScrollTarget};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::Request;
use autopilot_text::plain::plain;
use wgpui::{
    Application, Command, Context, Element, Environment, Event, Id, ItemKey, KeyPress, Mark, Notification,
    Point, Scroll, SystemColors, Time, Ui,
};

use crate::screens::{inbox, repository, room, search};
use crate::theme::{Theme, size};
use crate::view::{ViewContext, has_room_for_details, sidebar_width};
use crate::views::{approval, changes, conversation, find, frame_times, thread};
use crate::{fonts, keys, root};

const SAVED_FILE_NAME: &str = "autopilot-output.txt";

/// Work for the platform.
#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    Request(Request),
    /// Store a value under a key, or remove it.
    Store(String, Option<String>),
    /// Send this message after a while.
    After(Duration, Message),
    /// Let the user choose image files, and answer with a [`FileMessage`] for each.
    PickImages,
    /// Answer with [`FileMessage::Decoded`], whose pixels are a [`wgpui::Image`].
    Decode(Decode),
    /// Subscribe to Web Push from the hub with this public key, and answer with the settings' `Subscribed`.
    Subscribe(String),
    /// Leave the page for the hub's sign-in with GitHub.
    SignIn(autopilot_model::SignInFor),
}

#[derive(Debug)]
pub struct Autopilot {
    pub model: Model,
}

impl Autopilot {
    /// The interface, started at `now`, with its first tasks waiting.
    pub fn start(launch: Launch, environment: Environment, now: Time) -> Ui<Self> {
        let model = Model::new(launch).with_narrow_screen(environment.viewport.width < size::NARROW_BELOW);
        let mut ui = Ui::new(Self { model }, fonts::bundled(), environment);
        ui.send(Message::Started, now);
        ui
    }
}

fn command(effect: Effect) -> Command<Task> {
    match effect {
        Effect::Request(request) => Command::Run(Task::Request(request)),
        Effect::Store(key, value) => Command::Run(Task::Store(key, value)),
        Effect::After(delay, timer) => Command::Run(Task::After(delay, timer.into())),
        Effect::Scroll(target) => scroll(target),
        Effect::Copy(text) => Command::Copy(text),
        Effect::Save(text) => Command::Save(SAVED_FILE_NAME.to_owned(), text),
        Effect::PickImages => Command::Run(Task::PickImages),
        Effect::Decode(decode) => Command::Run(Task::Decode(decode)),
        Effect::Announce(text) => Command::Announce(plain(&text).into_owned()),
        Effect::FocusFind => Command::Focus(find::field_id()),
        Effect::FocusRequest(approval) => Command::Focus(approval::reason_id(&approval)),
        Effect::FocusReply(id) => Command::Focus(inbox::reply_id(&id)),
        Effect::Focus(target) => Command::Focus(focus_id(&target)),
        Effect::Notify(autopilot_model::Notification { tag, title, body }) => Command::Notify(Notification {
            tag,
            title: plain(&title).into_owned(),
            body: plain(&body).into_owned(),
        }),
        Effect::Subscribe(public_key) => Command::Run(Task::Subscribe(public_key)),
        Effect::SignIn(purpose) => Command::Run(Task::SignIn(purpose)),
        Effect::AskToNotify => Command::AskToNotify,
    }
}

fn focus_id(target: &FocusTarget) -> Id {
    match target {
        FocusTarget::Composer(id) => conversation::composer_id(id),
        FocusTarget::Changes(task) => changes::list_id(task),
        FocusTarget::PageField => repository::field_id(),
        FocusTarget::Search => search::field_id(),
        FocusTarget::ChangesSearch => changes::search_field_id(),
        FocusTarget::CommentDraft(task, draft) => changes::draft_field_id(task, *draft),
    }
}

fn scroll(target: ScrollTarget) -> Command<Task> {
    let (list, scroll) = match target {
        ScrollTarget::Thread(id, bookmark) => {
            (thread::list_id(&id), bookmark.map_or(Scroll::End, thread::scroll_to))
        }
        ScrollTarget::Match(id, spot) => (thread::list_id(&id), Scroll::Center(thread::mark(spot))),
        ScrollTarget::Activity(id, seq) => (room::activity::list_id(&id), Scroll::Reveal(seq.0.into())),
        ScrollTarget::Changes(task, destination) => {
            (changes::list_id(&task), changes::scroll_to(destination))
        }
        ScrollTarget::Commit(page, destination) => {
            (repository::list_id(page), changes::scroll_to(destination))
        }
        ScrollTarget::Line { page, index, piece } => {
            let item = index as ItemKey;
            let center = |row| Scroll::Center(Mark { item, row, part: 0, byte: 0 });
            (repository::list_id(page), piece.map_or(Scroll::Reveal(item), center))
        }
        ScrollTarget::Row { list, index } => (Id::new(list), Scroll::Reveal(index as ItemKey)),
    };
    Command::Scroll(list, scroll)
}

impl Application for Autopilot {
    type Message = Message;
    type Effect = Task;

    fn update(&mut self, message: Message, now: Time) -> Vec<Command<Task>> {
        self.model.update(message, Timestamp(now.0)).into_iter().map(command).collect()
    }

    fn affects_view(&self, message: &Message) -> bool {
        message.affects_view(&self.model.stores)
    }

    fn mainly_affects(&self, message: &Message) -> Option<Id> {
        message.streams_into(&self.model.stores).map(|id| thread::list_id(&id.clone().into()))
    }

    fn user_input(&self, now: Time) -> Option<Message> {
        Message::for_input(&self.model.stores, Timestamp(now.0))
    }

    fn view(&self, context: &Context) -> Element<'_, Message> {
        root::view(ViewContext::new(&self.model, context))
    }

    fn view_around(&self, id: Id, context: &Context) -> Element<'_, Message> {
        root::view_around(id, ViewContext::new(&self.model, context))
    }

    fn pace_view(&self, pace: &wgpui::Pace, context: &Context) -> Option<Element<'_, Message>> {
        let theme = Theme::choose(self.model.appearance(), &context.environment);
        self.model.stores.preferences.shows_frame_times.then(|| frame_times::view(pace, theme))
    }

    /// The chord that answers a request works from that request's fields too.
    fn takes_first(&self, press: KeyPress) -> bool {
        press.key == wgpui::Key::Enter && press.modifiers.command
    }

    fn key(&self, press: KeyPress) -> Option<Message> {
        self.model.command_for(keys::keystroke(press)?).map(Message::Command)
    }

    fn pointer(&self, position: Option<Point>, environment: &Environment) -> Option<Message> {
        let is_on_sidebar =
            position.is_some_and(|at| at.x < sidebar_width(&self.model, environment.viewport));
        (is_on_sidebar != self.model.sidebar.is_pointed_at)
            .then(|| SidebarMessage::PointedAt(is_on_sidebar).into())
    }

    fn fit(&self, environment: &Environment) -> Option<Message> {
        let has_room = has_room_for_details(&self.model, environment.viewport);
        (has_room != self.model.stores.preferences.has_room_for_details)
            .then_some(Message::RoomForDetails(has_room))
    }

    fn link(&self, address: &str) -> Option<Message> {
        InnerLink::parse(address).map(Message::Link)
    }

    fn event(&self, event: Event) -> Message {
        match event {
            Event::File(name, content) => Message::File(FileMessage::Dropped(name, content.map(Into::into))),
            Event::Focused(is_focused) => Message::Focused(is_focused),
            Event::NotificationOpened(tag) => Message::NotificationOpened(tag),
            // Threads and diffs copy their own selections, and only a repository's pages have other text to select.
            Event::Copy(marks) => {
                Message::Copy(repository::excerpt(&self.model, &marks).unwrap_or_default().into())
            }
            Event::Saved(result) => Message::Saved(result),
            Event::Navigated(address) => Message::Navigated(address),
        }
    }

    fn close_message(&self) -> Option<Message> {
        let ask = autopilot_model::command::Command::Quit(Occasion::Closing);
        quit::needs_asking(&self.model.stores).then(|| ask.into())
    }

    fn is_finished(&self) -> bool {
        self.model.stores.hub_tie == HubTie::Leaving
    }

    fn colors(&self, environment: &Environment) -> SystemColors {
        Theme::choose(self.model.appearance(), environment).system_colors()
    }

    fn address(&self) -> String {
        self.model.screens.address()
    }

    fn replaces_address(&self, before: &str) -> bool {
        self.model.refines_address(before)
    }

    fn title(&self) -> String {
        let mut title = "Autopilot".to_owned();
        if let Some(subject) = self.model.title() {
            title = format!("{} – {title}", subject.replace(char::is_control, " "));
        }
        match self.model.stores.inbox.items().len() {
            0 => title,
            waiting => format!("({waiting}) {title}"),
        }
    }
}
