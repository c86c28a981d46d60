//! A Durable Object's own SQLite.

mod bindings;
mod spill;

use std::ops::ControlFlow;

use autopilot_hub_core::sql::{Database, Json, Row, RowVisitor, Value, params};
use autopilot_hub_core::{Error, Result, migrations};
use js_sys::{Array, Uint8Array};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};

use crate::host::TeamHost;
use crate::meter;

/// Step `n` takes the tables that are not `hub-core`'s from version `n` to `n + 1`. A released step never changes.
const OWN_MIGRATIONS: [&str; 2] = [include_str!("storage/v1.sql"), include_str!("storage/v2.sql")];

pub(crate) struct Storage {
    storage: bindings::Storage,
    sql: bindings::Sql,
}

/// Something that an object remembers of itself, as JSON.
pub(crate) trait Remembered: Default + Serialize + DeserializeOwned {
    const NAME: &'static str;
}

#[derive(Default, Serialize, Deserialize)]
struct Versions {
    core: usize,
    own: usize,
}

impl Remembered for Versions {
    const NAME: &'static str = "versions";
}

/// A row as it is stored.
struct StoredRow(Array);

/// The same, with each large value in place of its reference.
struct WholeRow<'a>(&'a Storage, StoredRow);

#[expect(clippy::needless_pass_by_value, reason = "it is given to map_err")]
fn storage_error(error: JsValue) -> Error {
    Error::Storage(error.unchecked_ref::<js_sys::Error>().message().as_string().unwrap_or_default())
}

impl Storage {
    pub(crate) fn new(state: &worker::State) -> Self {
        let storage: bindings::Storage = JsValue::from(state.storage().as_raw()).unchecked_into();
        Self { sql: storage.sql(), storage }
    }

    pub(crate) fn db(&self) -> &dyn Database {
        self
    }

    /// Asking this stores nothing, so a request for an unknown room leaves no object behind.
    pub(crate) fn exists(&self) -> Result<bool> {
        self.db().exists("SELECT 1 FROM sqlite_master WHERE name = 'remembered'", &[])
    }

    /// Makes the tables, or brings them up to date.
    pub(crate) fn migrate(&self) -> Result<()> {
        self.atomically(&mut || {
            let version = if self.exists()? { self.recall::<Versions>()?.own } else { 0 };
            let pending = OWN_MIGRATIONS.get(version..);
            let pending = pending.ok_or_else(|| Error::Storage("a newer Autopilot wrote it".to_owned()))?;
            if !pending.is_empty() {
                pending.iter().try_for_each(|sql| self.execute_script(sql))?;
                self.remember(&Versions { own: OWN_MIGRATIONS.len(), ..self.recall()? })?;
            }
            migrations::migrate(self, &TeamHost)
        })
    }

    pub(crate) fn recall<T: Remembered>(&self) -> Result<T> {
        let stored = self.db().optional("SELECT value FROM remembered WHERE name = ?1", params![T::NAME])?;
        Ok(stored.map(|Json(value)| value).unwrap_or_default())
    }

    pub(crate) fn remember<T: Remembered>(&self, value: &T) -> Result<()> {
        self.db().execute(
            "INSERT INTO remembered VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2",
            params![T::NAME, Json(value)],
        )
    }

    /// Frees the large values that no row refers to any more.
    pub(crate) fn sweep(&self) -> Result<()> {
        spill::sweep(&Unspilled(self))
    }

    /// Runs a statement whose values are all small enough.
    fn run(
        &self,
        sql: &str,
        parameters: &Array,
        visit: &mut dyn FnMut(Array) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let cursor = self.sql.exec(sql, parameters).map_err(storage_error)?;
        let mut rows = cursor.raw().into_iter();
        for row in &mut rows {
            if visit(row.map_err(storage_error)?.unchecked_into())?.is_break() {
                break;
            }
        }
        // A cursor cannot be closed, and a write that is left unfinished would keep its transaction from ending.
        if sql.contains("RETURNING") {
            rows.try_for_each(|row| row.map(drop)).map_err(storage_error)?;
        }
        if !sql.starts_with("SELECT") {
            meter::count(|counts| counts.object_rows_written += u64::from(cursor.rows_written()));
        }
        Ok(())
    }
}

pub(crate) fn to_js(value: &Value) -> JsValue {
    match value {
        Value::Null => JsValue::NULL,
        Value::Integer(number) => (*number as f64).into(),
        Value::Real(number) => (*number).into(),
        Value::Text(text) => JsValue::from_str(text),
        Value::Blob(bytes) => Uint8Array::from(&**bytes).into(),
    }
}

fn from_js(value: &JsValue) -> Value<'static> {
    if let Some(number) = value.as_f64() {
        Value::Real(number)
    } else if let Some(text) = value.as_string() {
        Value::Text(text.into())
    } else if value.is_null_or_undefined() {
        Value::Null
    } else {
        Value::Blob(Uint8Array::new(value).to_vec().into())
    }
}

impl Database for Storage {
    fn query(&self, sql: &str, parameters: &[Value], visit: &mut RowVisitor) -> Result<()> {
        let bound = Array::new();
        for parameter in parameters {
            bound.push(&to_js(spill::store(&Unspilled(self), parameter)?.as_ref().unwrap_or(parameter)));
        }
        self.run(sql, &bound, &mut |columns| visit(&WholeRow(self, StoredRow(columns))))
    }

    fn execute_script(&self, sql: &str) -> Result<()> {
        self.run(sql, &Array::new(), &mut |_| Ok(ControlFlow::Continue(())))
    }

    fn atomically(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        let mut outcome = Ok(());
        // Only an exception rolls it back.
        let ended = self.storage.transaction_sync(&mut || {
            outcome = work();
            outcome.clone().map_err(|_| JsValue::from(js_sys::Error::new("rolled back")))
        });
        outcome.and(ended.map_err(storage_error))
    }

    fn schema_version(&self) -> Result<usize> {
        Ok(self.recall::<Versions>()?.core)
    }

    fn set_schema_version(&self, core: usize) -> Result<()> {
        self.remember(&Versions { core, ..self.recall()? })
    }
}

/// The same database, in which values pass as they are. The pieces of large ones are kept through this.
struct Unspilled<'a>(&'a Storage);

impl Database for Unspilled<'_> {
    fn query(&self, sql: &str, parameters: &[Value], visit: &mut RowVisitor) -> Result<()> {
        self.0.run(sql, &parameters.iter().map(to_js).collect(), &mut |columns| visit(&StoredRow(columns)))
    }

    fn execute_script(&self, sql: &str) -> Result<()> {
        self.0.execute_script(sql)
    }

    fn atomically(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.0.atomically(work)
    }

    fn schema_version(&self) -> Result<usize> {
        self.0.schema_version()
    }

    fn set_schema_version(&self, version: usize) -> Result<()> {
        self.0.set_schema_version(version)
    }
}

impl Row for StoredRow {
    fn column(&self, index: usize) -> Result<Value<'_>> {
        Ok(from_js(&self.0.get(index as u32)))
    }
}

impl Row for WholeRow<'_> {
    fn column(&self, index: usize) -> Result<Value<'_>> {
        spill::load(&Unspilled(self.0), self.1.column(index)?)
    }
}
