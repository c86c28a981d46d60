//! The commands for all of a hub's history.

use std::path::PathBuf;

use autopilot_protocol::Timestamp;
use autopilot_protocol::search::SearchQuery;
use clap::{Args, Subcommand, value_parser};

use super::parse;

#[derive(Subcommand)]
pub(crate) enum HistoryCommand {
    /// Take in the past sessions of Claude Code, Codex, Gemini CLI and opencode, and keep up with them from then on
    Import {
        /// Print the counts as JSON
        #[arg(long)]
        json: bool,
        /// Stop importing and keeping up. What was taken in stays
        #[arg(long, conflicts_with = "json")]
        stop: bool,
    },
    /// Find words in the prompts, replies, commands, paths and output of all tasks and rooms
    Search(Search),
    /// Print the tokens and dollars that were spent, by day, model and repository
    Usage {
        #[command(flatten)]
        period: Period,
        /// Print {"total", "days", "models", "repositories", "tasks"} as JSON
        #[arg(long)]
        json: bool,
    },
    /// Write a consistent copy of the hub's data while it runs. To restore it, put it in a data folder as hub.db
    Backup {
        /// An earlier backup there is replaced, and no other file is
        file: PathBuf,
    },
}

#[derive(Args)]
pub(crate) struct Search {
    /// A hit has all its words, and those in double quotes in that order
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    /// Only in this repository's room, given by its id or its name
    #[arg(long)]
    pub room: Option<String>,
    /// Only in this program's tasks, such as claude
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    #[command(flatten)]
    pub period: Period,
    /// The most hits to print
    #[arg(long, default_value_t = SearchQuery::DEFAULT_LIMIT, value_parser = value_parser!(u64).range(1..=SearchQuery::MAX_LIMIT))]
    pub limit: u64,
    /// Print [{"task", "title", "kind", "snippet", "at"}], best first
    #[arg(long)]
    pub json: bool,
}

#[derive(Args, Clone, Copy)]
pub(crate) struct Period {
    /// From this time on: 2026-02-09, 2026-02-09T10:30, or a length such as 90m, 2h or 3d
    #[arg(long, value_name = "TIME", value_parser = parse::time)]
    pub since: Option<Timestamp>,
    /// Before this time, or up to the end of this day
    #[arg(long, value_name = "TIME", value_parser = parse::end)]
    pub until: Option<Timestamp>,
}

impl HistoryCommand {
    pub(super) fn has_reversed_period(&self) -> bool {
        let (Self::Search(Search { period, .. }) | Self::Usage { period, .. }) = self else { return false };
        period.since.zip(period.until).is_some_and(|(since, until)| since >= until)
    }
}
