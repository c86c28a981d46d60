//! `budgets`: what a day may cost, in dollars.

use crate::error::Result;
use crate::ids::Owner;
use crate::sql::{Database, params};

pub(crate) fn get(db: &dyn Database, owner: Owner) -> Result<Option<f64>> {
    db.optional("SELECT daily_usd FROM budgets WHERE owner = ?1", params![owner])
}

pub(crate) fn set(db: &dyn Database, owner: Owner, daily_usd: Option<f64>) -> Result<()> {
    match daily_usd {
        Some(dollars) => {
            db.execute("INSERT OR REPLACE INTO budgets VALUES (?1, ?2)", params![owner, dollars])
        }
        None => db.execute("DELETE FROM budgets WHERE owner = ?1", params![owner]),
    }
}
