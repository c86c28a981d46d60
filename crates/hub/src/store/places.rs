//! The repositories that were explored last.

use autopilot_protocol::Timestamp;
use autopilot_protocol::repo::Target;
use rusqlite::params;

use super::Store;
use crate::error::Error;

const KEPT: usize = 8;

impl Store {
    pub(crate) async fn remember(&self, target: Target) -> Result<(), Error> {
        self.write(move |write| {
            let add = "INSERT OR REPLACE INTO recent (target, explored_at) VALUES (?1, ?2)";
            write.db.execute(add, params![target.to_string(), Timestamp::now().0])?;
            write.db.execute("DELETE FROM recent WHERE rowid NOT IN (SELECT rowid FROM recent ORDER BY explored_at DESC LIMIT ?1)", [KEPT])?;
            Ok(())
        })
        .await
    }

    /// Latest first.
    pub(crate) async fn recent(&self) -> Result<Vec<Target>, Error> {
        self.read(|db| {
            let mut query = db.prepare("SELECT target FROM recent ORDER BY explored_at DESC")?;
            let names = query.query_map([], |row| row.get::<_, String>(0))?.collect::<Result<Vec<_>, _>>()?;
            Ok(names.iter().filter_map(|name| name.parse().ok()).collect())
        })
        .await
    }
}
