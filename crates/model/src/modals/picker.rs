//! A list to pick from under a conversation's composer. Its rows send actions, so it has no messages.

use crate::ids::ConversationId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picker {
    pub conversation: ConversationId,
    pub kind: PickerKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PickerKind {
    /// The room's conversations, and the ways to start another.
    Conversation,
    /// The agent's modes.
    Mode,
}
