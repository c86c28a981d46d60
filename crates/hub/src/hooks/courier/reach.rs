//! Which terminal a session is in, and which routes lead to it.

use std::time::Duration;

use autopilot_agents::remote::{Remote, Route, Routes, Situation, Turn};
use autopilot_protocol::session::{StopDelay, TerminalAccess};
use tokio::time::Instant;

use super::daemon;
use super::errand::Standing;
use super::tmux::Pane;
use super::tty::Tty;
use crate::hooks::place::Place;
use crate::hooks::process::Process;
use crate::hooks::terminal::Terminal;

const UNSEEN: &str = "Its process cannot be seen from here, so no message can reach it.";
const OLD_HOOK: &str = "It can be reached once a hook of this release has run in it.";

/// What was found around a session's process.
pub(super) struct Surroundings {
    of: (Option<Process>, Option<Place>),
    at: Instant,
    name: Option<String>,
    is_in_daemon: bool,
    is_in_tmux: bool,
}

impl Surroundings {
    pub(super) async fn survey(remote: &dyn Remote, terminal: &Terminal) -> Self {
        let place = terminal.place.as_ref();
        let mut found = Self {
            of: (terminal.process, place.cloned()),
            at: Instant::now(),
            name: None,
            is_in_daemon: false,
            is_in_tmux: false,
        };
        let Some(process) = terminal.process else { return found };
        // A daemon's place is that of whichever terminal started it, which says nothing of this session.
        if let Some(daemon) = remote.daemon()
            && daemon::runs(daemon, terminal).await
        {
            return Self { name: Some(daemon.name().to_owned()), is_in_daemon: true, ..found };
        }
        let Some(tty) = Tty::of(process).await else { return found };
        if let Some(address) = place.and_then(|place| place.pane.as_ref())
            && let Ok(view) = Pane(address).look().await
            && view.tty == tty.path
        {
            return Self { name: Some(format!("tmux, pane {}", view.name)), is_in_tmux: true, ..found };
        }
        let device = tty.path.trim_start_matches("/dev/");
        // Its pane is not this session's, so that name was inherited.
        let emulator = place.and_then(|place| place.emulator.as_deref()).filter(|name| *name != "tmux");
        found.name = Some(format!("{} on {device}", emulator.unwrap_or("the terminal")));
        found
    }

    pub(super) fn is_current(&self, terminal: &Terminal, lifetime: Duration) -> bool {
        self.of.0 == terminal.process && self.of.1 == terminal.place && self.at.elapsed() < lifetime
    }
}

pub(super) struct Reach<'a> {
    pub remote: &'static dyn Remote,
    pub terminal: &'a Terminal,
    pub routes: Routes,
    surroundings: &'a Surroundings,
}

impl<'a> Reach<'a> {
    pub(super) fn new(
        remote: &'static dyn Remote,
        standing: &'a Standing,
        surroundings: &'a Surroundings,
    ) -> Self {
        let terminal = &standing.state;
        let turn = match (standing.is_working, terminal.was_interrupted) {
            (true, _) => Turn::UnderWay,
            (false, true) => Turn::Interrupted,
            (false, false) => Turn::Over,
        };
        let Surroundings { is_in_daemon, is_in_tmux, .. } = *surroundings;
        let situation = Situation { is_in_daemon, is_in_tmux, turn, ..Situation::default() };
        Self { remote, terminal, routes: routes(remote, terminal, situation), surroundings }
    }

    pub(super) fn is_in_tmux(&self) -> bool {
        self.surroundings.is_in_tmux
    }

    pub(super) fn access(&self) -> TerminalAccess {
        TerminalAccess {
            name: self.surroundings.name.clone(),
            takes_messages: self.routes.prompt.is_some(),
            can_be_stopped: self.routes.stop.is_some(),
            stop_delay: match self.routes.stop {
                Some(Route::Hook) => Some(StopDelay::NextCall),
                Some(Route::Tmux) => Some(StopDelay::Dialog),
                _ => None,
            },
            remark: self.routes.remark.map(str::to_owned),
        }
    }
}

pub(super) fn routes(remote: &dyn Remote, terminal: &Terminal, situation: Situation) -> Routes {
    match (&terminal.process, &terminal.place) {
        (None, _) => Routes { remark: Some(UNSEEN), ..Routes::default() },
        (_, None) => Routes { remark: Some(OLD_HOOK), ..Routes::default() },
        (_, Some(place)) => remote.routes(Situation { has_inbox: place.inbox.is_some(), ..situation }),
    }
}
