//! One atomic write.

use crate::change::{Change, FileEdit};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::sql::Database;

/// What is left to do after a transaction.
#[derive(Debug, Default)]
pub struct Effects {
    /// To be announced in this order, and only once the transaction is durable.
    pub changes: Vec<Change>,
    /// To be passed to [`fleet::collisions::project`](crate::fleet::collisions::project).
    pub edits: Vec<FileEdit>,
}

pub struct Transaction<'a> {
    pub db: &'a dyn Database,
    pub(crate) host: &'a dyn Host,
    pub(crate) effects: Effects,
}

impl Transaction<'_> {
    /// If `work` fails, it leaves neither writes nor effects.
    pub fn run<T>(
        db: &dyn Database,
        host: &dyn Host,
        work: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<(T, Effects)> {
        let mut tx = Transaction { db, host, effects: Effects::default() };
        let mut work = Some(work);
        let mut value = None;
        db.atomically(&mut || {
            value = work.take().map(|work| work(&mut tx)).transpose()?;
            Ok(())
        })?;
        Ok((value.ok_or(Error::Bug)?, tx.effects))
    }

    pub(crate) fn announce(&mut self, change: Change) {
        self.effects.changes.push(change);
    }
}
