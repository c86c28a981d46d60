//! Which rooms this hub publishes, and how each stands. [`publisher`](crate::publisher) acts on that.

use std::collections::HashMap;

use autopilot_hub_core::Result;
use autopilot_protocol::publish::PublicationState;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::data_dir::{DataDir, DataDirError, SavedPublication};

pub(crate) struct Publications {
    data_dir: DataDir,
    saved: watch::Sender<Vec<SavedPublication>>,
    /// By room. Its lock also keeps two changes of `saved` from crossing.
    states: Mutex<HashMap<String, PublicationState>>,
}

impl Publications {
    pub(crate) fn load(data_dir: DataDir) -> Result<Self, DataDirError> {
        Ok(Self { saved: watch::Sender::new(data_dir.publications()?), data_dir, states: Mutex::default() })
    }

    pub(crate) fn all(&self) -> Vec<SavedPublication> {
        self.saved.borrow().clone()
    }

    pub(crate) fn get(&self, room_id: &str) -> Option<SavedPublication> {
        self.saved.borrow().iter().find(|saved| saved.room_id == room_id).cloned()
    }

    pub(crate) fn subscribe(&self) -> watch::Receiver<Vec<SavedPublication>> {
        self.saved.subscribe()
    }

    pub(crate) fn state(&self, room_id: &str) -> PublicationState {
        self.states.lock().get(room_id).cloned().unwrap_or(PublicationState::CatchingUp)
    }

    pub(crate) fn set_state(&self, room_id: &str, state: PublicationState) {
        self.states.lock().insert(room_id.to_owned(), state);
    }

    /// Replaces the room's publication, or with `None` removes it. That counts only once it is on disk.
    pub(crate) fn put(&self, room_id: &str, publication: Option<SavedPublication>) -> Result<()> {
        let mut states = self.states.lock();
        let mut all = self.all();
        let is_unchanged = publication.as_ref().is_some_and(|new| all.contains(new));
        all.retain(|saved| saved.room_id != room_id);
        all.extend(publication);
        self.data_dir.store_publications(all.clone())?;
        // A link that works and is not changed stays open, and so would not say again how it stands.
        states.retain(|id, state| id != room_id || (is_unchanged && *state == PublicationState::Live));
        self.saved.send_replace(all);
        Ok(())
    }
}
