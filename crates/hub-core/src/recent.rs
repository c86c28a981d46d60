//! The repositories that were explored last.

use autopilot_protocol::Timestamp;
use autopilot_protocol::repo::Target;

use crate::error::Result;
use crate::sql::Database;
use crate::tables;
use crate::transaction::Transaction;

const LENGTH: usize = 8;

pub fn add(tx: &mut Transaction, target: &Target, now: Timestamp) -> Result<()> {
    tables::recent::put(tx.db, &target.to_string(), now)?;
    tables::recent::truncate(tx.db, LENGTH)
}

/// Latest first.
pub fn list(db: &dyn Database) -> Result<Vec<Target>> {
    Ok(tables::recent::all(db)?.iter().filter_map(|name| name.parse().ok()).collect())
}
