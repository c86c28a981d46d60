//! `autopilot-hook`, which does what `autopilot hook` does.
//!
//! An agent waits for a hook at every tool call, and most of that wait is for the system to load the program. This
//! one leaves out the window and the hub, and so loads in a fraction of the time.

use std::io::{self, IsTerminal, Write};

use autopilot_hub::hooks::command;

const ABOUT: &str =
    "Agents run this program at each of their events. Run `autopilot hooks install` to set that up.";

fn main() {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if command::asks_for_help(&arguments) || io::stdin().is_terminal() {
        // If nobody reads it, nobody needs to be told.
        let _ = writeln!(io::stderr(), "{ABOUT}");
        return;
    }
    command::run_with(&arguments);
}
