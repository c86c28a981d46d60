//! A program's own interface, as its user works it in a terminal.

use std::path::Path;

use super::{Model, Program, homes};
use crate::support::tmux::Pane;
use crate::support::{User, eventually};

/// Codex's answers that trust a folder and new hooks.
const TRUSTING: [&str; 2] = ["Trust and continue", "Trust all and continue"];

pub(crate) struct Tui<'a> {
    pub pane: Pane<'a>,
    program: Program,
    model: &'a Model,
}

impl<'a> Tui<'a> {
    /// Starts it with no arguments, trusts what it asks about, and waits until it takes a prompt.
    pub(crate) fn start(program: Program, model: &'a Model, user: &'a User, folder: &Path) -> Self {
        Self::start_with(program, model, user, folder, &[])
    }

    /// The same with these arguments for `env`, which set or remove variables.
    pub(crate) fn start_with(
        program: Program,
        model: &'a Model,
        user: &'a User,
        folder: &Path,
        variables: &[&str],
    ) -> Self {
        if program == Program::Claude {
            homes::let_claude_trust(user, folder);
        }
        let command = [&["env"], variables, &[program.name()]].concat();
        Self { pane: Pane::start(user, folder, &command), program, model }.ready()
    }

    /// The same for a Codex that keeps out of its daemon, even if one runs.
    pub(crate) fn start_codex_alone(model: &'a Model, user: &'a User, folder: &Path) -> Self {
        Self { pane: Pane::start(user, folder, &["codex", "--no-daemon"]), program: Program::Codex, model }
            .ready()
    }

    /// The same for the folder's last conversation, whose first terminal must have closed.
    pub(crate) fn resume(program: Program, model: &'a Model, user: &'a User, folder: &Path) -> Self {
        let command: &[&str] = match program {
            Program::Claude => &["claude", "--continue"],
            Program::Codex => &["codex", "resume", "--last"],
            Program::Gemini => &["gemini", "--resume", "latest"],
            Program::Opencode => &["opencode", "--continue"],
        };
        let pane = Pane::start(user, folder, command);
        if program == Program::Gemini {
            // It takes a prompt before its earlier replies show, and then sends that without them.
            pane.wait_for("✦");
        }
        Self { pane, program, model }.ready()
    }

    fn ready(self) -> Self {
        let idle = match self.program {
            Program::Claude => "manual mode on",
            // Its composer shows before it has asked about trust, but this line does not.
            Program::Codex => " · ~",
            Program::Gemini => "Type your message",
            Program::Opencode => "ctrl+p commands",
        };
        eventually("the program takes a prompt", || {
            let screen = self.pane.screen();
            if let Some(answer) = TRUSTING.into_iter().find(|answer| screen.contains(answer)) {
                self.choose(answer);
                return None;
            }
            screen.contains(idle).then_some(())
        });
        self
    }

    fn choose(&self, answer: &str) {
        let is_chosen = || self.pane.screen().lines().any(|line| line.contains(answer) && line.contains('›'));
        if !is_chosen() {
            self.pane.press_until("Down", answer, is_chosen);
        }
        self.pane.press_until("Enter", "the question is answered", || !self.pane.shows(answer));
    }

    /// Types one short line, and sends it. This returns once the model has it.
    #[track_caller]
    pub(crate) fn prompt(&self, text: &str) {
        let earlier = self.model.requests().len();
        self.pane.type_text(text);
        self.pane.wait_for(text);
        self.pane.press_until("Enter", "the model has the prompt", || {
            self.model.requests()[earlier..].iter().any(|request| request.text().contains(text))
        });
    }

    /// Whether its dialog for a permission is open.
    pub(crate) fn is_asking(&self) -> bool {
        self.pane.shows(match self.program {
            Program::Claude => "1. Yes",
            Program::Codex => "Yes, proceed",
            Program::Gemini | Program::Opencode => "Allow once",
        })
    }

    /// Waits for that dialog, and allows its call once. No other dialog may follow straight after.
    #[track_caller]
    pub(crate) fn allow(&self) {
        self.answer("Enter");
    }

    /// Waits for that dialog, and refuses its call, which ends the turn.
    #[track_caller]
    pub(crate) fn deny(&self) {
        self.answer("Escape");
    }

    #[track_caller]
    fn answer(&self, key: &str) {
        eventually("the dialog opens", || self.is_asking().then_some(()));
        self.pane.press_until(key, "the dialog closes", || !self.is_asking());
    }

    /// Ends the turn with Esc.
    #[track_caller]
    pub(crate) fn stop(&self) {
        self.pane.press("Escape");
        if self.program == Program::Opencode {
            self.pane.wait_for("again to interrupt");
            self.pane.press("Escape");
        }
    }
}
