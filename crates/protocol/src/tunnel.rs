//! The frames between a hub and whatever runs an agent for it.
//!
//! Each end keeps what it has sent until the other confirms it, and numbers tell a repeat from
//! news. So a socket may drop at any moment, and nothing is lost or done twice.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::agent::AgentUpdate;
use crate::approval::Verdict;
use crate::checkout::CheckoutRequest;
use crate::queue::Prompt;
use crate::review::Access;
use crate::task::TaskId;

/// The most bytes in a frame.
pub const FRAME_LIMIT: usize = 16 * 1024 * 1024;

/// From the connector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Up {
    /// The first frame of each socket.
    Hello {
        /// Tells a reconnect from a new process.
        instance: String,
        /// Whether it says when its agent is ready and when each turn ends, so that the hub can keep a prompt
        /// until then. If not, it is sent every prompt at once.
        #[serde(default)]
        paced: bool,
        /// How far it answers for its folder's checkout, if it does.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        checkout: Option<Access>,
    },
    /// What the agent did.
    Reports {
        /// The number of the first. A process counts from 1.
        first: u64,
        reports: Vec<AgentUpdate>,
    },
    /// Asks for a [`Down::Stored`], as a sign of life.
    Ping,
    /// What came of the [`Down::Ask`] with this id, or the cause and the remedy.
    Answer { id: u64, outcome: Result<Value, String> },
    /// The checkout may differ from when it was last observed. Only a hub that has asked is told.
    CheckoutChanged,
}

/// From the hub.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Down {
    /// The answer to [`Up::Hello`].
    Welcome {
        /// The agent's id for the conversation to resume.
        conversation: Option<String>,
    },
    /// The reports up to this number are on disk.
    Stored { up_to: u64 },
    /// Something to do. It is sent on each socket until a [`AgentUpdate::Took`] names it.
    Order {
        /// Rises with each order.
        number: u64,
        order: AgentCommand,
    },
    /// A request for the connector's checkout. Unlike an order, it is lost with its socket.
    Ask { id: u64, task: TaskId, request: CheckoutRequest },
    /// The last frame. Trying again is no use.
    Refused {
        /// The cause and the remedy.
        cause: String,
    },
}

/// All that the far end can ask of the agent. None of it names a folder or a command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentCommand {
    /// A turn, once those before it have ended.
    Prompt(Prompt),
    /// The end of a request.
    Settle {
        approval: String,
        /// The answer, unless it was withdrawn.
        verdict: Option<Verdict>,
    },
    /// Ends the turn.
    Stop,
    /// Ends the process.
    End,
    /// Changes to the mode with this id.
    SetMode(String),
    /// Gives one of the settings that the agent has reported a value.
    Set { setting: String, value: String },
}
