//! Says when a checkout may have changed, so that git runs only then.
//!
//! Only the folders that a snapshot has are watched, which leaves out the ignored ones, such as a build's.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use autopilot_protocol::review::ObjectId;
use notify::event::{CreateKind, ModifyKind};
use notify::{Config, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};
use parking_lot::Mutex;

use crate::checkout::Checkout;
use crate::error::Result;
use crate::path::{GitPath, fields};

/// For each checkout. The system's watches are shared with all the user's programs.
const FOLDER_LIMIT: usize = 10_000;

type Listener = Arc<dyn Fn() + Send + Sync>;

/// What in a folder matters.
#[derive(Clone, Copy, PartialEq)]
enum Interest {
    Files,
    /// It is git's own folder, where most changes say nothing of the files or the branches.
    Heads,
}

struct Subscription {
    listener: Listener,
    interest: Interest,
}

#[derive(Default)]
struct Routes {
    subscriptions: HashMap<PathBuf, Vec<Subscription>>,
    /// The folders that the system watches. It drops one that is deleted.
    watched: HashSet<PathBuf>,
    /// Folders that were made in watched ones. A snapshot does not have them while they are empty.
    new_folders: HashSet<PathBuf>,
}

/// One serves all checkouts, since a user may have only a few of the system's.
#[derive(Clone, Default)]
pub struct Watcher {
    /// It is made on first use. Changing it waits for its thread, which locks `routes`, so that is never held then.
    system: Arc<Mutex<Option<RecommendedWatcher>>>,
    routes: Arc<Mutex<Routes>>,
}

/// Dropping it ends the watching.
pub struct Watch {
    watcher: Watcher,
    listener: Listener,
}

impl Watcher {
    /// Nothing is watched until [`Watch::cover`].
    pub fn watch(&self, on_change: impl Fn() + Send + Sync + 'static) -> Watch {
        Watch { watcher: self.clone(), listener: Arc::new(on_change) }
    }

    /// Replaces the folders of one listener. Returns whether any is new to it.
    fn subscribe(
        &self,
        listener: &Listener,
        mut folders: HashMap<PathBuf, Interest>,
    ) -> notify::Result<bool> {
        let mut system = self.system.lock();
        let mut routes = self.routes.lock();
        let Routes { subscriptions, watched, new_folders } = &mut *routes;
        new_folders.retain(|folder| folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()));
        for folder in &*new_folders {
            if folder.parent().and_then(|parent| folders.get(parent)) == Some(&Interest::Files) {
                folders.insert(folder.clone(), Interest::Files);
            }
        }
        let mut kept = 0;
        for (folder, list) in &mut *subscriptions {
            let count = list.len();
            list.retain(|subscription| !Arc::ptr_eq(&subscription.listener, listener));
            kept +=
                usize::from(list.len() < count && folders.contains_key(folder) && watched.contains(folder));
        }
        let has_new = kept < folders.len();
        let mut changes = Vec::new();
        for (folder, interest) in folders {
            if watched.insert(folder.clone()) {
                changes.push(PathOp::watch_non_recursive(&folder));
            }
            subscriptions
                .entry(folder)
                .or_default()
                .push(Subscription { listener: Arc::clone(listener), interest });
        }
        subscriptions.retain(|_, list| !list.is_empty());
        changes.extend(watched.extract_if(|folder| !subscriptions.contains_key(folder)).map(PathOp::unwatch));
        drop(routes);

        if system.is_none() && !changes.is_empty() {
            let routes = Arc::clone(&self.routes);
            let config = Config::default().with_event_kinds(EventKindMask::CORE);
            *system = Some(RecommendedWatcher::new(move |event| routes.lock().deliver(event), config)?);
        }
        let Some(system) = system.as_mut() else { return Ok(has_new) };
        while let Err(failure) = system.update_paths(changes) {
            if matches!(failure.source.kind, notify::ErrorKind::MaxFilesWatch) {
                return Err(failure.source);
            }
            // That folder has gone meanwhile.
            changes = failure.remaining;
        }
        Ok(has_new)
    }
}

impl Routes {
    fn deliver(&mut self, event: notify::Result<Event>) {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            // Events were lost, so anything may have changed.
            return self.subscriptions.values().flatten().for_each(|subscription| (subscription.listener)());
        };
        for path in &event.paths {
            match event.kind {
                EventKind::Access(_) => continue,
                EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => {
                    self.watched.remove(path);
                }
                EventKind::Create(CreateKind::Folder) => {
                    self.new_folders.insert(path.clone());
                }
                _ => {}
            }
            let subscriptions = path.parent().and_then(|folder| self.subscriptions.get(folder));
            for subscription in subscriptions.into_iter().flatten() {
                if subscription.interest.covers(path) {
                    (subscription.listener)();
                }
            }
        }
    }
}

impl Interest {
    fn covers(self, path: &Path) -> bool {
        match self {
            Self::Files => !path.ends_with(".git"),
            Self::Heads => path.ends_with("HEAD") || path.ends_with("tables.list"),
        }
    }
}

impl Watch {
    /// Watches the folders of `tree`, which the checkout has now, and these of its branches.
    pub async fn cover(&self, checkout: &Checkout, tree: &ObjectId, branches: &[&str]) -> Result<()> {
        let listing =
            checkout.git(&["ls-tree", "-r", "-d", "-z", "--name-only", tree.as_str()]).bytes().await?;
        let within = fields(&listing).map(GitPath::new).filter(|path| path.is_in(&checkout.scope));
        let mut paths: Vec<_> = within.map(|path| checkout.file(&path)).take(FOLDER_LIMIT).collect();
        paths.push(checkout.folder());
        for branch in branches {
            for kind in ["refs/heads", "refs/remotes"] {
                let file = checkout.common_folder.join(kind).join(branch);
                paths.extend(
                    file.parent()
                        .filter(|_| kind == "refs/heads" || branch.contains('/'))
                        .map(Path::to_owned),
                );
            }
        }
        let mut folders: HashMap<_, _> = paths.into_iter().map(|path| (path, Interest::Files)).collect();
        folders.insert(checkout.git_folder.clone(), Interest::Heads);
        folders.insert(checkout.common_folder.join("reftable"), Interest::Heads);
        let (watcher, listener) = (self.watcher.clone(), Arc::clone(&self.listener));
        let subscribing = tokio::task::spawn_blocking(move || {
            folders.retain(|folder, _| folder.is_dir());
            watcher.subscribe(&listener, folders)
        });
        match subscribing.await.map_err(std::io::Error::other)? {
            // A file may have changed there between the snapshot and now.
            Ok(true) => (self.listener)(),
            Ok(false) => {}
            Err(error) => {
                tracing::warn!(%error, "some changes to a checkout will show only at the end of a turn")
            }
        }
        Ok(())
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Err(error) = self.watcher.subscribe(&self.listener, HashMap::new()) {
            tracing::warn!(%error, "a checkout is still watched");
        }
    }
}
