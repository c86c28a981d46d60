//! Trouble with the client itself, which stays on screen until it is dismissed.

use std::mem::discriminant;

use crate::call::exact;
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
                "A room was deleted before this of yours was sent: “{}”",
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
}

impl Bulletins {
    /// The first that is not dismissed.
    pub fn shown(&self) -> Option<&Bulletin> {
        self.posted.get(self.dismissed)
    }

    pub(crate) fn post(&mut self, bulletin: Bulletin) {
        let repeats = |old: &Bulletin| match old {
            Bulletin::Undelivered(_) => *old == bulletin,
            _ => discriminant(old) == discriminant(&bulletin),
        };
        if !self.posted.iter().any(repeats) {
            self.posted.push(bulletin);
        }
    }

    pub(crate) fn dismiss(&mut self) {
        self.dismissed = self.posted.len().min(self.dismissed + 1);
    }
}
