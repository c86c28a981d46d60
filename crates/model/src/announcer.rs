//! Tells a screen reader of each reply that arrives in the focused thread, and never of its history.

use autopilot_protocol::op::Voice;
use autopilot_text::plain::first_characters;

use crate::ids::ThreadId;
use crate::markdown::{Block, Document};
use crate::thread::{Body, Entry, EntryKey, Said, Thread};

const ANNOUNCED_CHARACTERS: usize = 300;

#[derive(Debug, Default)]
pub(crate) struct Announcer {
    thread: Option<ThreadId>,
    /// Whatever the thread holds when it is first looked at is history.
    has_seen_history: bool,
    latest: Option<EntryKey>,
}

impl Announcer {
    pub(crate) fn new(thread: Option<ThreadId>) -> Self {
        Self { thread, ..Self::default() }
    }

    pub(crate) fn thread(&self) -> Option<&ThreadId> {
        self.thread.as_ref()
    }

    /// What to say of the thread's last entry, if that is a whole reply and is new.
    pub(crate) fn next(&mut self, thread: &Thread) -> Option<String> {
        let entry = thread.entries().iter().rfind(|entry| entry.key.place().is_some());
        let said = match entry.map(|entry| &entry.body) {
            Some(Body::Said(said)) if said.is_streaming() => return None,
            Some(Body::Said(said)) => Some(said),
            Some(Body::Call(_)) | None => None,
        };
        let key = entry.map(|entry| entry.key);
        let is_new = self.has_seen_history && self.latest < key;
        self.has_seen_history = true;
        self.latest = key;

        let said = said.filter(|said| !matches!(said.chat_message.voice, Voice::User | Voice::Thinking))?;
        if is_new { Some(describe(entry?, said)) } else { None }
    }
}

fn describe(entry: &Entry, said: &Said) -> String {
    let document = Document::parse(first_characters(&said.chat_message.text, ANNOUNCED_CHARACTERS));
    let text = document.blocks().flat_map(Block::parts).collect::<Vec<_>>().join(" ");
    match entry.author() {
        Some(author) => format!("{}: {text}", author.name),
        None => text,
    }
}
