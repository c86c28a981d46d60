//! D1: members, keys, and the index of rooms. All its SQL is in these modules.

pub(crate) mod keys;
pub(crate) mod members;
pub(crate) mod rooms;

use autopilot_hub_core::Result;
use autopilot_hub_core::sql::Value;
use serde::de::DeserializeOwned;
use worker::{D1Database, D1PreparedStatement, D1Result, Env};

use crate::http::platform_error;
use crate::meter;
use crate::storage::to_js;

pub(crate) struct Directory(D1Database);

impl Directory {
    pub(crate) fn open(env: &Env) -> Result<Self> {
        env.d1("DIRECTORY").map(Self).map_err(platform_error)
    }

    fn prepare(&self, sql: &str, parameters: &[Value]) -> Result<D1PreparedStatement> {
        self.0.prepare(sql).bind(&parameters.iter().map(to_js).collect::<Vec<_>>()).map_err(platform_error)
    }

    /// Runs the statements as one transaction, and gives the rows of the first.
    async fn batch<T: DeserializeOwned>(&self, statements: Vec<D1PreparedStatement>) -> Result<Vec<T>> {
        let results = self.0.batch(statements).await.map_err(platform_error)?;
        results.iter().for_each(count);
        results.first().map_or(Ok(Vec::new()), D1Result::results).map_err(platform_error)
    }

    async fn all<T: DeserializeOwned>(&self, sql: &str, parameters: &[Value<'_>]) -> Result<Vec<T>> {
        self.batch(vec![self.prepare(sql, parameters)?]).await
    }

    async fn optional<T: DeserializeOwned>(&self, sql: &str, parameters: &[Value<'_>]) -> Result<Option<T>> {
        Ok(self.all(sql, parameters).await?.pop())
    }

    async fn execute(&self, sql: &str, parameters: &[Value<'_>]) -> Result<()> {
        self.all::<serde::de::IgnoredAny>(sql, parameters).await.map(drop)
    }
}

/// A row with one column, `id`.
#[derive(serde::Deserialize)]
struct Id {
    id: String,
}

fn count(result: &D1Result) {
    let rows = result.meta().ok().flatten().and_then(|meta| meta.rows_written).unwrap_or(0);
    meter::count(|counts| {
        counts.d1_queries += 1;
        counts.d1_rows_written += rows as u64;
    });
}
