//! What a program gives the toolkit, and what it gets back.

use std::ops::Range;

use crate::{Element, Id, KeyPress, Mark, Pace, Scroll, Size, SystemColors, Time};

/// State that changes only through messages and is shown as a function of itself.
pub trait Application: 'static {
    /// Everything that can happen.
    type Message: Clone + 'static;
    /// Work that the application wants done outside, such as a request.
    type Effect;

    /// Applies `message`.
    fn update(&mut self, message: Self::Message, now: Time) -> Vec<Command<Self::Effect>>;

    /// Describes the screen.
    fn view(&self, context: &Context) -> Element<'_, Self::Message>;

    /// Any part of the screen that holds the list `id`. While that scrolls, nothing else is looked at.
    fn view_around(&self, _id: Id, context: &Context) -> Element<'_, Self::Message> {
        self.view(context)
    }

    /// What to lay over the screen about the latest frames. It never asks for a frame of its own.
    fn pace_view(&self, _pace: &Pace, _context: &Context) -> Option<Element<'_, Self::Message>> {
        None
    }

    /// The message for a key that no control used.
    fn key(&self, key: KeyPress) -> Option<Self::Message>;

    /// The message for something that happened to the window as a whole.
    fn event(&self, event: Event) -> Self::Message;

    /// The colours of what the toolkit draws by itself.
    fn colors(&self, environment: &Environment) -> SystemColors;

    /// The window's or tab's title.
    fn title(&self) -> String;

    /// What a browser's address holds after its `#`. Going there again sends [`Event::Navigated`].
    fn address(&self) -> String;
}

/// A consequence of an update.
#[derive(Clone, Debug, PartialEq)]
pub enum Command<Effect> {
    /// Work for whoever runs the application.
    Run(Effect),
    /// Moves the list with this id.
    Scroll(Id, Scroll),
    /// Puts text on the clipboard.
    Copy(String),
    /// Saves text as a file of this name, and answers with [`Event::Saved`].
    Save(String, String),
    /// Has a screen reader say this, once it has finished what it is saying.
    Announce(String),
    /// Gives the keyboard to this element as soon as it shows, unless the user acts first.
    Focus(Id),
    /// Shows a notification outside the window.
    Notify(Notification),
    /// Asks the user to permit notifications.
    AskToNotify,
}

/// Something that happened to the window as a whole.
#[derive(Clone, Debug)]
pub enum Event {
    /// A file of this name was dropped: its content, or why that was not read.
    File(String, Result<Vec<u8>, String>),
    /// It gained or lost the user's attention.
    Focused(bool),
    /// The user clicked the notification with this tag.
    NotificationOpened(String),
    /// The user copied this stretch of a list that has no [`List::on_copy`](crate::List::on_copy).
    Copy(Range<Mark>),
    /// Where a file was saved, or why it was not.
    Saved(Result<String, String>),
    /// The user went to this [`Application::address`].
    Navigated(String),
}

/// A message outside the window. All of it is plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notification {
    /// Comes back in [`Event::NotificationOpened`].
    pub tag: String,
    /// Its first line.
    pub title: String,
    /// The rest.
    pub body: String,
}

/// What the platform says about the screen and the user's preferences.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Environment {
    /// The drawable area.
    pub viewport: Size,
    /// Device pixels per logical pixel.
    pub scale: f32,
    /// Whether the system uses a light theme.
    pub prefers_light: bool,
    /// Whether to leave out all animation.
    pub reduced_motion: bool,
    /// Whether shortcuts are made with Command, as on a Mac.
    pub has_command_key: bool,
    /// Whether notifications need a permission that the user has yet to give or refuse.
    pub can_ask_to_notify: bool,
}

impl Environment {
    /// A screen of `viewport` at scale 1, with no stated preferences.
    pub fn new(viewport: Size) -> Self {
        Self {
            viewport,
            scale: 1.0,
            prefers_light: false,
            reduced_motion: false,
            has_command_key: false,
            can_ask_to_notify: false,
        }
    }
}

/// What a view may depend on besides the application's state.
#[derive(Clone, Copy, Debug)]
pub struct Context {
    /// The screen.
    pub environment: Environment,
    /// The frame's time.
    pub now: Time,
}
