//! What the client keeps between runs, as JSON values under string keys.
//!
//! Every key starts with its format's version, so a later format never collides with this one.
//! Each room and each unsent message has a key of its own, so two tabs do not overwrite each other's.

use std::collections::BTreeMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::op::Place;
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::{Page, Room};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Effect;
use crate::repository::shelf::ExplorationCache;

const VERSION: &str = "v1";

/// Light or dark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Appearance {
    /// Light text on dark.
    Dark,
    /// Dark text on light.
    Light,
}

/// The user's choices.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The theme. `None` follows the system.
    pub appearance: Option<Appearance>,
    /// Whether status changes, errors and finished tasks show in the chat.
    pub inline_events: bool,
    /// The room that was open.
    pub open_room: Option<String>,
    /// The repository that was open. A room that was open with it was in its second overlay.
    pub open_repository: Option<Target>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { appearance: None, inline_events: true, open_room: None, open_repository: None }
    }
}

/// Where a reader is in a thread.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    /// The entry at the top.
    pub place: Place,
    /// Its row at the top.
    pub row: usize,
    /// How much of that row is out of view.
    pub offset: f32,
}

/// What the user left in a room.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RoomUiState {
    /// What is in the composer.
    pub draft: String,
    /// Where they were reading. `None` is the end.
    pub bookmark: Option<Bookmark>,
    /// How many of its messages they have had on screen.
    pub read_messages: u64,
    /// The last sequence number that the activity panel showed.
    pub seen_seq: u64,
    /// A Supervisor's latest runs. Its history has no cards, and no route lists runs.
    pub runs: Vec<u64>,
    /// The agent whose conversation shows, and that messages go to. `None` is the whole room.
    pub agent: Option<String>,
    /// The sequence numbers of its items that were cleared from the inbox.
    pub cleared: Vec<u64>,
    /// The last sequence number that they had before their eyes, by [`RoomUiState::agent`]. The whole room's name is empty.
    pub looked: BTreeMap<String, u64>,
}

/// A message that the backend has yet to acknowledge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outgoing {
    /// Its idempotency key.
    pub key: String,
    /// Its room's id.
    pub room: String,
    /// Who wrote it.
    pub sender: String,
    /// Its text.
    pub content: String,
    /// When it was written. No two of one client's are equal.
    pub written_at: Timestamp,
    /// The agent that it is for.
    #[serde(default)]
    pub to: Option<String>,
    /// What that agent gets before it.
    #[serde(default)]
    pub context: Option<String>,
}

/// The name of one stored value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Key<'a> {
    Settings,
    Rooms,
    /// The end of a room, to show before the network answers.
    History(&'a str),
    Desk(&'a str),
    Outgoing(&'a str),
    Exploration(&'a str),
    Talk(&'a str),
    TalkDraft(&'a str),
}

impl Key<'_> {
    fn name(self) -> String {
        match self {
            Self::Settings => format!("{VERSION}.settings"),
            Self::Rooms => format!("{VERSION}.rooms"),
            Self::History(room) => format!("{VERSION}.history.{room}"),
            Self::Desk(room) => format!("{VERSION}.desk.{room}"),
            Self::Outgoing(key) => format!("{VERSION}.outgoing.{key}"),
            Self::Exploration(label) => format!("{VERSION}.exploration.{label}"),
            Self::Talk(label) => format!("{VERSION}.talk.{label}"),
            Self::TalkDraft(label) => format!("{VERSION}.question.{label}"),
        }
    }

    pub(crate) fn store(self, value: &impl Serialize) -> Effect {
        Effect::Store(self.name(), Some(serde_json::to_string(value).expect("stored types have string keys")))
    }

    pub(crate) fn remove(self) -> Effect {
        Effect::Store(self.name(), None)
    }
}

/// All that was stored. A value that cannot be read counts as absent.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stored {
    pub settings: Settings,
    pub rooms: Vec<Room>,
    pub histories: BTreeMap<String, Page>,
    pub desks: BTreeMap<String, RoomUiState>,
    pub outbox: Vec<Outgoing>,
    pub shelf: ExplorationCache,
}

impl Stored {
    pub(crate) fn load(values: &[(String, String)]) -> Self {
        fn parse<T: DeserializeOwned>(json: &str) -> Option<T> {
            serde_json::from_str(json.trim_start_matches('\u{feff}')).ok()
        }
        let mut stored = Self::default();
        for (name, json) in values {
            match name.splitn(3, '.').collect::<Vec<_>>()[..] {
                [VERSION, "settings"] => stored.settings = parse(json).unwrap_or_default(),
                [VERSION, "rooms"] => stored.rooms = parse(json).unwrap_or_default(),
                [VERSION, "history", room] => {
                    stored.histories.extend(parse(json).map(|page| (room.to_owned(), page)))
                }
                [VERSION, "desk", room] => {
                    stored.desks.extend(parse(json).map(|desk| (room.to_owned(), desk)))
                }
                [VERSION, "outgoing", _] => stored.outbox.extend(parse::<Outgoing>(json)),
                [VERSION, "exploration", label] => {
                    stored.shelf.0.entry(label.to_owned()).or_default().told = parse(json)
                }
                [VERSION, "talk", label] => {
                    stored.shelf.0.entry(label.to_owned()).or_default().exchanges =
                        parse(json).unwrap_or_default()
                }
                [VERSION, "question", label] => {
                    stored.shelf.0.entry(label.to_owned()).or_default().draft =
                        parse(json).unwrap_or_default()
                }
                _ => {}
            }
        }
        stored.outbox.sort_by_key(|outgoing| outgoing.written_at);
        stored
    }
}
