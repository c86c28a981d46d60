//! The arguments of `autopilot runner`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::loosest_mode::LoosestMode;
use super::publish::Who;

/// The first time, give the hub's --url and a --code from it. What you give is kept for the next start.
#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct RunnerOptions {
    /// The code from the hub's Settings, or from `autopilot runner code`
    #[arg(long)]
    pub code: Option<String>,
    /// The name to pair under [default: this machine's]
    #[arg(long, requires = "code")]
    pub name: Option<String>,
    /// Pair a second time, which sends that hub all of this runner's earlier tasks
    #[arg(long, requires = "code")]
    pub bring_tasks: bool,
    /// A repository to offer. Give it once for each [default: the current folder, or as it was]
    #[arg(long, value_name = "PATH")]
    pub repo: Vec<PathBuf>,
    /// An agent program to offer. Give it once for each [default: all that are installed, or as it was]
    #[arg(long, value_name = "NAME")]
    pub agent: Vec<String>,
    /// Where its agents run: local, sandbox, or a wrapper of settings.json [default: local, or as it was]
    #[arg(long, value_name = "PLACE")]
    pub on: Option<String>,
    /// How far the hub may loosen an agent [default: ask, or as it was]
    #[arg(long, value_name = "MODE")]
    pub loosest_mode: Option<LoosestMode>,
    /// On a team hub, who may start, approve and steer tasks here [default: me, or as it was]
    #[arg(long, value_name = "WHO")]
    pub steer: Option<Who>,
    /// On a team hub, who may read diffs and files [default: team, or as it was]
    #[arg(long, value_name = "WHO")]
    pub diffs: Option<Who>,
    #[command(subcommand)]
    pub command: Option<RunnerCommand>,
}

#[derive(Subcommand)]
pub(crate) enum RunnerCommand {
    /// At the hub: print the command that pairs a runner. It works once, within ten minutes
    Code {
        /// Print {"code", "url", "expires_at"}
        #[arg(long)]
        json: bool,
    },
    /// At the hub: print its runners, with their keys and what each offers
    List {
        /// Print them as a JSON array
        #[arg(long)]
        json: bool,
    },
    /// At the hub: end a runner's key. Its tasks stay, and can still be read
    Revoke {
        /// The runner's name
        name: String,
    },
}
