//! What a shell needs from the program around it.

use futures::channel::mpsc;
use wgpui::{Application, FontData, Input, Request, Time, Ui};

/// Does an application's work outside. Results come back through the [`Inbox`].
pub trait Host<App: Application>: 'static {
    /// Starts an effect.
    fn run(&mut self, effect: App::Effect);

    /// Looks for fonts that have `characters`, and answers exactly once with [`Incoming::Fonts`].
    fn find_fonts(&mut self, characters: String);
}

/// A result of a [`Host`]'s work.
#[derive(Debug)]
pub enum Incoming<Message> {
    /// For the application.
    Message(Message),
    /// The fonts that were found, possibly none.
    Fonts(Vec<FontData>),
}

/// Where a [`Host`]'s results arrive. It is bounded, so a flood slows its sender down.
pub type Inbox<Message> = mpsc::Receiver<Incoming<Message>>;

pub(crate) fn deliver<App: Application>(ui: &mut Ui<App>, incoming: Incoming<App::Message>, now: Time) {
    match incoming {
        Incoming::Message(message) => ui.send(message, now),
        Incoming::Fonts(fonts) => {
            for font in fonts {
                ui.input(Input::Font(font), now);
            }
        }
    }
}

/// What is left for the shell once the host has been given its part.
pub(crate) struct Dispatched {
    pub requests: Vec<Request>,
    #[cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "only screenshots wait for fonts"))]
    pub asked_for_fonts: bool,
}

pub(crate) fn dispatch<App: Application>(ui: &mut Ui<App>, host: &mut dyn Host<App>) -> Dispatched {
    for effect in ui.take_effects() {
        host.run(effect);
    }
    let mut requests = ui.take_requests();
    let mut missing = String::new();
    requests.retain(|request| match request {
        Request::Font(character) => {
            missing.push(*character);
            false
        }
        _ => true,
    });
    let asked_for_fonts = !missing.is_empty();
    if asked_for_fonts {
        host.find_fonts(missing);
    }
    Dispatched { requests, asked_for_fonts }
}
