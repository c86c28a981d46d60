//! A hook as a process: its arguments, its input and its output.

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic;
use std::path::PathBuf;

use autopilot_text::plain::plain_json;

use super::client;
use crate::data_dir::DataDir;

pub fn asks_for_help(arguments: &[OsString]) -> bool {
    arguments.iter().any(|argument| argument == "--help" || argument == "-h")
}

/// It reads only the flags that it knows, since a parser's complaints would reach the agent.
pub fn run_with(arguments: &[OsString]) {
    let value_of = |flag: &str| arguments.windows(2).find(|pair| pair[0] == flag).map(|pair| &pair[1]);
    let agent = value_of("--agent").map(|name| name.to_string_lossy().into_owned());
    run(value_of("--home").map(PathBuf::from), agent);
}

/// Passes on the payload on standard input, and prints the decision if there is one.
pub fn run(home: Option<PathBuf>, agent: Option<String>) {
    panic::set_hook(Box::new(|_| {}));
    let home = home.or_else(DataDir::chosen);
    if let Ok(Some(decision)) = panic::catch_unwind(|| client::run(home, agent, io::stdin().lock())) {
        // If the agent has gone, nobody waits for the decision.
        let _ = writeln!(io::stdout(), "{}", plain_json(&decision.to_string()));
    }
}
