//! What the user left in each room, whether or not it is open: drafts, places, and how far they have read.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use autopilot_protocol::ids::{RoomId, Seq};
use autopilot_protocol::inbox::Mark;
use serde::{Deserialize, Serialize};

use super::absence::Absence;
use crate::effect::{Effect, Timer};
use crate::ids::ConversationId;
use crate::storage::{Merge, Register, Stored, Table};
use crate::thread::Bookmark;
use crate::throttle::Throttle;

/// The most runs of a Supervisor that are replayed for their cards.
const REMEMBERED_RUNS: usize = 20;
/// A finger on a touchpad moves the bookmark in every frame, and each save writes a file.
const BOOKMARK_SAVE_GAP: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ConversationUiState {
    pub draft: String,
    /// `None` is the end.
    pub bookmark: Option<Bookmark>,
    /// The last record that was before the user's eyes.
    seen: Option<Seq>,
    /// The last stretch that they missed.
    pub(super) absence: Option<Absence>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredRoom", into = "StoredRoom")]
pub(crate) struct RoomUiState {
    /// The agent whose conversation shows on going to the room. `None` is the channel.
    pub chosen_agent: Option<String>,
    /// By [`ConversationId::agent`].
    conversations: BTreeMap<Option<String>, ConversationUiState>,
    /// How many of its messages have been on screen.
    pub read_messages: u64,
    /// The last event that the activity panel showed.
    pub seen_seq: Seq,
    /// A Supervisor's latest runs. Its history has no cards, and no route lists runs.
    pub runs: Vec<u64>,
    /// The storage keys of its inbox items that were seen to finish here, or were cleared in the first release.
    pub cleared: Vec<u64>,
    /// The inbox marks that its backend does not have.
    pub marks: Vec<Mark>,
}

static UNTOUCHED_CONVERSATION: ConversationUiState =
    ConversationUiState { draft: String::new(), bookmark: None, seen: None, absence: None };

impl RoomUiState {
    pub(super) fn conversation(&self, id: &ConversationId) -> &ConversationUiState {
        self.conversations.get(&id.agent).unwrap_or(&UNTOUCHED_CONVERSATION)
    }

    pub(super) fn conversation_mut(&mut self, id: &ConversationId) -> &mut ConversationUiState {
        self.conversations.entry(id.agent.clone()).or_default()
    }

    /// A look at the end of the channel does not count for a task, whose work may lie far above that.
    pub(super) fn last_seen(&self, id: &ConversationId) -> Option<Seq> {
        self.conversation(id).seen
    }

    pub(super) fn mark_seen(&mut self, id: &ConversationId, seq: Seq) {
        self.conversation_mut(id).seen = Some(seq);
    }

    /// Those that are not blank.
    pub(crate) fn drafts(&self) -> impl Iterator<Item = &str> {
        self.conversations.values().map(|state| state.draft.as_str()).filter(|draft| !draft.trim().is_empty())
    }

    pub(super) fn clear_drafts(&mut self) {
        self.conversations.values_mut().for_each(|state| state.draft.clear());
    }

    pub(super) fn remember_run(&mut self, run: u64) {
        if !self.runs.contains(&run) {
            self.runs.push(run);
            self.runs.drain(..self.runs.len().saturating_sub(REMEMBERED_RUNS));
        }
    }
}

/// The stored form. `bookmark` is that of the chosen conversation, and the others' are added beside it. Drafts have a
/// register of their own, and are read here only as the first release left them.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredRoom {
    #[serde(skip_serializing)]
    draft: String,
    bookmark: Option<Bookmark>,
    read_messages: u64,
    seen_seq: Seq,
    runs: Vec<u64>,
    agent: Option<String>,
    cleared: Vec<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    marks: Vec<Mark>,
    /// By agent. The channel's name is empty.
    looked: BTreeMap<String, Seq>,
    /// By the same names.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    absences: BTreeMap<String, Absence>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_conversations: Vec<StoredConversation>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredConversation {
    agent: Option<String>,
    #[serde(skip_serializing)]
    draft: String,
    bookmark: Option<Bookmark>,
}

impl From<StoredRoom> for RoomUiState {
    fn from(stored: StoredRoom) -> Self {
        let chosen = StoredConversation {
            agent: stored.agent.clone(),
            draft: stored.draft,
            bookmark: stored.bookmark,
        };
        let mut conversations = BTreeMap::<_, ConversationUiState>::new();
        for StoredConversation { agent, draft, bookmark } in
            stored.other_conversations.into_iter().chain([chosen])
        {
            conversations.insert(agent, ConversationUiState { draft, bookmark, seen: None, absence: None });
        }
        for (agent, seq) in stored.looked {
            conversations.entry(Some(agent).filter(|name| !name.is_empty())).or_default().seen = Some(seq);
        }
        for (agent, absence) in stored.absences {
            let agent = Some(agent).filter(|name| !name.is_empty());
            conversations.entry(agent).or_default().absence = Some(absence);
        }
        Self {
            chosen_agent: stored.agent,
            conversations,
            read_messages: stored.read_messages,
            seen_seq: stored.seen_seq,
            runs: stored.runs,
            cleared: stored.cleared,
            marks: stored.marks,
        }
    }
}

