//! SQLite with the limits of a Cloudflare Durable Object's.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, params_from_iter};

use crate::error::{Error, Result};
use crate::sql::{Database, MAX_INTEGER, Row, RowVisitor, Value};

const MAX_PARAMETERS: usize = 100;

/// Refuses `PRAGMA`, transactions in SQL text, long lists of parameters and large integers. As in JavaScript,
/// every number crosses as a float.
pub(super) struct StrictDatabase {
    connection: Connection,
    /// Set while the implementation itself does what callers may not.
    is_privileged: Arc<AtomicBool>,
    steps: Arc<AtomicUsize>,
    is_visiting: Cell<bool>,
    /// How many more queries succeed, if that is limited.
    pub(super) queries_left: Cell<Option<usize>>,
}

struct StrictRow<'a>(&'a rusqlite::Row<'a>);

fn refuse(cause: impl std::fmt::Display) -> Error {
    Error::Storage(cause.to_string())
}

fn as_float(number: i64) -> Result<f64> {
    if (-MAX_INTEGER..=MAX_INTEGER).contains(&number) {
        Ok(number as f64)
    } else {
        Err(refuse(format!("{number} is too large for JavaScript")))
    }
}

impl StrictDatabase {
    /// Takes the schema version from `user_version`, so that files of the native hub can be opened.
    pub(super) fn new(mut connection: Connection) -> Self {
        connection
            .execute_batch(
                "PRAGMA foreign_keys = ON; PRAGMA synchronous = OFF;
                 CREATE TABLE schema_version AS SELECT user_version AS version FROM pragma_user_version",
            )
            .unwrap();
        connection.set_prepared_statement_cache_capacity(256);
        // As in the native hub, no plan may depend on the values that are bound.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true).unwrap();
        let is_privileged = Arc::new(AtomicBool::new(false));
        let privilege = Arc::clone(&is_privileged);
        let authorize = move |context: AuthContext| match context.action {
            _ if privilege.load(Relaxed) => Authorization::Allow,
            // SQLite runs this one itself, to check a table that was altered.
            AuthAction::Pragma { pragma_name: "quick_check", .. } => Authorization::Allow,
            // FTS5 asks for this one, and a Durable Object allows it for that reason.
            AuthAction::Pragma { pragma_name: "data_version", .. } => Authorization::Allow,
            AuthAction::Pragma { .. } | AuthAction::Transaction { .. } | AuthAction::Savepoint { .. } => {
                Authorization::Deny
            }
            _ => Authorization::Allow,
        };
        connection.authorizer(Some(authorize)).unwrap();
        let steps = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&steps);
        let count = move || {
            counter.fetch_add(1, Relaxed);
            false
        };
        connection.progress_handler(1, Some(count)).unwrap();
        Self {
            connection,
            is_privileged,
            steps,
            is_visiting: Cell::new(false),
            queries_left: Cell::new(None),
        }
    }

    /// How much SQLite does for `work`, in tens of its machine's instructions.
    pub(super) fn count_steps<T>(&self, work: impl FnOnce() -> T) -> usize {
        let before = self.steps.load(Relaxed);
        work();
        (self.steps.load(Relaxed) - before) / 10
    }

    fn run_privileged(&self, sql: &str) -> Result<()> {
        self.is_privileged.store(true, Relaxed);
        let outcome = self.connection.execute_batch(sql);
        self.is_privileged.store(false, Relaxed);
        outcome.map_err(refuse)
    }
}

impl Database for StrictDatabase {
    fn query(&self, sql: &str, parameters: &[Value], visit: &mut RowVisitor) -> Result<()> {
        assert!(!self.is_visiting.get(), "a visitor ran SQL");
        if let Some(left) = self.queries_left.get() {
            self.queries_left.set(Some(left.checked_sub(1).ok_or_else(|| refuse("interrupted"))?));
        }
        if parameters.len() > MAX_PARAMETERS {
            return Err(refuse("too many parameters"));
        }
        let mut bound = Vec::new();
        for value in parameters {
            bound.push(match value {
                Value::Null => ValueRef::Null,
                Value::Integer(number) => ValueRef::Real(as_float(*number)?),
                Value::Real(number) => ValueRef::Real(*number),
                Value::Text(text) => ValueRef::Text(text.as_bytes()),
                Value::Blob(bytes) => ValueRef::Blob(bytes),
            });
        }
        let mut statement = self.connection.prepare_cached(sql).map_err(refuse)?;
        let mut rows = statement.query(params_from_iter(bound)).map_err(refuse)?;
        while let Some(row) = rows.next().map_err(refuse)? {
            self.is_visiting.set(true);
            let flow = visit(&StrictRow(row));
            self.is_visiting.set(false);
            if flow?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn execute_script(&self, sql: &str) -> Result<()> {
        self.connection.execute_batch(sql).map_err(refuse)
    }

    fn atomically(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.run_privileged("SAVEPOINT work")?;
        let outcome = work();
        self.run_privileged(if outcome.is_ok() { "RELEASE work" } else { "ROLLBACK TO work; RELEASE work" })?;
        outcome
    }

    fn schema_version(&self) -> Result<usize> {
        (self as &dyn Database).one("SELECT version FROM schema_version", &[])
    }

    fn set_schema_version(&self, version: usize) -> Result<()> {
        self.execute_script(&format!("UPDATE schema_version SET version = {version}"))
    }
}

impl Row for StrictRow<'_> {
    fn column(&self, index: usize) -> Result<Value<'_>> {
        Ok(match self.0.get_ref(index).map_err(refuse)? {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => Value::Real(as_float(number)?),
            ValueRef::Real(number) => Value::Real(number),
            ValueRef::Text(bytes) => Value::Text(str::from_utf8(bytes).map_err(refuse)?.into()),
            ValueRef::Blob(bytes) => Value::Blob(bytes.into()),
        })
    }
}

#[test]
fn it_refuses_what_a_durable_object_does() {
    let db: &dyn Database = &StrictDatabase::new(Connection::open_in_memory().unwrap());
    for sql in ["PRAGMA user_version", "BEGIN", "SAVEPOINT own"] {
        assert!(db.execute(sql, &[]).is_err(), "{sql}");
        assert!(db.execute_script(sql).is_err(), "{sql}");
    }
    assert_eq!(db.one("SELECT ?1", &[Value::Integer(MAX_INTEGER)]), Ok(MAX_INTEGER));
    assert!(db.execute("SELECT ?1", &[Value::Integer(MAX_INTEGER + 1)]).is_err());
    assert!(db.one::<i64>("SELECT 9223372036854775807", &[]).is_err());
    assert_eq!(db.execute("SELECT ?100", &vec![Value::Null; 100]), Ok(()));
    assert!(db.execute("SELECT ?101", &vec![Value::Null; 101]).is_err());
    assert_eq!(db.one("SELECT ?1 / ?2", &[Value::Integer(1), Value::Integer(2)]), Ok(0.5));
}
