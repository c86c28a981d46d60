//! The arguments of `autopilot task`.

use std::num::NonZeroU64;
use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub(crate) enum TaskCommand {
    /// Start a task in a new worktree, and print its id
    New(NewTask),
    /// Print the current tasks, newest first
    List {
        /// Add the archived and the imported ones
        #[arg(long)]
        all: bool,
        /// Print them as a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Print a task's conversation
    Show {
        #[command(flatten)]
        task: Reference,
        /// Print it as `replay --json` would
        #[arg(long)]
        json: bool,
    },
    /// Send a task's agent a message, and start it again if it has ended
    Send {
        #[command(flatten)]
        task: Reference,
        /// The message
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Return once its turn has ended, or the task needs you
        #[arg(long)]
        wait: bool,
    },
    /// Return once a task has done all that it was given, or needs you
    Wait(Reference),
    /// End a task's turn or its set-up, and hold its queued messages
    Stop(Reference),
    /// End a task's agent and remove its worktree, keeping all work but ignored files
    Archive(Reference),
    /// Bring an archived task back, with its worktree and uncommitted work
    Restore(Reference),
    /// Give a task a title
    Rename {
        #[command(flatten)]
        task: Reference,
        /// An empty one gives it the agent's title back
        #[arg(allow_hyphen_values = true)]
        title: String,
    },
    /// Delete a task for good, with its conversation, its worktree and its branch
    Delete {
        #[command(flatten)]
        task: Reference,
        /// Delete it even if it has unmerged commits or uncommitted files
        #[arg(long)]
        discard: bool,
    },
    #[command(flatten)]
    Review(ReviewCommand),
}

#[derive(Subcommand)]
pub(crate) enum ReviewCommand {
    /// Print what a task changed since its base, as a patch that `git apply` takes
    Diff {
        #[command(flatten)]
        task: Reference,
        /// Only what changed in this turn, counted from 1
        #[arg(long, value_name = "N")]
        turn: Option<NonZeroU64>,
    },
    /// Put the files back as they were before a turn, once no agent works there
    Undo {
        #[command(flatten)]
        task: Reference,
        /// Take back this turn and all later ones [default: the last that changed a file]
        #[arg(long, value_name = "N")]
        turn: Option<NonZeroU64>,
        /// Only these files, from the top of the checkout
        #[arg(last = true, value_name = "PATH")]
        paths: Vec<String>,
    },
    /// Take back the last undo
    Redo(Reference),
    /// Run a check in a task's checkout, and exit 0 or 1 by its result
    Check {
        #[command(flatten)]
        task: Reference,
        /// A program and its arguments, or one line for `sh` [default: `check` in .autopilot.toml]
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// Commit what a task changed, through your git configuration and hooks
    Commit {
        #[command(flatten)]
        task: Reference,
        /// The commit's message
        #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
        message: String,
        /// Only these files or folders, from the top of the checkout
        #[arg(last = true, value_name = "PATH")]
        paths: Vec<String>,
    },
    /// Merge a task's base branch into it, keeping its uncommitted work
    Update(Reference),
    /// Merge a task's commits into its base branch
    Merge(Reference),
    /// Push a task's branch, open a pull request with its report as the text, and print its address
    Pr {
        #[command(flatten)]
        task: Reference,
        /// The pull request's title [default: the task's]
        #[arg(long, value_name = "TEXT")]
        title: Option<String>,
        /// Open it as a draft
        #[arg(long)]
        draft: bool,
    },
}

impl ReviewCommand {
    pub(crate) fn task(&self) -> &Reference {
        match self {
            Self::Diff { task, .. }
            | Self::Undo { task, .. }
            | Self::Redo(task)
            | Self::Check { task, .. }
            | Self::Commit { task, .. }
            | Self::Update(task)
            | Self::Merge(task)
            | Self::Pr { task, .. } => task,
        }
    }
}

#[derive(Args)]
pub(crate) struct Reference {
    /// The task's id, a unique start of that, or its branch
    #[arg(value_name = "TASK", value_parser = NonEmptyStringValueParser::new())]
    pub reference: String,
}

#[derive(Args)]
pub(crate) struct NewTask {
    /// What the agent is to do
    #[arg(allow_hyphen_values = true)]
    pub prompt: String,
    /// A folder of the repository, on the hub's machine. For a runner, the repository's name will do
    #[arg(long, value_name = "PATH", default_value = ".")]
    pub repo: PathBuf,
    /// The agent program. Give several for sibling tasks [default: the first that is installed]
    #[arg(long, value_name = "NAME")]
    pub agent: Vec<String>,
    /// The model, by the agent's id or name for it [default: the agent's own]
    #[arg(long, value_name = "M")]
    pub model: Option<String>,
    /// The branch or commit to start from [default: the checkout's HEAD]
    #[arg(long, value_name = "REF")]
    pub from: Option<String>,
    /// The name of the new branch [default: the prompt's first words]
    #[arg(long, value_name = "NAME")]
    pub branch: Option<String>,
    /// Work in the checkout itself
    #[arg(long, conflicts_with_all = ["from", "branch"])]
    pub here: bool,
    /// Leave out the set-up in the repository's .autopilot.toml
    #[arg(long)]
    pub skip_setup: bool,
    /// Where the agent runs: local, sandbox, a wrapper of settings.json, a runner, or any for the least busy runner
    #[arg(long, value_name = "PLACE", default_value = "local")]
    pub on: String,
    /// Start the agent in its loosest mode. Only in a sandbox
    #[arg(long)]
    pub ask_less: bool,
    /// Return once its turn has ended, or the task needs you
    #[arg(long)]
    pub wait: bool,
    /// Print the task as JSON
    #[arg(long)]
    pub json: bool,
}
