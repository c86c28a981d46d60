//! The steps that bring an older database up to the current schema.

mod call_index;
mod costs;
mod replay;
mod standings;
mod tasks;

use crate::error::{Error, Result};
use crate::host::Host;
use crate::sql::Database;
use crate::transaction::Transaction;

struct Migration {
    sql: &'static str,
    /// Fills new tables from what is stored. It runs after the SQL of every step, on the latest schema, so it
    /// can call the code that keeps those tables up.
    backfill: Option<fn(&Transaction) -> Result<()>>,
}

/// Step `n` takes the schema version from `n` to `n + 1`. A released step never changes.
const MIGRATIONS: [Migration; 13] = [
    Migration { sql: include_str!("migrations/v1.sql"), backfill: None },
    Migration { sql: include_str!("migrations/v2.sql"), backfill: None },
    Migration { sql: include_str!("migrations/v3.sql"), backfill: None },
    Migration { sql: include_str!("migrations/v4.sql"), backfill: Some(call_index::backfill) },
    Migration { sql: include_str!("migrations/v5.sql"), backfill: Some(tasks::backfill) },
    Migration { sql: include_str!("migrations/v6.sql"), backfill: Some(standings::backfill) },
    Migration { sql: include_str!("migrations/v7.sql"), backfill: None },
    Migration { sql: include_str!("migrations/v8.sql"), backfill: Some(costs::backfill) },
    Migration { sql: include_str!("migrations/v9.sql"), backfill: None },
    Migration { sql: include_str!("migrations/v10.sql"), backfill: None },
    Migration { sql: include_str!("migrations/v11.sql"), backfill: None },
    Migration { sql: include_str!("migrations/v12.sql"), backfill: None },
    Migration { sql: include_str!("migrations/v13.sql"), backfill: None },
];

pub const LATEST_VERSION: usize = MIGRATIONS.len();

/// All steps are one transaction, so a database whose upgrade is cut short stays as its release left it.
pub fn migrate(db: &dyn Database, host: &dyn Host) -> Result<()> {
    let version = db.schema_version()?;
    let Some(pending) = MIGRATIONS.get(version..) else {
        return Err(Error::Storage(format!("a newer Autopilot wrote it, in format {version}")));
    };
    if pending.is_empty() {
        return Ok(());
    }
    Transaction::run(db, host, |tx| {
        for migration in pending {
            db.execute_script(migration.sql)?;
        }
        for backfill in pending.iter().filter_map(|migration| migration.backfill) {
            backfill(tx)?;
        }
        db.set_schema_version(LATEST_VERSION)
    })?;
    Ok(())
}
