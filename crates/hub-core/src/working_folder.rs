//! Where a session in a terminal works, and so which room it goes to.

use autopilot_protocol::Timestamp;
use autopilot_protocol::repo::Target;
use autopilot_protocol::task::Checkout;

use crate::error::Result;
use crate::ids::{Owner, RoomNumber};
use crate::rooms;
use crate::sql::Database;
use crate::transaction::Transaction;

/// A folder, and what git says of it.
#[derive(Clone, Debug)]
pub struct WorkingFolder {
    pub path: String,
    pub checkout: Option<Checkout>,
}

impl WorkingFolder {
    /// Sessions that name no whole path share the room of the root folder.
    pub fn unknown() -> Self {
        Self { path: "/".to_owned(), checkout: None }
    }

    /// The room that its sessions go to, made on first need.
    pub fn room(&self, tx: &mut Transaction, now: Timestamp) -> Result<RoomNumber> {
        rooms::for_repository(tx, Owner::HOST, &self.target(tx.db)?, now)
    }

    /// The repository whose room its sessions go to.
    pub(crate) fn target(&self, db: &dyn Database) -> Result<Target> {
        rooms::target_for(db, Owner::HOST, &self.released_target(), self.checkout.as_ref())
    }

    /// The folder whose room release 0.1.0 would have chosen.
    fn released_target(&self) -> Target {
        Target::Folder(match &self.checkout {
            Some(checkout) if checkout.home.is_some() => checkout.worktree.clone(),
            Some(checkout) => checkout.main_folder().to_owned(),
            None => self.path.clone(),
        })
    }

    /// The branch, and the worktree unless that is the main one.
    pub(crate) fn branch_label(&self) -> Option<String> {
        let checkout = self.checkout.as_ref()?;
        let branch = checkout.branch.as_deref().unwrap_or("detached");
        if checkout.main_folder() == checkout.worktree {
            return Some(branch.to_owned());
        }
        Some(format!("{branch} in {}", Target::Folder(checkout.worktree.clone()).title()))
    }
}
