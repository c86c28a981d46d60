//! The commands for rooms.

use autopilot_protocol::Timestamp;
use clap::Subcommand;
use serde_json::{Map, Value};

use super::parse;

#[derive(Subcommand)]
pub(crate) enum RoomCommand {
    /// Make a room, and print its id
    CreateRoom {
        /// What to call it
        name: String,
    },
    /// Give a room another name
    RenameRoom {
        /// The room's id or name
        room: String,
        /// What to call it
        name: String,
    },
    /// Delete a room with its messages and tasks, for good
    DeleteRoom {
        /// The room's id or name
        room: String,
        /// Do not ask first
        #[arg(long)]
        yes: bool,
    },
    /// Post a message, and print it as stored
    SendMessage {
        /// The room's id or name
        room: String,
        /// Who writes
        sender: String,
        /// Markdown
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// The sender's colour, such as '#4CAF50' or 'cyan'
        #[arg(long, value_name = "C")]
        color: Option<String>,
        /// Post as a person rather than an agent
        #[arg(long)]
        human: bool,
    },
    /// Print a room's messages as a JSON array
    Poll {
        /// The room's id or name
        room: String,
    },
    /// Print a room's frames as they come, one JSON object a line
    Listen {
        /// The room's id or name
        room: String,
        /// Post a heartbeat at once, and then every 30 seconds
        #[arg(long, requires = "agent")]
        heartbeat: bool,
        /// Whose heartbeat it is
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
    },
    /// Post an agent event, and print it as stored
    PushEvent {
        /// The room's id or name
        room: String,
        /// The agent's name
        agent: String,
        /// status_change, task_update, tool_use, heartbeat, error, metric, or one of your own
        #[arg(value_name = "TYPE")]
        event_type: String,
        /// A JSON object
        #[arg(long, value_name = "JSON", default_value = "{}", value_parser = parse::json_object)]
        data: Map<String, Value>,
        /// The agent's colour, such as '#4CAF50' or 'cyan'
        #[arg(long, value_name = "C")]
        color: Option<String>,
    },
    /// Print what each agent did, as Markdown for a pull request
    Report {
        /// The room's id or name
        room: String,
        /// Leave out what came before: a time such as 2026-02-09T10:30, or a length such as 90m, 2h or 3d
        #[arg(long, value_name = "TIME", value_parser = parse::time)]
        since: Option<Timestamp>,
        /// Print it as JSON, with the number of the call behind each figure
        #[arg(long)]
        json: bool,
    },
    /// Print a whole room as JSON Lines that `replay` reads
    Export {
        /// The room's id or name
        room: String,
    },
}

impl RoomCommand {
    /// The room that it names, by its id or its name.
    pub(crate) fn room_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::CreateRoom { .. } => None,
            Self::RenameRoom { room, .. }
            | Self::DeleteRoom { room, .. }
            | Self::SendMessage { room, .. }
            | Self::Poll { room }
            | Self::Listen { room, .. }
            | Self::PushEvent { room, .. }
            | Self::Report { room, .. }
            | Self::Export { room } => Some(room),
        }
    }
}
