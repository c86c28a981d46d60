//! One pane of a tmux server.

use std::io;

use autopilot_agents::remote::Screen;
use tokio::process::Command;

use super::process;
use crate::hooks::place::PaneAddress;

/// The name is last, since it may hold spaces.
const FACTS: &str = "#{pane_tty} #{cursor_y} #{cursor_flag} #{pane_in_mode}#{pane_input_off}#{pane_synchronized} \
                     #{session_name}:#{window_index}.#{pane_index}";

#[derive(Clone, Copy)]
pub(super) struct Pane<'a>(pub &'a PaneAddress);

pub(super) struct View {
    pub name: String,
    pub tty: String,
    /// Whether keys reach its program and no other. Copy mode takes them, and synchronized panes share them.
    pub takes_keys: bool,
    pub screen: Screen,
}

impl Pane<'_> {
    pub(super) async fn look(self) -> io::Result<View> {
        let id = self.id();
        let arguments = ["display-message", "-p", "-t", &id, FACTS, ";", "capture-pane", "-p", "-t", &id];
        parse(&self.run(&arguments, "").await?).ok_or_else(|| io::Error::other("its answer cannot be read"))
    }

    /// The text goes through a buffer, so tmux reads none of it as a command or as the name of a key.
    pub(super) async fn paste(self, text: &str) -> io::Result<()> {
        let (id, buffer) = (self.id(), format!("autopilot-{}", uuid::Uuid::new_v4()));
        let load = ["load-buffer", "-b", &buffer, "-"];
        let paste = ["paste-buffer", "-p", "-d", "-b", &buffer, "-t", &id];
        self.run(&[&load[..], &[";"], &paste].concat(), text).await.map(drop)
    }

    pub(super) async fn press(self, key: &str) -> io::Result<()> {
        self.run(&["send-keys", "-t", &self.id(), key], "").await.map(drop)
    }

    fn id(self) -> String {
        format!("%{}", self.0.number)
    }

    async fn run(self, arguments: &[&str], input: &str) -> io::Result<String> {
        // Without `-u`, a hub with no locale would be given `_` for each character past ASCII.
        process::run(Command::new("tmux").args(["-u", "-S"]).arg(&self.0.socket).args(arguments), input).await
    }
}

fn parse(output: &str) -> Option<View> {
    let mut lines = output.lines();
    let facts = Vec::from_iter(lines.next()?.splitn(5, ' '));
    let [tty, cursor_row, cursor_flag, diversions, name] = facts[..] else { return None };
    let screen = Screen {
        rows: lines.map(str::to_owned).collect(),
        cursor_row: cursor_row.parse().ok()?,
        shows_cursor: cursor_flag == "1",
    };
    let takes_keys = diversions.chars().all(|flag| flag == '0');
    Some(View { name: name.to_owned(), tty: tty.to_owned(), takes_keys, screen })
}
