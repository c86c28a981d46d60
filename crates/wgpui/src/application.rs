//! What a program gives the toolkit, and what it gets back.

use crate::element::Element;
use crate::environment::{Context, Environment};
use crate::event::{Event, Notification};
use crate::geometry::Point;
use crate::id::Id;
use crate::input::KeyPress;
use crate::menu::MenuStyle;
use crate::pace::Pace;
use crate::scroll::Scroll;
use crate::style::SystemColors;
use crate::time::Time;

/// State that changes only through messages and is shown as a function of itself.
pub trait Application: 'static {
    /// Everything that can happen.
    type Message: Clone + 'static;
    /// Work that the application wants done outside, such as a request.
    type Effect;

    /// Applies `message`.
    fn update(&mut self, message: Self::Message, now: Time) -> Vec<Command<Self::Effect>>;

    /// Whether applying `message` could change what is drawn. One that cannot costs no frame.
    fn affects_view(&self, _message: &Self::Message) -> bool {
        true
    }

    /// The list in which `message` shows, if the rest of the screen can wait a quarter of a second for it. A
    /// stream of such messages then costs what scrolling that list does.
    fn mainly_affects(&self, _message: &Self::Message) -> Option<Id> {
        None
    }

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

    /// Whether a key comes to [`Self::key`] before the focused control is asked.
    fn takes_first(&self, _key: KeyPress) -> bool {
        false
    }

    /// The message for a key that no control used.
    fn key(&self, key: KeyPress) -> Option<Self::Message>;

    /// The message for the mouse having come to `position`, or having left the window. It is asked at every
    /// move, so it should give one only when something changes.
    fn pointer(&self, _position: Option<Point>, _environment: &Environment) -> Option<Self::Message> {
        None
    }

    /// The message for state that depends on the window's size. It is asked before every layout of the screen,
    /// so it should give one only when something changes.
    fn fit(&self, _environment: &Environment) -> Option<Self::Message> {
        None
    }

    /// The message for any sign that a person is there: a movement of the pointer, a press, a scroll or a key.
    /// It is applied before that input is handled.
    fn user_input(&self, _now: Time) -> Option<Self::Message> {
        None
    }

    /// The message for a link that leads within the application. Any other link opens in the user's browser.
    fn link(&self, _address: &str) -> Option<Self::Message> {
        None
    }

    /// The message for something that happened to the window as a whole.
    fn event(&self, event: Event) -> Self::Message;

    /// The message to send instead of closing the window, when the user asks for that. By default it closes.
    fn close_message(&self) -> Option<Self::Message> {
        None
    }

    /// Whether the window is to close now. A browser's tab stays open.
    fn is_finished(&self) -> bool {
        false
    }

    /// The colours of what the toolkit draws by itself.
    fn colors(&self, environment: &Environment) -> SystemColors;

    /// The look of context menus. The default suits the background of [`Self::colors`].
    fn menu_style(&self, environment: &Environment) -> MenuStyle {
        MenuStyle::new(self.colors(environment).background)
    }

    /// The window's or tab's title.
    fn title(&self) -> String;

    /// What a browser's address holds after its `#`. Going there again sends [`Event::Navigated`].
    fn address(&self) -> String;

    /// Whether [`Self::address`] takes the place of `before` in a browser's history, so that Back skips it.
    fn replaces_address(&self, _before: &str) -> bool {
        false
    }
}

/// A consequence of an update.
#[derive(Clone, Debug, PartialEq)]
pub enum Command<Effect> {
    /// Work for whoever runs the application.
    Run(Effect),
    /// Moves the list or the scroll box with this id. Of an anchor, a box uses only the offset.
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
