//! Types to a session through tmux. In a dialog, Enter would approve a call, so each key follows a fresh look.

use std::io;
use std::time::Duration;

use autopilot_agents::remote::{Composer, Remote, Screen};
use autopilot_hub_core::deliveries::QUOTE_MARK;
use tokio::time::sleep;

use super::errand::{Mishap, Obstacle};
use super::reach::Reach;
use super::tmux::Pane;
use super::tty::Tty;
use crate::hooks::process::Process;

/// A program takes an Enter that follows a paste at once for a part of it.
const PASTE_PAUSE: Duration = Duration::from_millis(300);
/// How often to look for a paste to show.
const LOOKS: u32 = 30;

pub(super) const OTHER_CONVERSATION: &str = "Its terminal seems to show another conversation.";
const NOT_ITS_PANE: &str = "Its tmux pane now shows something else.";
const KEYS_DIVERTED: &str = "Its tmux pane is in copy mode, is locked, or shares its keys with others.";
pub(super) const NO_COMPOSER: &str = "Its terminal shows a dialog, or a screen that Autopilot cannot read.";
const HALF_TYPED: &str = "Something is half typed in its terminal.";
const LEFT_IN_COMPOSER: &str =
    "It was pasted into its terminal, but not sent, since something else happened there.";

/// A pane that was just seen to be at a session's composer.
pub(super) struct Keyboard<'a> {
    remote: &'static dyn Remote,
    process: Process,
    pane: Pane<'a>,
    screen: Screen,
    composer: Composer,
}

impl<'a> Keyboard<'a> {
    pub(super) async fn of(reach: &Reach<'a>) -> Result<Self, Obstacle> {
        let address = reach.terminal.place.as_ref().and_then(|place| place.pane.as_ref());
        let (process, address) =
            reach.terminal.process.zip(address).ok_or_else(|| Obstacle::new(NOT_ITS_PANE))?;
        Self::look(reach.remote, process, Pane(address)).await
    }

    async fn look(remote: &'static dyn Remote, process: Process, pane: Pane<'a>) -> Result<Self, Obstacle> {
        let view = pane.look().await.map_err(failure)?;
        if !Tty::of(process).await.is_some_and(|tty| tty.path == view.tty && tty.is_in_foreground) {
            return Err(Obstacle::new(NOT_ITS_PANE));
        }
        if !view.takes_keys {
            return Err(Obstacle::new(KEYS_DIVERTED));
        }
        let composer = remote.composer(&view.screen).ok_or_else(|| Obstacle::new(NO_COMPOSER))?;
        Ok(Self { remote, process, pane, screen: view.screen, composer })
    }

    /// Fails unless a message could be typed now.
    pub(super) fn require_free(self) -> Result<Self, Obstacle> {
        if self.composer != Composer::Empty {
            return Err(Obstacle::new(HALF_TYPED));
        }
        if !self.remote.may_show_session(&self.screen) {
            return Err(Obstacle::new(OTHER_CONVERSATION));
        }
        Ok(self)
    }

    pub(super) async fn escape(self) -> Result<(), Obstacle> {
        self.pane.press("Escape").await.map_err(failure)
    }

    pub(super) async fn submit(self, text: &str) -> Result<(), Mishap> {
        let keyboard = Self::look(self.remote, self.process, self.pane).await?.require_free()?;
        // What is left in the composer can still be sent from there.
        keyboard.enter(&as_prompt(text)).await.map_err(Mishap::MayHaveArrived)
    }

    async fn enter(self, typed: &str) -> Result<(), Obstacle> {
        let Self { remote, process, pane, .. } = self;
        pane.paste(typed).await.map_err(failure)?;
        let mut had_shown = false;
        for _ in 0..LOOKS {
            sleep(PASTE_PAUSE).await;
            let look = Self::look(remote, process, pane).await;
            let shows = look.is_ok_and(|keyboard| holds_only(&keyboard.composer, typed));
            if shows && had_shown {
                return pane.press("Enter").await.map_err(failure);
            }
            had_shown = shows;
        }
        Err(Obstacle::new(LEFT_IN_COMPOSER))
    }
}

#[expect(clippy::needless_pass_by_value, reason = "it is for `map_err`")]
fn failure(error: io::Error) -> Obstacle {
    Obstacle(format!("tmux cannot reach its pane ({error})."))
}

/// `text` as it must be typed to be a prompt and nothing else.
fn as_prompt(text: &str) -> String {
    let could_be_command = text.starts_with(|first: char| first.is_ascii_punctuation())
        || ["exit", "quit"].iter().any(|word| text.eq_ignore_ascii_case(word));
    // Without the last space, Enter would complete an `@path`, or make a line break of a backslash.
    if could_be_command { format!("{QUOTE_MARK} {text} ") } else { format!("{text} ") }
}

/// A composer wraps its text, and shows only the end of a long one.
fn holds_only(composer: &Composer, typed: &str) -> bool {
    let letters = |text: &str| text.split_whitespace().collect::<String>();
    match composer {
        Composer::Empty => false,
        Composer::Paste => true,
        Composer::Draft(draft) => !draft.is_empty() && letters(typed).ends_with(&letters(draft)),
    }
}

#[cfg(test)]
mod tests {
    use super::{Composer, as_prompt, holds_only};

    #[test]
    fn what_could_be_a_command_is_quoted() {
        let typed = ["/quit", "!rm x", "?", "Exit", "Exit the loop"].map(as_prompt);
        assert_eq!(typed, ["> /quit ", "> !rm x ", "> ? ", "> Exit ", "Exit the loop "]);
    }

    #[test]
    fn keys_that_were_pressed_around_a_paste_are_noticed() {
        let drafts = ["Go\n  on", "xGo on", "Go on x", ""];
        let verdicts = drafts.map(|draft| holds_only(&Composer::Draft(draft.to_owned()), "Go on "));
        assert_eq!(verdicts, [true, false, false, false]);
    }
}
