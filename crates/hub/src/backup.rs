//! A backup is one SQLite file: a copy of `hub.db`, with the user's settings, rules and prices in a table of its own.
//! Put in a data folder as `hub.db`, it gives those files back when the hub starts.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use autopilot_hub_core::{Error, Result};
use rusqlite::Connection;
use tempfile::NamedTempFile;

use crate::data_dir::{self, DataDir, OWN_FILES};
use crate::store;

/// SQLite's `application_id` of a backup, which is "APbk".
const MARK: i32 = 0x4150_626b;
/// Where the file's header has that.
const MARK_OFFSET: usize = 68;
/// Starts the name of a copy while it is being made.
const COPY_PREFIX: &str = "hub.copy.";

/// Whether `file` is a backup that no hub has used as its database.
pub fn is_backup(file: &Path) -> bool {
    let mut header = [0; MARK_OFFSET + size_of::<i32>()];
    File::open(file).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && header.ends_with(&MARK.to_be_bytes())
}

/// Copies one moment of the database, while the hub goes on. The copy has no name, and goes when it is closed.
pub(crate) fn make(data_dir: &DataDir) -> Result<File> {
    let failed = |cause: &dyn std::error::Error| {
        Error::DataDir(format!(
            "cannot make a backup ({cause}). Its disk needs room for a second copy of hub.db"
        ))
    };
    let copy = NamedTempFile::with_prefix_in(COPY_PREFIX, data_dir.path()).map_err(|error| failed(&error))?;
    let files = read_own_files(data_dir).map_err(|error| failed(&error))?;
    let database = store::inspect(&data_dir.database()?).map_err(|error| failed(&error))?;
    copy_into(&database, copy.path(), &files).map_err(|error| failed(&error))?;
    Ok(copy.into_file())
}

/// A hub that was killed during a backup leaves a copy that no deletion would reach.
pub(crate) fn remove_unfinished(data_dir: &DataDir) -> io::Result<()> {
    for entry in fs::read_dir(data_dir.path())? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(COPY_PREFIX) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

/// Writes out the files of a backup that has been put in the data folder, but none over one that is there.
pub(crate) fn unpack(data_dir: &DataDir, database: &Path) -> Result<(), Box<dyn std::error::Error>> {
    if !is_backup(database) {
        return Ok(());
    }
    let connection = store::inspect(database)?;
    // The hub that did this was killed before the file's own header showed it.
    if connection.pragma_query_value(None, "application_id", |row| row.get::<_, i32>(0))? != MARK {
        return Ok(());
    }
    let mut statement = connection.prepare("SELECT content FROM backup_files WHERE name = ?1")?;
    for name in OWN_FILES {
        let path = data_dir.path().join(name);
        if let Some(content) = statement.query_map([name], |row| row.get::<_, Vec<u8>>(0))?.next()
            && !path.exists()
        {
            data_dir::replace_file(&path, &content?)?;
        }
    }
    Ok(connection.execute_batch("BEGIN; DROP TABLE backup_files; PRAGMA application_id = 0; COMMIT")?)
}

fn read_own_files(data_dir: &DataDir) -> io::Result<Vec<(&'static str, Vec<u8>)>> {
    let present = OWN_FILES.into_iter().filter(|name| data_dir.path().join(name).exists());
    present.map(|name| Ok((name, fs::read(data_dir.path().join(name))?))).collect()
}

fn copy_into(database: &Connection, path: &Path, files: &[(&str, Vec<u8>)]) -> rusqlite::Result<()> {
    database.execute("VACUUM INTO ?1", [path.to_string_lossy()])?;
    let copy = Connection::open(path)?;
    copy.execute_batch("CREATE TABLE backup_files (name TEXT PRIMARY KEY, content BLOB NOT NULL) STRICT")?;
    for (name, content) in files {
        copy.execute("INSERT INTO backup_files VALUES (?1, ?2)", (name, content))?;
    }
    copy.pragma_update(None, "application_id", MARK)
}
