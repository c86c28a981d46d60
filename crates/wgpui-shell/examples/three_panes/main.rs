//! A photo browser in three panes: `cargo run --example three_panes`.
//!
//! `app` joins the panes with `split`, and their messages with `map`. `albums` is a scroll box, `photos`
//! is a list whose rows have context menus, and `details` holds an image and a field.

mod albums;
mod app;
mod details;
mod landscape;
mod library;
mod photos;
#[cfg(test)]
mod tests;
mod theme;

use std::convert::Infallible;

use autopilot_wgpui_shell::{Host, Incoming, ShellError, window};
use futures::channel::mpsc;
use wgpui::{Environment, Size, Ui};

use app::{App, Message};

const WINDOW: Size = Size::new(1100.0, 680.0);

fn main() -> Result<(), ShellError> {
    let ui = Ui::new(App::new(), theme::fonts(), Environment::new(WINDOW));
    let (results, inbox) = mpsc::channel(1);
    window::run(ui, NoEffects { results }, inbox)
}

/// The host of an application that does no work outside, and has only the fonts that it started with.
struct NoEffects {
    results: mpsc::Sender<Incoming<Message>>,
}

impl Host<App> for NoEffects {
    fn run(&mut self, effect: Infallible) {
        match effect {}
    }

    fn find_fonts(&mut self, _characters: String) {
        // A new sender always has room for one result, so this fails only once the window has closed.
        let _ = self.results.clone().try_send(Incoming::Fonts(Vec::new()));
    }
}
