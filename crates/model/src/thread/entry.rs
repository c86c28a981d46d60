//! One thing in a thread: a message or a call.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::collections::VecDeque;

use autopilot_protocol::Timestamp;
use autopilot_protocol::op::{Author, ChatMessage, Voice};
use autopilot_protocol::queue::QueueState;
use autopilot_text::plain::plain;

use super::position::EntryKey;
use crate::call::Call;
use crate::markdown::{Document, escape};

/// A year after the epoch. Times that count from a recording's start are before it.
pub(super) const UNDATED_BEFORE: i64 = 365 * 24 * 3600 * 1000;

/// How far the user's own message has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Delivery {
    /// The backend has it.
    #[default]
    Stored,
    /// On its way.
    Sending,
    /// Kept here until the backend can be reached.
    Unsent,
    /// A team hub keeps it until its room's publisher is back.
    Held,
    /// The backend has it, and its agent has yet to take it.
    Queued(QueueState),
}

/// A message in a thread.
#[derive(Clone, Debug)]
pub struct Said {
    pub chat_message: ChatMessage,
    pub delivery: Delivery,
    pub(super) is_streaming: bool,
    /// Parsed on first need, so that history which is never seen costs only its text.
    pub(super) document: OnceCell<Box<Document>>,
}

impl Said {
    pub(super) fn whole(chat_message: ChatMessage, delivery: Delivery) -> Body {
        Body::Said(Self { chat_message, delivery, is_streaming: false, document: OnceCell::new() })
    }

    /// Whether more of it is to come.
    pub fn is_streaming(&self) -> bool {
        self.is_streaming
    }

    /// The text as blocks.
    pub fn document(&self) -> &Document {
        self.document.get_or_init(|| {
            let ChatMessage { voice, text, .. } = &self.chat_message;
            Box::new(match voice {
                _ if self.is_streaming => {
                    let mut document = Document::default();
                    document.grow(text);
                    document
                }
                Voice::User => Document::typed(text),
                Voice::Assistant | Voice::Thinking => Document::parse(text),
                Voice::System | Voice::Error => {
                    Document::parse(&plain(text).lines().map(escape).collect::<Vec<_>>().join("\\\n"))
                }
            })
        })
    }
}

#[derive(Clone, Debug)]
pub enum Body {
    Said(Said),
    Call(Box<Call>),
}

/// One thing in a thread.
#[derive(Clone, Debug)]
pub struct Entry {
    pub key: EntryKey,
    pub body: Body,
}

impl Entry {
    pub fn author(&self) -> Option<&Author> {
        match &self.body {
            Body::Said(said) => said.chat_message.author.as_ref(),
            Body::Call(call) => call.author.as_ref(),
        }
    }

    /// When it was said. A recording of hooks has no times.
    pub fn at(&self) -> Option<Timestamp> {
        let at = match &self.body {
            Body::Said(said) => said.chat_message.at?,
            Body::Call(call) => call.first_reported_at,
        };
        (at.0 > UNDATED_BEFORE).then_some(at)
    }

    pub(super) fn is_in_progress(&self) -> bool {
        match &self.body {
            Body::Said(said) => said.is_streaming,
            Body::Call(call) => call.state().is_open(),
        }
    }
}

/// Nearly everything happens at the end, so that is tried before a search through memory that is cold.
pub(super) fn index_of(entries: &VecDeque<Entry>, key: EntryKey) -> Result<usize, usize> {
    match entries.back().map(|last| last.key.cmp(&key)) {
        None | Some(Ordering::Less) => Err(entries.len()),
        Some(Ordering::Equal) => Ok(entries.len() - 1),
        Some(Ordering::Greater) => entries.binary_search_by_key(&key, |entry| entry.key),
    }
}