impl From<RoomUiState> for StoredRoom {
    fn from(state: RoomUiState) -> Self {
        let mut stored = Self {
            read_messages: state.read_messages,
            seen_seq: state.seen_seq,
            runs: state.runs,
            agent: state.chosen_agent,
            cleared: state.cleared,
            marks: state.marks,
            ..Self::default()
        };
        for (agent, ConversationUiState { draft, bookmark, seen, absence }) in state.conversations {
            if let Some(absence) = absence {
                stored.absences.insert(agent.clone().unwrap_or_default(), absence);
            }
            if let Some(seq) = seen {
                stored.looked.insert(agent.clone().unwrap_or_default(), seq);
            }
            if agent == stored.agent {
                stored.bookmark = bookmark;
            } else if bookmark.is_some() {
                stored.other_conversations.push(StoredConversation { agent, draft, bookmark });
            }
        }
        stored
    }
}

/// Every room's state, and which of them must be stored again.
#[derive(Debug)]
pub(super) struct UiStates {
    drafts: Register,
    rooms: BTreeMap<RoomId, RoomUiState>,
    /// The rooms that were borrowed for changing since the last save, as they were before.
    touched: BTreeMap<RoomId, RoomUiState>,
    untouched: RoomUiState,
    bookmark_saves: Throttle,
    /// The rooms with a bookmark that is not stored yet.
    scrolled: BTreeSet<RoomId>,
}

impl UiStates {
    pub(super) fn load(stored: &Stored<'_>) -> Self {
        let mut rooms: BTreeMap<RoomId, RoomUiState> =
            stored.all(Table::RoomUi).map(|(id, state)| (id.into(), state)).collect();
        // The first save moves the drafts of the first release to the register.
        let with_drafts = rooms.iter().filter(|(_, state)| state.drafts().next().is_some());
        let touched = with_drafts.map(|(id, _)| (id.clone(), RoomUiState::default())).collect();
        let (drafts, texts) = Register::load::<(ConversationId, String)>(stored, Table::Draft);
        for (id, text) in texts.into_values() {
            rooms.entry(id.room.clone()).or_default().conversation_mut(&id).draft.merge(text);
        }
        Self {
            drafts,
            rooms,
            touched,
            untouched: RoomUiState::default(),
            bookmark_saves: Throttle::default(),
            scrolled: BTreeSet::new(),
        }
    }

    pub(super) fn get(&self, id: &RoomId) -> &RoomUiState {
        self.rooms.get(id).unwrap_or(&self.untouched)
    }

    pub(super) fn get_mut(&mut self, id: &RoomId) -> &mut RoomUiState {
        let state = self.rooms.entry(id.clone()).or_default();
        self.touched.entry(id.clone()).or_insert_with(|| state.clone());
        state
    }

    pub(super) fn set_bookmark(
        &mut self,
        id: &ConversationId,
        bookmark: Option<Bookmark>,
        effects: &mut Vec<Effect>,
    ) {
        if self.get(&id.room).conversation(id).bookmark == bookmark {
            return;
        }
        self.rooms.entry(id.room.clone()).or_default().conversation_mut(id).bookmark = bookmark;
        self.scrolled.insert(id.room.clone());
        self.save_bookmarks_soon(effects);
    }

    pub(super) fn on_bookmark_timer(&mut self, effects: &mut Vec<Effect>) {
        if self.bookmark_saves.wake() {
            self.save_bookmarks_soon(effects);
        }
    }

    fn save_bookmarks_soon(&mut self, effects: &mut Vec<Effect>) {
        if !self.bookmark_saves.admit(BOOKMARK_SAVE_GAP, Timer::SaveBookmarks, effects) {
            return;
        }
        for room in std::mem::take(&mut self.scrolled) {
            effects.push(Table::RoomUi.store(&room, self.get(&room)));
        }
    }

    pub(super) fn save_changes(&mut self, effects: &mut Vec<Effect>) {
        while let Some((room, before)) = self.touched.pop_first() {
            let Some(state) = self.rooms.get(&room) else { continue };
            for (agent, ConversationUiState { draft, .. }) in &state.conversations {
                let id = ConversationId { room: room.clone(), agent: agent.clone() };
                if before.conversation(&id).draft != *draft {
                    self.drafts.store(
                        &id.storage_name(),
                        (!draft.is_empty()).then_some(&(&id, draft)),
                        effects,
                    );
                }
            }
            if *state != before {
                effects.push(Table::RoomUi.store(room, state));
            }
        }
    }
}
