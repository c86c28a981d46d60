//! Trouble with the client itself, which stays on screen until it is dismissed.

use std::mem::discriminant;

use autopilot_protocol::stable_hash;

use crate::call::exact;
use crate::effect::Effect;
use crate::storage::{Stored, Table};
use crate::words;

#[derive(Clone, Debug, PartialEq)]
pub enum Bulletin {
    /// A value was not stored, for this cause.
    StorageFailed(String),
    /// A stored value could not be read, and was moved to this file.
    SetAside(String),
    /// The hub is this other release.
    OtherRelease(String),
    /// This was typed for a room that has been deleted elsewhere.
    Undelivered(String),
}

impl Bulletin {
    /// The cause, and what follows from it.
    pub fn text(&self) -> String {
        match self {
            Self::StorageFailed(cause) => format!(
                "Drafts, unsent messages and settings are not being saved here ({cause}). They last until \
                 this closes. The hub has all that was sent."
            ),
            Self::SetAside(file) => {
                format!("A saved draft or setting could not be read. It is kept as {file}.")
            }
            Self::Undelivered(text) => format!(
                "A room was deleted before you had sent this: “{}”",
                words::abridged(&exact::one_line(text), 120)
            ),
            Self::OtherRelease(hub) => format!(
                "The hub is Autopilot {hub}, and this is {}. Reload the page, or restart the older of the \
                 two.",
                env!("CARGO_PKG_VERSION")
            ),
        }
    }
}

/// Each kind shows once, and each undelivered text.
#[derive(Debug, Default)]
pub struct Bulletins {
    posted: Vec<Bulletin>,
    dismissed: usize,
    /// An undelivered text is stored until it is dismissed, since it is nowhere else.
    unsaved_changes: Vec<Effect>,
}

impl Bulletins {
    pub(crate) fn load(stored: &Stored<'_>) -> Self {
        let posted = stored.all(Table::Undelivered).map(|(_, text)| Bulletin::Undelivered(text)).collect();
        Self { posted, ..Self::default() }
    }

    /// How many come after the one that is shown.
    pub fn waiting(&self) -> usize {
        self.posted.len().saturating_sub(self.dismissed + 1)
    }

    /// The first that is not dismissed.
    pub fn shown(&self) -> Option<&Bulletin> {
        self.posted.get(self.dismissed)
    }

    pub(crate) fn post(&mut self, bulletin: Bulletin) {
        let is_repeated = match bulletin {
            Bulletin::Undelivered(_) => self.posted[self.dismissed..].contains(&bulletin),
            _ => self.posted.iter().any(|old| discriminant(old) == discriminant(&bulletin)),
        };
        if is_repeated {
            return;
        }
        if let Bulletin::Undelivered(text) = &bulletin {
            self.unsaved_changes.push(Table::Undelivered.store(stable_hash(text), text));
        }
        self.posted.push(bulletin);
    }

    pub(crate) fn dismiss(&mut self) {
        if let Some(Bulletin::Undelivered(text)) = self.shown() {
            self.unsaved_changes.push(Table::Undelivered.remove(stable_hash(text)));
        }
        self.dismissed = self.posted.len().min(self.dismissed + 1);
    }

    pub(crate) fn save_changes(&mut self, effects: &mut Vec<Effect>) {
        effects.append(&mut self.unsaved_changes);
    }
}
