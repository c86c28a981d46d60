//! Each screen's view. One that sends only its own messages is joined to the application's with `map`.

mod cost;
pub(crate) mod inbox;
mod replay;
pub(crate) mod repository;
pub(crate) mod room;
pub(crate) mod search;
mod settings;
mod start;
mod task;
mod tasks;
mod timeline;

use autopilot_model::Message;
use autopilot_model::screens::Screen;

use crate::view::ViewContext;
use crate::views::page::Page;

pub(crate) fn view<'a>(screen: &'a Screen, cx: ViewContext<'a>) -> Page<'a, Message> {
    match screen {
        Screen::Settings(screen) => settings::view(screen, cx),
        Screen::Start(screen) => start::view(screen, cx).map(Message::from),
        // These also hold threads or open pickers, whose messages are not the screen's own.
        Screen::Cost(screen) => cost::view(screen, cx),
        Screen::Inbox(screen) => inbox::view(screen, cx),
        Screen::Replay(screen) => replay::view(screen, cx),
        Screen::Repository(screen) => repository::view(screen, cx),
        Screen::Room(screen) => room::view(screen, cx),
        Screen::Search(screen) => search::view(screen, cx),
        Screen::Task(screen) => task::view(screen, cx),
        Screen::Tasks(_) => tasks::view(cx),
        Screen::Timeline(screen) => timeline::view(screen, cx),
    }
}
