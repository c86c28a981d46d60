//! Messages that wait for their agent. The hub keeps them, so until one is sent it can still be taken back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What an agent is given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Prompt {
    pub text: String,
    /// What goes before the text.
    pub context: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
    /// Whether it is not to wait for the end of the turn.
    #[serde(default, rename = "now", skip_serializing_if = "std::ops::Not::not")]
    pub is_urgent: bool,
}

impl Prompt {
    /// An agent knows a slash command only at the very start.
    pub fn takes_context(&self) -> bool {
        !self.text.starts_with('/')
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Image {
    pub mime_type: ImageType,
    /// In Base64.
    pub data: String,
}

/// The formats that every tested agent's models take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ImageType {
    #[serde(rename = "image/png")]
    Png,
    #[serde(rename = "image/jpeg")]
    Jpeg,
    #[serde(rename = "image/gif")]
    Gif,
    #[serde(rename = "image/webp")]
    Webp,
}

/// A message in an agent's queue.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct QueuedMessage {
    /// The message's place in its room.
    pub seq: u64,
    pub state: QueueState,
    /// Its start, on one line.
    pub preview: String,
    /// Why it is in this state, as a sentence, where that is not evident.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum QueueState {
    /// It goes ahead of the others, and does not wait for the end of a turn.
    Urgent,
    /// It has left the hub, and the agent has yet to begin on it. It can no longer be taken back.
    Sent,
    /// It has not reached the agent, and goes only when the user says so.
    Held,
    /// It may have reached the agent, so it goes again only when the user sends this very message.
    Unconfirmed,
    /// It goes when its turn comes.
    #[serde(other)]
    Waiting,
}

impl QueueState {
    /// Whether nothing becomes of it without the user.
    pub fn awaits_user(self) -> bool {
        matches!(self, Self::Held | Self::Unconfirmed)
    }
}

/// What a person may do with a queued message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum QueueAction {
    /// Withdraws it, in order to write it anew.
    Edit,
    Withdraw,
    SendNow,
}
