//! The keys under which values are stored, and what an earlier run left under them.

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::effect::Effect;

/// A value of which there is one.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Key {
    Settings,
    Rooms,
    Tasks,
    /// Those of a page's own hub, so that the page starts with the right controls.
    Terms,
}

/// Values of which there is one for each room, task, message or repository.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Table {
    /// The end of a room, to show before the network answers.
    History,
    RoomUi,
    Outgoing,
    Findings,
    Exchanges,
    QuestionDraft,
    /// The images of a draft.
    Attachments,
    /// What the user has written in a task's review.
    ReviewDrafts,
    /// What is in a conversation's composer.
    Draft,
    /// It has one value, whose id is empty.
    NewTask,
    /// What was typed for a room that is gone, by its hash.
    Undelivered,
}

impl Key {
    fn name(self) -> &'static str {
        match self {
            Self::Settings => "v1.settings",
            Self::Rooms => "v1.rooms",
            Self::Tasks => "v1.tasks",
            Self::Terms => "v1.terms",
        }
    }

    pub(crate) fn store(self, value: &impl Serialize) -> Effect {
        Effect::Store(self.name().to_owned(), Some(to_json(value)))
    }
}

impl Table {
    fn prefix(self) -> &'static str {
        match self {
            Self::History => "v1.history.",
            Self::RoomUi => "v1.desk.",
            Self::Outgoing => "v1.outgoing.",
            Self::Findings => "v1.exploration.",
            Self::Exchanges => "v1.talk.",
            Self::QuestionDraft => "v1.question.",
            Self::Attachments => "v1.attachments.",
            Self::ReviewDrafts => "v1.review.",
            Self::Draft => "v1.draft.",
            Self::NewTask => "v1.new-task",
            Self::Undelivered => "v1.undelivered.",
        }
    }

    pub(crate) fn store(self, id: impl Display, value: &impl Serialize) -> Effect {
        Effect::Store(format!("{}{id}", self.prefix()), Some(to_json(value)))
    }

    pub(crate) fn remove(self, id: impl Display) -> Effect {
        Effect::Store(format!("{}{id}", self.prefix()), None)
    }
}

/// All that an earlier run stored. A value that cannot be read counts as absent.
pub(crate) struct Stored<'a> {
    values: &'a [(String, String)],
    /// Tells what this run stores from what any other does.
    pub(super) writer: u64,
}

impl<'a> Stored<'a> {
    pub(crate) fn new(values: &'a [(String, String)], seed: &str) -> Self {
        Self { values, writer: autopilot_protocol::stable_hash(seed) }
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        self.values.iter().rfind(|(name, _)| name == key.name()).and_then(|(_, json)| from_json(json))
    }

    /// Each value of a table, with its id.
    pub(crate) fn all<T: DeserializeOwned>(&self, table: Table) -> impl Iterator<Item = (&'a str, T)> {
        self.values
            .iter()
            .filter_map(move |(name, json)| Some((name.strip_prefix(table.prefix())?, from_json(json)?)))
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored types have string keys")
}

/// An editor may have added a byte order mark.
fn from_json<T: DeserializeOwned>(json: &str) -> Option<T> {
    serde_json::from_str(json.trim_start_matches('\u{feff}')).ok()
}
