//! The command line. Scripts depend on these names and flags, so they are only ever added to.

mod history;
mod loosest_mode;
mod parse;
mod publish;
mod room;
mod runner;
mod task;

use std::ffi::OsString;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use autopilot_hub::DEFAULT_EVENT_RATE;
use autopilot_model::Opening;
use autopilot_protocol::repo::Target;
use clap::error::ErrorKind;
use clap::{Args, Parser, Subcommand, ValueEnum};
use wgpui::Size;

pub(crate) use history::{HistoryCommand, Period, Search};
use loosest_mode::LoosestMode;
pub(crate) use publish::PublishOptions;
pub(crate) use room::RoomCommand;
pub(crate) use runner::{RunnerCommand, RunnerOptions};
pub(crate) use task::{NewTask, ReviewCommand, TaskCommand};

const ENVIRONMENT: &str = "Environment:
  AUTOPILOT_HOME          The data folder
  GH_TOKEN, GITHUB_TOKEN  GitHub access (else `gh auth token`, else anonymous)
  GH_ENTERPRISE_TOKEN     The same for GitHub Enterprise Server
  GITHUB_API_URL          GitHub Enterprise, or a test server";

/// A cockpit for people who run coding agents. With no command, it opens the window.
#[derive(Parser)]
#[command(name = "autopilot", version, after_help = ENVIRONMENT)]
pub(crate) struct Cli {
    #[command(flatten)]
    pub subject: Subject,
    #[command(flatten)]
    pub window: WindowOptions,
    #[command(flatten)]
    pub remote: Remote,
    #[command(subcommand)]
    pub command: Option<Command>,
}

/// Whether release 0.1.0 lacked this command, so that the word opened a folder.
fn is_later_command(word: &str) -> bool {
    matches!(word, "hub" | "publish" | "runner" | "task" | "rename-room" | "delete-room")
        || HistoryCommand::has_subcommand(word)
}

impl Cli {
    /// Parses the program's arguments, or exits. A later command's name still opens a git folder of that name,
    /// unless what comes with it makes sense only for the command.
    pub(crate) fn from_arguments() -> Self {
        let as_folder = |argument: OsString| {
            let is_folder =
                argument.to_str().is_some_and(is_later_command) && Path::new(&argument).join(".git").exists();
            if is_folder { Path::new(".").join(argument).into() } else { argument }
        };
        let arguments: Vec<_> = std::env::args_os().collect();
        let with_folders: Vec<_> = arguments.iter().cloned().map(as_folder).collect();
        let opening = (with_folders != arguments).then(|| Self::try_parse_from(with_folders).ok()).flatten();
        let cli = opening.filter(|cli| cli.command.is_none()).unwrap_or_else(|| Self::parse_from(arguments));
        if matches!(&cli.command, Some(Command::History(command)) if command.has_reversed_period()) {
            clap::Error::raw(ErrorKind::ArgumentConflict, "--since must be before --until\n").exit();
        }
        cli
    }
}

