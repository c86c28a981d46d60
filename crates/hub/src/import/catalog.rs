//! Finds the sessions on this machine, each with its subagents, without reading them.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use autopilot_agents::program::{History, HistoryLocation, Program, SessionRef};
use autopilot_agents::programs;
use autopilot_hub_core::imports::Sizes;
use autopilot_protocol::Timestamp;
use autopilot_protocol::import::Unreadable;
use parking_lot::Mutex;
use walkdir::WalkDir;

use super::lines::{Lines, Part, unreadable};
use crate::environment;
use crate::hooks::transcripts::database;

/// Subagents lie up to this many folders below their session.
const SUBAGENT_DEPTH: usize = 6;

/// One session of the user's.
#[derive(Clone)]
pub(super) struct SessionFiles {
    pub program: &'static dyn Program,
    pub history: &'static dyn History,
    pub id: String,
    /// The session that started it, if it is a subagent's and that one's files are gone.
    pub lost_parent: Option<String>,
    pub main: Part,
    pub subagents: Vec<Part>,
    pub made_at: Timestamp,
    pub changed_at: Timestamp,
    pub bytes: u64,
    /// It changes whenever any of the parts does.
    pub fingerprint: String,
    members: Vec<Found>,
}

impl SessionFiles {
    /// Of the parts that can be opened. A database's rows are rewritten as a turn goes on, so their size says nothing.
    pub(super) fn sizes(&self) -> Sizes {
        let size = |member: &Found| match &member.part {
            Part::File(path) => File::open(path).is_ok().then_some(member.bytes),
            Part::Rows { .. } => Some(0),
        };
        self.members.iter().filter_map(|member| Some((member.session.id.clone(), size(member)?))).collect()
    }
}

#[derive(Default)]
pub(super) struct Inventory {
    /// The latest first.
    pub sessions: Vec<SessionFiles>,
    pub unreadable: Vec<Unreadable>,
}

/// One transcript, of a session or of a subagent.
#[derive(Clone)]
struct Found {
    session: SessionRef,
    part: Part,
    made_at: Timestamp,
    changed_at: Timestamp,
    bytes: u64,
}

/// It remembers what is costly to find out and does not change. Its methods block.
#[derive(Clone, Default)]
pub(super) struct Catalog(Arc<Mutex<Memory>>);

#[derive(Default)]
struct Memory {
    identities: HashMap<PathBuf, Option<SessionRef>>,
    /// Each database's sessions, for as long as its files have these sizes and times.
    databases: HashMap<PathBuf, (Vec<FileStamp>, Vec<Found>)>,
}

type FileStamp = (u64, Timestamp);

impl Catalog {
    pub(super) fn all(&self) -> Inventory {
        let mut inventory = Inventory::default();
        for program in programs::ALL {
            self.add(*program, None, &mut inventory);
        }
        inventory.sessions.sort_by_key(|files| Reverse(files.changed_at));
        inventory
    }

    pub(super) fn find(&self, program: &'static dyn Program, id: &str) -> Option<SessionFiles> {
        let mut inventory = Inventory::default();
        self.add(program, Some(id), &mut inventory);
        inventory.sessions.into_iter().find(|files| files.id == id)
    }

    /// With `only`, it may leave out the other sessions.
    fn add(&self, program: &'static dyn Program, only: Option<&str>, inventory: &mut Inventory) {
        let Some(history) = program.history() else { return };
        let mut memory = self.0.lock();
        let found = match history.location(&environment::current()) {
            Some(HistoryLocation::Files { folder, depth, archive }) => {
                let mut walk = |folder| memory.walk(history, folder, depth, only, &mut inventory.unreadable);
                [&folder].into_iter().chain(&archive).flat_map(|folder| walk(folder)).collect()
            }
            Some(HistoryLocation::Database { file, inventory: query, lines, .. }) if file.exists() => {
                memory.query(&file, query, lines, only).unwrap_or_else(|error| {
                    inventory.unreadable.push(unreadable(&file, error));
                    Vec::new()
                })
            }
            _ => Vec::new(),
        };
        inventory.sessions.extend(group(program, history, found));
    }
}

