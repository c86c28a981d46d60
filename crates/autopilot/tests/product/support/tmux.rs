//! A command in a tmux server of its own.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;
use web_time::Instant;

use super::agents::is_running;
use super::{User, eventually, finish};

/// How long a key may have no effect before it is taken to have been ignored.
const KEY_IGNORED_AFTER: Duration = Duration::from_secs(2);

pub(crate) struct Pane<'a> {
    user: &'a User,
    /// Holds the server's socket.
    folder: TempDir,
}

impl<'a> Pane<'a> {
    pub(crate) fn start(user: &'a User, folder: &Path, command: &[&str]) -> Self {
        let pane = Self { user, folder: tempfile::tempdir().unwrap() };
        let mut tmux = pane.client();
        tmux.args(["new-session", "-d", "-x", "120", "-y", "60", "-c"]).arg(folder);
        // With `env` there are always several words, which tmux runs without a shell.
        let ran = finish(tmux.args(["env", "LANG=C.UTF-8"]).args(command));
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        pane
    }

    fn client(&self) -> Command {
        let mut command = self.user.program("tmux");
        command.args(["-u", "-S"]).arg(self.folder.path().join("socket"));
        command
    }

    /// What a tmux command prints.
    pub(crate) fn tmux(&self, arguments: &[&str]) -> String {
        finish(self.client().args(arguments)).stdout
    }

    pub(crate) fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"])
    }

    pub(crate) fn shows(&self, words: &str) -> bool {
        self.screen().contains(words)
    }

    #[track_caller]
    pub(crate) fn wait_for(&self, words: &str) {
        eventually(words, || self.shows(words).then_some(()));
    }

    pub(crate) fn type_text(&self, text: &str) {
        self.tmux(&["send-keys", "-l", "--", text]);
    }

    pub(crate) fn paste(&self, text: &str) {
        self.tmux(&["set-buffer", "--", text]);
        self.tmux(&["paste-buffer", "-p"]);
    }

    /// Presses a key by tmux's name for it, such as `Enter`, `Escape` or `C-u`.
    pub(crate) fn press(&self, key: &str) {
        self.tmux(&["send-keys", key]);
    }

    /// Presses a key until it has its effect, since programs ignore keys for a moment after a dialog or a paste.
    #[track_caller]
    pub(crate) fn press_until(&self, key: &str, what: &str, holds: impl Fn() -> bool) {
        self.press(key);
        let mut pressed = Instant::now();
        eventually(what, || {
            if holds() {
                return Some(());
            }
            if pressed.elapsed() > KEY_IGNORED_AFTER {
                self.press(key);
                pressed = Instant::now();
            }
            None
        });
    }

    /// Kills the command's whole group, since its launcher may be a process of its own.
    pub(crate) fn kill(&self) {
        assert_eq!(
            finish(self.user.program("kill").args(["-KILL", "--", &format!("-{}", self.pid())])).code,
            0
        );
    }

    /// The id of the command's process, or nothing once that has ended.
    pub(crate) fn pid(&self) -> String {
        self.tmux(&["display-message", "-p", "#{pane_pid}"]).trim().to_owned()
    }
}

impl Drop for Pane<'_> {
    fn drop(&mut self) {
        let (pid, screen) = (self.pid(), self.screen());
        self.tmux(&["kill-server"]);
        if std::thread::panicking() {
            eprintln!("The terminal showed:\n{}", screen.trim_end());
        } else if !pid.is_empty() {
            // A program writes to its home as it ends, which would bring that folder back.
            eventually("the program ends with its terminal", || (!is_running(&pid)).then_some(()));
        }
    }
}