#[derive(Args)]
pub(crate) struct Subject {
    /// The repository to explore: owner/name, a GitHub URL, or a local git folder
    #[arg(value_parser = parse::target)]
    repo: Option<Target>,
    /// Open this room, given by its id or its name
    #[arg(long, value_name = "ID", conflicts_with = "repo")]
    room: Option<String>,
    /// Open this view
    #[arg(long, conflicts_with_all = ["repo", "room"])]
    view: Option<View>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum View {
    Inbox,
    Timeline,
    Cost,
    Settings,
}

impl View {
    pub(crate) fn opening(self) -> Opening {
        let path = match self {
            Self::Inbox => "/inbox",
            Self::Timeline => "/timeline",
            Self::Cost => "/cost",
            Self::Settings => "/settings",
        };
        Opening::Address(path.to_owned())
    }
}

impl Subject {
    pub(crate) fn opening(self) -> Opening {
        self.repo
            .map(Opening::Explore)
            .or(self.room.map(Opening::Room))
            .or(self.view.map(View::opening))
            .unwrap_or_default()
    }
}

#[derive(Args, Clone, Default)]
pub(crate) struct Remote {
    /// A worker or a hub elsewhere
    #[arg(long, env = "AUTOPILOT_URL", global = true, hide_env_values = true)]
    pub url: Option<String>,
    /// Its key or cookie value. The variable keeps it out of the process list
    #[arg(long, env = "AUTOPILOT_KEY", global = true, hide_env_values = true)]
    pub key: Option<String>,
}

#[derive(Args)]
pub(crate) struct WindowOptions {
    /// Draw into this file instead of a window, once the work has settled
    #[arg(long, value_name = "FILE.png")]
    pub screenshot: Option<PathBuf>,
    /// The size of the window or the screenshot
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = parse::size)]
    pub size: Size,
    /// The screenshot's pixels for each unit of that size
    #[arg(long, default_value = "1", value_parser = parse::scale, requires = "screenshot")]
    pub scale: f32,
    /// The theme, for this run only
    #[arg(long)]
    pub theme: Option<ThemeName>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum ThemeName {
    Dark,
    Light,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the hub and the browser client, with no window
    Serve(ServeOptions),
    /// Hand work to agents, each in a git worktree of its own, and follow it
    #[command(subcommand)]
    Task(TaskCommand),
    /// Show a repository's tasks, past and future, on a team hub, and answer them from there
    Publish(PublishOptions),
    /// Have this machine take tasks from a hub elsewhere, or manage a hub's runners
    Runner(RunnerOptions),
    /// See whether a hub is running, or stop it
    #[command(subcommand)]
    Hub(HubCommand),
    /// Print what an exploration finds
    Explore {
        /// owner/name, a GitHub URL, or a local git folder
        #[arg(value_parser = parse::target)]
        repo: Target,
        /// Print the explore reply as JSON
        #[arg(long)]
        json: bool,
    },
    /// Open a recording or an export
    Replay {
        /// JSON Lines. The format is told from the content
        file: PathBuf,
        /// Print the state at its end as JSON
        #[arg(long, conflicts_with = "screenshot")]
        json: bool,
        /// Leave its secrets unmasked
        #[arg(long)]
        original: bool,
        #[command(flatten)]
        window: WindowOptions,
    },
    /// Watch a sample team at work. It needs no agent and no token, and touches none of your data
    Demo {
        /// Print a link for a browser instead of opening the window
        #[arg(long, conflicts_with_all = ["screenshot", "view"])]
        serve: bool,
        /// Open this instead of the team's tasks
        #[arg(long)]
        view: Option<View>,
        #[command(flatten)]
        window: WindowOptions,
    },
    /// Send a message to the Supervisor at --url, and print its answer
    Ask {
        /// The message
        text: String,
        /// Print the run as `replay --json` would
        #[arg(long)]
        json: bool,
    },
    /// Run an ACP agent here, for a window or a browser elsewhere
    Connect(ConnectOptions),
    /// Have the terminal sessions of Claude Code, Codex, Gemini CLI and opencode show up here, or stop that
    #[command(subcommand)]
    Hooks(HooksCommand),
    /// What those hooks run: reads one payload on standard input
    Hook {
        /// The data folder [default: AUTOPILOT_HOME, or the platform's]
        #[arg(long, value_name = "PATH")]
        home: Option<PathBuf>,
        /// The agent program that runs the hook [default: claude]
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
    },
    /// Check the GPU, the hub, GitHub, the agents, their hooks, the sandbox and each connection
    Doctor,
    /// Print a shell's completions for these commands
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    #[command(flatten)]
    History(HistoryCommand),
    #[command(flatten)]
    Room(RoomCommand),
}

#[derive(Clone, Copy, Subcommand)]
pub(crate) enum HubCommand {
    /// Say whether the data folder's hub is running, and how many of its agents are at work
    Status {
        /// Print {"running", "url", "pid", "background", "agents_at_work"} as one line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Stop it, and the agents that it runs
    Stop,
    /// What a window starts for its hub
    #[command(hide = true)]
    Run,
}

#[derive(Subcommand)]
pub(crate) enum HooksCommand {
    /// Add the hooks to the settings of each of them that is in use, and keep all else there
    Install(SettingsFile),
    /// Remove them, and no others
    Uninstall(SettingsFile),
}

#[derive(Args)]
pub(crate) struct SettingsFile {
    /// Change only this settings file of Claude Code's
    #[arg(long, value_name = "FILE")]
    pub settings: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct ConnectOptions {
    /// The address that the overlay shows. The variable keeps its token out of the process list
    #[arg(long, value_name = "URL", env = "AUTOPILOT_TUNNEL_URL", hide_env_values = true)]
    pub tunnel_url: String,
    /// Where the agent works
    #[arg(long, value_name = "PATH", default_value = ".")]
    pub folder: PathBuf,
    /// How far the other end may loosen the agent. It always starts by asking
    #[arg(long, value_name = "MODE", default_value = "ask")]
    pub loosest_mode: LoosestMode,
    /// The agent and its arguments [default: claude-agent-acp]
    #[arg(last = true, value_name = "AGENT COMMAND")]
    pub command: Vec<String>,
}

#[derive(Args)]
pub(crate) struct ServeOptions {
    /// The port; 0 picks a free one [default: 7717 if it is free]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// Print {"url", "key", "open"} as one line of JSON, once listening
    #[arg(long)]
    pub json: bool,
    /// Events a minute for each key; 0 for no limit
    #[arg(long, value_name = "N", default_value_t = DEFAULT_EVENT_RATE)]
    pub event_rate: u32,
    /// The address under which others reach the hub, through a TLS proxy or a VPN
    #[arg(long, value_name = "URL", value_parser = parse::web_address)]
    pub public_url: Option<url::Url>,
    /// Listen on this address instead of loopback. The hub speaks plain HTTP, so use it
    /// only inside a VPN or behind a TLS proxy
    #[arg(long, value_name = "ADDRESS", requires = "public_url")]
    pub listen: Option<IpAddr>,
}