impl Memory {
    fn walk(
        &mut self,
        history: &dyn History,
        folder: &Path,
        depth: usize,
        only: Option<&str>,
        problems: &mut Vec<Unreadable>,
    ) -> Vec<Found> {
        let mut found = Vec::new();
        if !folder.exists() {
            return found;
        }
        for entry in WalkDir::new(folder).follow_links(true).min_depth(1).max_depth(depth + SUBAGENT_DEPTH) {
            let path = match entry {
                Ok(entry) => entry.into_path(),
                Err(error) => {
                    let path = error.path().unwrap_or(folder).to_owned();
                    // A link to nothing matters only if it stands for a transcript.
                    if path.is_dir() || self.identify(history, folder, &path).is_some() {
                        let cause = error.io_error().map_or_else(|| error.to_string(), io::Error::to_string);
                        problems.push(unreadable(&path, cause));
                    }
                    continue;
                }
            };
            let is_wanted =
                |session: &SessionRef| only.is_none_or(|id| session.id == id || session.parent.is_some());
            let Some(session) = self.identify(history, folder, &path).filter(is_wanted) else { continue };
            match path.metadata() {
                Ok(file) if file.is_file() => {
                    let changed_at = file.modified().map(Timestamp::from).unwrap_or_default();
                    let made_at = file.created().map_or(changed_at, Timestamp::from).min(changed_at);
                    found.push(Found {
                        session,
                        part: Part::File(path),
                        made_at,
                        changed_at,
                        bytes: file.len(),
                    });
                }
                Ok(_) => problems.push(unreadable(&path, "it is not a file")),
                Err(error) => problems.push(unreadable(&path, error)),
            }
        }
        found
    }

    fn identify(&mut self, history: &dyn History, folder: &Path, path: &Path) -> Option<SessionRef> {
        if let Some(known) = self.identities.get(path) {
            return known.clone();
        }
        // A file that has only just been made has yet to say whose it is.
        let is_final = Cell::new(true);
        let first_line = || {
            let line =
                Lines::open(&Part::File(path.to_owned()), history).ok().and_then(|mut lines| lines.next());
            is_final.set(line.is_some());
            line.unwrap_or_default()
        };
        let session = history.identify(path.strip_prefix(folder).ok()?, &first_line);
        if is_final.get() {
            self.identities.insert(path.to_owned(), session.clone());
        }
        session
    }

    fn query(
        &mut self,
        file: &Path,
        query: &str,
        lines: &'static str,
        only: Option<&str>,
    ) -> rusqlite::Result<Vec<Found>> {
        let files =
            [file.to_owned(), database::log_of(file)].into_iter().filter_map(|path| path.metadata().ok());
        let state: Vec<_> = files
            .map(|file| (file.len(), file.modified().map(Timestamp::from).unwrap_or_default()))
            .collect();
        if let Some((_, found)) = self.databases.get(file).filter(|(known, _)| *known == state) {
            return Ok(found.clone());
        }
        let to_found = |database::Listed { session, made_at, changed_at, bytes }| {
            let part = Part::Rows { database: file.to_owned(), query: lines, id: session.id.clone() };
            Found { session, part, made_at, changed_at, bytes }
        };
        let found: Vec<_> = database::inventory(file, query, only)?.into_iter().map(to_found).collect();
        if only.is_none() {
            self.databases.insert(file.to_owned(), (state, found.clone()));
        }
        Ok(found)
    }
}

/// Puts each subagent with the session that it goes back to. One whose session is gone stands for itself.
fn group(
    program: &'static dyn Program,
    history: &'static dyn History,
    mut found: Vec<Found>,
) -> Vec<SessionFiles> {
    // A session that was moved, or that a later version went on with, has several files, and the latest has it all.
    found.sort_by_key(|found| (found.changed_at, found.bytes));
    let latest: HashMap<_, _> = found.iter().map(|found| (found.session.id.as_str(), found)).collect();
    let mut families = HashMap::<&str, Vec<&Found>>::new();
    for member in latest.values() {
        let ancestors = std::iter::successors(Some(*member), |child| {
            latest.get(child.session.parent.as_deref()?).copied()
        });
        let root = ancestors.take(SUBAGENT_DEPTH).last().unwrap_or(member);
        families.entry(&root.session.id).or_default().push(member);
    }
    let session = |(id, mut family): (&str, Vec<&Found>)| {
        family.sort_by_key(|member| &member.session.id);
        let root = latest[id];
        let bytes = family.iter().map(|member| member.bytes).sum();
        let changed_at = family.iter().map(|member| member.changed_at).max().unwrap_or_default();
        let subagents =
            family.iter().filter(|member| member.session.id != id).map(|member| member.part.clone());
        SessionFiles {
            program,
            history,
            id: id.to_owned(),
            lost_parent: root.session.parent.clone(),
            members: family.iter().copied().cloned().collect(),
            main: root.part.clone(),
            subagents: subagents.collect(),
            made_at: root.made_at,
            changed_at,
            bytes,
            fingerprint: format!("{} {bytes} {}", family.len(), changed_at.0),
        }
    };
    families.into_iter().map(session).collect()
}
