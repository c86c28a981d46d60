//! The data folder. Only its user can read it, and its lock makes one hub of it.

mod error;
mod json_file;
mod private_file;

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use autopilot_hub_core::prices::Price;
use autopilot_net::Client;
use autopilot_protocol::access::Member;
use autopilot_protocol::backend::Kind;
use autopilot_protocol::publish::Permissions;
use autopilot_rules::RuleSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::error::DataDirError;
pub(crate) use self::private_file::private;
pub use self::private_file::replace_file;
use crate::saved_runner::SavedRunner;

const LOCK: &str = "hub.lock";
const LOG: &str = "hub.log";
const ADDRESS: &str = "hub.json";
const KEYS: &str = "keys.json";
const CONNECTIONS: &str = "connections.json";
const PRICES: &str = "prices.json";
const PUBLICATIONS: &str = "publications.json";
const PUSH_KEY: &str = "push.json";
const RESERVE: &str = "hub.reserve";
const RULES: &str = "rules.json";
const RUNNER: &str = "runner.json";
const RUNNER_FOLDER: &str = "runner";
const SETTINGS: &str = "settings.json";
/// The files that the user writes, and that hold no key.
pub(crate) const OWN_FILES: [&str; 3] = [PRICES, RULES, SETTINGS];

/// The keys of the folder's own user.
#[derive(Clone, Serialize, Deserialize)]
pub struct Keys {
    /// For the window and the user's own tools.
    pub operator: String,
    /// For agents, and the commands that they run.
    pub agent: String,
}

/// What the hub signs its Web Push messages with.
#[derive(Serialize, Deserialize)]
pub(crate) struct PushKey {
    pub private_key: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    /// Zero keeps events for ever.
    pub event_retention_days: u32,
    /// The user's own agent programs. The first is the default.
    pub agents: Vec<AgentSetting>,
    /// Where tasks' worktrees are made.
    pub worktree_folder: Option<PathBuf>,
    /// The command that opens `{file}` at `{line}`.
    pub editor: Option<String>,
    /// The origins of push services that the hub may call, besides those of the common browsers.
    pub push_services: Vec<String>,
    pub wrappers: Vec<WrapperSetting>,
}

