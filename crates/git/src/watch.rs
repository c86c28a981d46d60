//! Says when a checkout may have changed, so that git runs only then.

mod folders;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use autopilot_protocol::review::ObjectId;
use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};
use parking_lot::Mutex;

use crate::checkout::Checkout;
use crate::error::Result;
use folders::{FOLDER_LIMIT, Interest};

type Listener = Arc<dyn Fn() + Send + Sync>;

struct Subscription {
    listener: Listener,
    interest: Interest,
}

#[derive(Default)]
struct Routes {
    subscriptions: HashMap<PathBuf, Vec<Subscription>>,
    /// The folders that the system watches. It drops one that is deleted.
    watched: HashSet<PathBuf>,
}

/// One serves all checkouts, since a user may have only a few of the system's.
#[derive(Clone, Default)]
pub struct Watcher {
    /// It is made on first use. Changing it waits for its thread, which locks `routes`, so that is never held then.
    system: Arc<Mutex<Option<RecommendedWatcher>>>,
    routes: Arc<Mutex<Routes>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cover {
    /// All its folders were watched already.
    Whole,
    /// Some are watched only from now on, and a file may have changed there since the snapshot.
    Widened,
    Partial,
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
    fn subscribe(&self, listener: &Listener, folders: HashMap<PathBuf, Interest>) -> notify::Result<bool> {
        let mut system = self.system.lock();
        let mut routes = self.routes.lock();
        let Routes { subscriptions, watched } = &mut *routes;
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
                // The next look tries these again, and so does not take them for watched.
                let mut routes = self.routes.lock();
                for change in failure.origin.iter().chain(&failure.remaining) {
                    routes.watched.remove(change.as_path());
                }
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
            if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
                self.watched.remove(path);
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

impl Watch {
    /// Watches the folders of `tree`, which the checkout has now, and these of its branches.
    pub async fn cover(&self, checkout: &Checkout, tree: &ObjectId, branches: &[&str]) -> Result<Cover> {
        let folders = folders::of(checkout, tree, branches).await?;
        let is_whole = folders.len() < FOLDER_LIMIT;
        let (watcher, listener) = (self.watcher.clone(), Arc::clone(&self.listener));
        let subscribing = tokio::task::spawn_blocking(move || watcher.subscribe(&listener, folders));
        Ok(match subscribing.await.map_err(std::io::Error::other)? {
            Ok(true) if is_whole => Cover::Widened,
            Ok(false) if is_whole => Cover::Whole,
            Ok(_) => Cover::Partial,
            Err(error) => {
                tracing::warn!(%error, "some changes to a checkout will show only at the end of a turn");
                Cover::Partial
            }
        })
    }

    /// Reports a change that the system may have missed.
    pub fn report(&self) {
        (self.listener)();
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Err(error) = self.watcher.subscribe(&self.listener, HashMap::new()) {
            tracing::warn!(%error, "a checkout is still watched");
        }
    }
}
