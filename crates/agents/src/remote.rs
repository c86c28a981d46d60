//! How a session that was started in a terminal is given a message, or stopped.

mod daemon;
mod screen;

use std::path::{Path, PathBuf};

use serde_json::Value;

pub use self::daemon::{Call, Daemon};
pub use self::screen::{Composer, Screen};

/// What the thread, the terminal and the model are told of a stop.
pub const STOPPED: &str = "Stopped from Autopilot.";

/// What a program offers for that. Each method but [`Self::routes`] belongs to one [`Route`].
pub trait Remote: Sync {
    fn routes(&self, situation: Situation) -> Routes;

    fn inbox(&self) -> Option<&'static dyn Inbox> {
        None
    }

    fn daemon(&self) -> Option<&'static dyn Daemon> {
        None
    }

    /// The command that gives `text` to the session with this id and transcript.
    fn command(&self, _session: &str, _transcript: &Path, _text: &str) -> Option<Command> {
        None
    }

    /// What the hook that got `payload` prints to do `errand`, if that hook can.
    fn hook_output(&self, _payload: &Value, _errand: Errand) -> Option<Value> {
        None
    }

    /// What is in the box where prompts are typed, unless something else has the keyboard.
    fn composer(&self, _screen: &Screen) -> Option<Composer> {
        None
    }

    /// Whether `screen` may be of a session that is to be typed to, where hooks alone cannot tell.
    fn may_show_session(&self, _screen: &Screen) -> bool {
        true
    }

    /// For a program whose screen cannot tell either: how the hook that got `payload` would keep a prompt from the
    /// model, if it has one.
    fn refusal<'a>(&self, _payload: &'a Value, _reason: &str) -> Option<Refusal<'a>> {
        None
    }
}

pub struct Refusal<'a> {
    pub prompt: &'a str,
    pub output: Value,
}

/// A Unix socket of the program's own process, which takes one line of JSON.
pub trait Inbox: Sync {
    /// The variable that gives a hook the socket's path.
    fn variable(&self) -> &'static str;

    fn line(&self, session: &str, errand: Errand) -> Option<Value>;

    /// Whether it answers with a line, which is empty or else says why it refuses.
    fn answers(&self) -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errand<'a> {
    Message(&'a str),
    Stop,
}

/// What decides which routes are open.
#[derive(Clone, Copy, Debug, Default)]
pub struct Situation {
    pub has_inbox: bool,
    pub is_in_daemon: bool,
    pub is_in_tmux: bool,
    pub turn: Turn,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Turn {
    #[default]
    Over,
    /// A person cut the last one short.
    Interrupted,
    UnderWay,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Routes {
    /// For a message that starts a turn, once any that is under way has ended.
    pub prompt: Option<Route>,
    /// For a message that joins a turn.
    pub mid_turn: Option<Route>,
    pub stop: Option<Route>,
    /// What to know before sending a message, or why none can be sent.
    pub remark: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Inbox,
    Daemon,
    Command,
    /// The output of the next hook that can do it.
    Hook,
    /// A paste and Enter, or Escape.
    Tmux,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Command {
    /// The executable and its arguments.
    pub words: Vec<String>,
    /// The variable that names the session's settings folder, and that folder.
    pub home: (&'static str, PathBuf),
}

/// `text` for a model that reads it beside a tool's result.
pub(crate) fn interjection(text: &str) -> String {
    format!("The user sent this message while you were working:\n\n{text}")
}
