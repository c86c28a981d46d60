//! What a coding agent does, in one vocabulary for every agent program.
//!
//! Each decoder gives [`AgentUpdate`]s. A hub stores them as a room's records, and a replay turns them into ops.

use serde::{Deserialize, Serialize};

use crate::image::ImageRef;
use crate::op::{CallReport, CallState};
use crate::room::MessageKind;
use crate::session::Fact;
use crate::usage::{Charge, Tokens};

/// What the thread is told of [`AgentUpdate::CutShort`].
pub const CUT_SHORT: &str = "Interrupted in the terminal.";

/// One thing that an agent did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentUpdate {
    /// It was given this prompt, by someone other than the hub.
    Prompt(String),
    /// More of a message. One that has another id or kind ends the one before.
    Text {
        id: String,
        kind: MessageKind,
        text: String,
    },
    /// The message is whole.
    TextEnd,
    /// The message is whole. It was written before the call with this id, although it may have come after it.
    TextEndBefore {
        run_id: String,
        id: String,
    },
    /// An image in its reply.
    Image(ImageRef),
    /// Something for the user to know.
    Notice(String),
    /// Something went wrong: the cause and the remedy.
    Failed(String),
    /// News of a tool call, which may ask for approval.
    Call(Box<CallReport>),
    /// A request no longer waits here.
    Withdraw {
        approval: String,
        reason: String,
    },
    /// A turn began or ended.
    Turn(TurnEvent),
    /// A person cut its turn short in its terminal.
    CutShort,
    /// A step of its plan is new or changed.
    #[serde(rename = "task")]
    Todo {
        /// Unique to this agent.
        id: String,
        subject: Option<String>,
        /// `pending`, `in_progress`, `completed` or `deleted`.
        status: String,
    },
    Usage(Usage),
    /// What its own records say it spent. No tunnel carries this, since the ids in it hold across rooms.
    #[serde(skip)]
    Charge(Charge),
    /// News of its session.
    Session(Fact),
    /// Its own id for the conversation, by which that is resumed.
    Conversation(String),
    /// It has begun on the command with this number.
    Took(u64),
    /// It was stopped before it could begin on the urgent prompt with this number, and will not begin on it.
    Returned(u64),
    /// Its process is gone.
    Ended,
}

/// Where an agent is in its conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnEvent {
    /// It waits for a first prompt.
    Ready,
    Began,
    Finished,
    /// It was stopped, or failed.
    Interrupted,
}

/// Tokens since the last report, and dollars since the conversation began, from an agent that names no requests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Read, from the cache or not.
    pub tokens_in: u64,
    pub tokens_out: u64,
    /// Where the agent says.
    #[serde(deserialize_with = "crate::numbers::optional")]
    pub total_cost_usd: Option<f64>,
    /// Part of `tokens_in`.
    pub cache_read_tokens: u64,
    /// Part of `tokens_in`.
    pub cache_write_tokens: u64,
    /// Present if one model is known to have used all these tokens.
    pub model: Option<String>,
}

impl Usage {
    pub fn of(tokens: Tokens) -> Self {
        Self {
            tokens_in: tokens.read(),
            tokens_out: tokens.output,
            cache_read_tokens: tokens.cache_read,
            cache_write_tokens: tokens.cache_write,
            ..Self::default()
        }
    }

    pub fn tokens(&self) -> Tokens {
        Tokens::with_cache_inside(
            self.tokens_in,
            self.cache_read_tokens,
            self.cache_write_tokens,
            self.tokens_out,
        )
    }
}

impl AgentUpdate {
    /// A call's new state.
    pub fn call(run_id: &str, id: &str, state: CallState, report: CallReport) -> Self {
        Self::Call(Box::new(CallReport {
            id: id.to_owned(),
            run_id: run_id.to_owned(),
            state: Some(state),
            ..report
        }))
    }

    /// For an update that was not decoded on this machine. Its sender could have passed one argument off as
    /// another, so what the call does is inferred from its name and arguments instead.
    pub fn discard_action(&mut self) {
        if let Self::Call(call) = self {
            call.action = None;
            if let Some(approval) = &mut call.approval {
                approval.action = None;
            }
        }
    }
}
