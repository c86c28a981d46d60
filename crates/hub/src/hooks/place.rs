//! Where a session runs, as the environment of its hooks says.
//!
//! A program inherits these variables from whatever started it, so none of this is acted on unchecked.

use std::path::PathBuf;

use autopilot_agents::program::Environment;
use autopilot_agents::remote::Remote;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Place {
    pub inbox: Option<PathBuf>,
    pub pane: Option<PaneAddress>,
    /// The terminal program's name for itself.
    pub emulator: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PaneAddress {
    /// The socket of its tmux server.
    pub socket: PathBuf,
    /// What follows `%` in its id.
    pub number: u32,
}

impl Place {
    pub(super) fn of(remote: &dyn Remote, environment: &Environment) -> Self {
        let text = |name| (environment.variable)(name)?.into_string().ok();
        let pane = || {
            // The server's process id and a session's number follow the path.
            let socket = text("TMUX")?.rsplitn(3, ',').nth(2)?.into();
            Some(PaneAddress { socket, number: text("TMUX_PANE")?.strip_prefix('%')?.parse().ok()? })
        };
        Self {
            inbox: remote
                .inbox()
                .and_then(|inbox| text(inbox.variable()))
                .filter(|path| !path.is_empty())
                .map(PathBuf::from),
            pane: pane(),
            emulator: text("TERM_PROGRAM").filter(|name| !name.is_empty()),
        }
    }
}
