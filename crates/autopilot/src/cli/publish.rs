//! The flags of `autopilot publish`.

use std::path::PathBuf;

use autopilot_protocol::publish::Audience;
use clap::{Args, ValueEnum};

#[derive(Args)]
pub(crate) struct PublishOptions {
    /// Any folder of the repository
    #[arg(default_value = ".", conflicts_with = "list")]
    pub folder: PathBuf,
    /// The team hub: a link from it, or its address or name once it is connected [default: the last one used]
    #[arg(long, value_name = "LINK")]
    pub to: Option<String>,
    /// Who may approve, send messages and change tasks from there [default: me, or as it is]
    #[arg(long, value_name = "WHO")]
    pub steer: Option<Who>,
    /// Who may read diffs and files from there. No secret in them is masked [default: team, or as it is]
    #[arg(long, value_name = "WHO")]
    pub diffs: Option<Who>,
    /// Stop publishing it, and delete the team hub's copy
    #[arg(long, conflicts_with_all = ["to", "steer", "diffs", "json"])]
    pub stop: bool,
    /// List what is published, and how each stands
    #[arg(long, conflicts_with_all = ["to", "steer", "diffs", "stop"])]
    pub list: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Who {
    Nobody,
    /// You, on any of your devices
    Me,
    /// Everyone who can sign in to the team hub
    Team,
}

impl From<Who> for Audience {
    fn from(who: Who) -> Self {
        match who {
            Who::Nobody => Self::Nobody,
            Who::Me => Self::Me,
            Who::Team => Self::Team,
        }
    }
}