/// A command that a task's processes can run under.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WrapperSetting {
    pub name: String,
    pub command: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AgentSetting {
    pub name: String,
    /// A known program's may be left out.
    pub command: Option<String>,
    /// What its sandbox holds besides the usual.
    #[serde(default)]
    pub readable: Vec<PathBuf>,
    #[serde(default)]
    pub writable: Vec<PathBuf>,
    #[serde(default)]
    pub variables: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            event_retention_days: 7,
            agents: Vec::new(),
            worktree_folder: None,
            editor: None,
            push_services: Vec::new(),
            wrappers: Vec::new(),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedConnection {
    pub id: String,
    pub name: String,
    pub url: String,
    pub key: String,
    /// What it was found to be when it was added.
    pub kind: Kind,
}

impl SavedConnection {
    pub fn client(&self) -> Result<Client, autopilot_net::Error> {
        Ok(Client::new(&self.url, Some(&self.key))?.of_kind(self.kind))
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Connections {
    connections: Vec<SavedConnection>,
}

/// A room that this hub publishes to a team hub.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedPublication {
    pub room_id: String,
    pub repository: String,
    /// The id of the team hub's connection.
    pub connection: String,
    /// Who the user is there.
    pub member: Option<Member>,
    pub permissions: Permissions,
    /// Whether all that is left to do is to delete the team hub's copy.
    #[serde(default)]
    pub is_withdrawn: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Publications {
    publications: Vec<SavedPublication>,
}

#[derive(Default, Serialize, Deserialize)]
struct Rules {
    rules: RuleSet,
}

#[derive(Default, Deserialize)]
struct Prices {
    models: BTreeMap<String, Price>,
}

#[derive(Serialize, Deserialize)]
struct Address {
    url: String,
}

/// The right to be this folder's hub. It ends with the process, however that ends.
pub struct Lock {
    _file: File,
}

#[derive(Clone, Debug)]
pub struct DataDir {
    path: PathBuf,
    root: PathBuf,
}

impl DataDir {
    /// Makes `path`, or else the platform's data folder, ready and private.
    pub fn open(path: Option<PathBuf>) -> Result<Self, DataDirError> {
        let path = Self::locate(path).ok_or(DataDirError::Unknown)?;
        let failed = |error| DataDirError::Io(path.clone(), error);
        fs::create_dir_all(&path).map_err(failed)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            const STICKY: u32 = 0o1000;
            let mode = fs::metadata(&path).map_err(failed)?.permissions().mode();
            if mode & STICKY != 0 {
                return Err(DataDirError::Shared(path));
            }
            if mode & 0o077 != 0 {
                fs::set_permissions(&path, fs::Permissions::from_mode(mode & 0o700)).map_err(failed)?;
            }
        }
        Ok(Self { root: path.clone(), path })
    }

    /// The folder of this machine's runner. It has its own database, keys and lock, and shares the user's files.
    pub fn of_runner(&self) -> Result<Self, DataDirError> {
        Ok(Self { root: self.root.clone(), ..Self::open(Some(self.root.join(RUNNER_FOLDER)))? })
    }

    pub fn has_runner(&self) -> bool {
        self.root.join(RUNNER_FOLDER).is_dir()
    }

    /// The user's data folder, which is this one or holds it. No agent may get at anything in it.
    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// The folder that the user has named in `AUTOPILOT_HOME`.
    pub fn chosen() -> Option<PathBuf> {
        crate::environment::current().path("AUTOPILOT_HOME")
    }

    /// Where [`Self::open`] would look. Nothing is made.
    pub fn locate(path: Option<PathBuf>) -> Option<PathBuf> {
        path.or_else(|| {
            Some(directories::ProjectDirs::from("", "", "Autopilot")?.data_local_dir().to_owned())
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The lock, unless a hub runs.
    pub fn try_lock(&self) -> Result<Option<Lock>, DataDirError> {
        let file = self.lock_file()?;
        if !self.acquired(file.try_lock())? {
            return Ok(None);
        }
        self.locked(file).map(Some)
    }

    /// Blocks until the running hub ends, and takes its lock.
    pub fn wait_for_lock(&self) -> Result<Lock, DataDirError> {
        let file = self.lock_file()?;
        file.lock().map_err(|error| DataDirError::Io(self.path.join(LOCK), error))?;
        self.locked(file)
    }

    /// Whether a hub runs, or is starting.
    pub fn is_locked(&self) -> Result<bool, DataDirError> {
        Ok(!self.acquired(self.lock_file()?.try_lock_shared())?)
    }

    /// The running hub's address, once it listens. An address that a dead hub left is never
    /// given, as whoever has that port now would be sent the key.
    pub fn hub_url(&self) -> Result<Option<String>, DataDirError> {
        let address = self.read::<Address>(ADDRESS)?;
        Ok(if self.is_locked()? { address.map(|address| address.url) } else { None })
    }

    /// The keys, once a hub has run here.
    pub fn keys(&self) -> Result<Option<Keys>, DataDirError> {
        self.read(KEYS)
    }

    pub fn connections(&self) -> Result<Vec<SavedConnection>, DataDirError> {
        Ok(self.read::<Connections>(CONNECTIONS)?.unwrap_or_default().connections)
    }

    pub(crate) fn store_connections(&self, connections: Vec<SavedConnection>) -> Result<(), DataDirError> {
        self.write(CONNECTIONS, Connections { connections })
    }

    pub(crate) fn publications(&self) -> Result<Vec<SavedPublication>, DataDirError> {
        Ok(self.read::<Publications>(PUBLICATIONS)?.unwrap_or_default().publications)
    }

    pub(crate) fn store_publications(&self, publications: Vec<SavedPublication>) -> Result<(), DataDirError> {
        self.write(PUBLICATIONS, Publications { publications })
    }

    /// Present once it has been paired.
    pub fn runner(&self) -> Result<Option<SavedRunner>, DataDirError> {
        self.read(RUNNER)
    }

    pub fn store_runner(&self, runner: &SavedRunner) -> Result<(), DataDirError> {
        self.write(RUNNER, runner)
    }

    /// Read anew each time, so that an edit by hand holds at once.
    pub(crate) fn rules(&self) -> Result<RuleSet, DataDirError> {
        Ok(self.read::<Rules>(RULES)?.unwrap_or_default().rules)
    }

    pub(crate) fn rules_file(&self) -> PathBuf {
        self.file(RULES)
    }

    /// Fails on the first rule that can never match, though a hub would go on with the others.
    pub(crate) fn check_rules(&self) -> Result<(), DataDirError> {
        match self.rules()?.flags().into_iter().next() {
            Some(flag) => Err(DataDirError::Flagged(self.rules_file(), flag.position, flag.problem)),
            None => Ok(()),
        }
    }

    pub(crate) fn store_rules(&self, rules: RuleSet) -> Result<(), DataDirError> {
        self.write(RULES, Rules { rules })
    }

    pub(crate) fn settings(&self) -> Result<Settings, DataDirError> {
        Ok(self.read(SETTINGS)?.unwrap_or_default())
    }

    /// Fails on the first field of the settings or the prices that a hub would ignore.
    pub fn check_spelling(&self) -> Result<(), DataDirError> {
        json_file::check_spelling::<Settings>(&self.file(SETTINGS))?;
        json_file::check_spelling::<Prices>(&self.file(PRICES))
    }

    pub(crate) fn prices(&self) -> Result<BTreeMap<String, Price>, DataDirError> {
        Ok(self.read::<Prices>(PRICES)?.unwrap_or_default().models)
    }

    pub(crate) fn prices_file(&self) -> PathBuf {
        self.file(PRICES)
    }

    pub(crate) fn reserve_file(&self) -> PathBuf {
        self.path.join(RESERVE)
    }

    pub(crate) fn store_keys(&self, keys: &Keys) -> Result<(), DataDirError> {
        self.write(KEYS, keys)
    }

    pub(crate) fn push_key(&self) -> Result<Option<PushKey>, DataDirError> {
        self.read(PUSH_KEY)
    }

    pub(crate) fn store_push_key(&self, key: &PushKey) -> Result<(), DataDirError> {
        self.write(PUSH_KEY, key)
    }

    pub(crate) fn store_url(&self, url: &str) -> Result<(), DataDirError> {
        self.write(ADDRESS, Address { url: url.to_owned() })
    }

    /// The database's path. The file is made here, since SQLite would let others read it.
    pub(crate) fn database(&self) -> Result<PathBuf, DataDirError> {
        let path = self.path.join("hub.db");
        private().open(&path).map_err(|error| DataDirError::Io(path.clone(), error))?;
        Ok(path)
    }

    /// The file to which a hub that has no terminal appends its warnings.
    pub fn log_file(&self) -> Result<File, DataDirError> {
        let path = self.path.join(LOG);
        private().append(true).open(&path).map_err(|error| DataDirError::Io(path, error))
    }

    fn file(&self, name: &str) -> PathBuf {
        if OWN_FILES.contains(&name) { self.root.join(name) } else { self.path.join(name) }
    }

    fn lock_file(&self) -> Result<File, DataDirError> {
        let path = self.path.join(LOCK);
        private().open(&path).map_err(|error| DataDirError::Io(path, error))
    }

    fn acquired(&self, attempt: Result<(), TryLockError>) -> Result<bool, DataDirError> {
        match attempt {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(error)) => Err(DataDirError::Io(self.path.join(LOCK), error)),
        }
    }

    fn locked(&self, file: File) -> Result<Lock, DataDirError> {
        match fs::remove_file(self.path.join(ADDRESS)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(DataDirError::Io(self.path.join(ADDRESS), error))
            }
            _ => Ok(Lock { _file: file }),
        }
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, DataDirError> {
        json_file::read(&self.file(name))
    }

    fn write(&self, name: &str, content: impl Serialize) -> Result<(), DataDirError> {
        json_file::write(&self.file(name), content)
    }
}
