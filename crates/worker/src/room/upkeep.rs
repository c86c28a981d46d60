//! What follows each event, and what time brings. A room that is quiet and has no socket to watch sets no alarm.

use std::time::Duration;

use autopilot_hub_api::hosts::Api;
use autopilot_hub_core::rooms::{self, Listed};
use autopilot_hub_core::{Change, Result, keys, originals, purge, retention};
use autopilot_protocol::Timestamp;
use serde::{Deserialize, Serialize};

use super::state::{PublisherEnd, RoomState, TunnelEnd};
use super::{index, listeners, notices, publisher, tunnel};
use crate::object::log_failure;
use crate::settings::Settings;
use crate::sockets::{self, Socket};
use crate::storage::Remembered;

/// Records gather for this long, so that they share a segment of the search index.
const GATHERING: Duration = Duration::from_secs(15);
const QUIET_AFTER: Duration = Duration::from_secs(120);
/// By then `hub-core` gives up on an agent that has said nothing.
const ABANDONED_AFTER: Duration = retention::ABANDONED_AFTER.saturating_add(Duration::from_secs(60));
/// How often a connector or a publisher is checked for silence.
const WATCH_INTERVAL: Duration = Duration::from_secs(60);
const PURGE_STEPS: usize = 50;

/// As of the last alarm.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Progress {
    version: (u64, u64),
    changed_at: Timestamp,
    /// What the directory has been told.
    quiet_since: Option<Timestamp>,
    news_due_at: Option<Timestamp>,
}

/// How many of `hub-core`'s erasures have been followed by a sweep.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Swept(u64);

impl Remembered for Swept {
    const NAME: &'static str = "swept";
}

impl Remembered for Progress {
    const NAME: &'static str = "progress";
}

/// Comes first in each event. A restart closes sockets without a word, so the room sees here which are left.
pub(super) fn wake(room: &RoomState) -> Result<()> {
    if room.is_awake.get() {
        return Ok(());
    }
    sockets::set_automatic_pongs(&room.base.state, true);
    if room.base.storage.exists()? {
        room.base.storage.migrate()?;
        room.load_identity()?;
    }
    note_closed_sockets(room)?;
    room.is_awake.set(true);
    Ok(())
}

pub(super) fn note_closed_sockets(room: &RoomState) -> Result<()> {
    if room.identity().is_err() {
        return Ok(());
    }
    tunnel::detach_closed(room)?;
    publisher::note_absence(room)
}

/// Passes on what the event has stored. The alarm tries again whatever fails.
pub(super) async fn after_event(room: &Api<RoomState>) {
    let changes = announce(room);
    if room.identity().is_err() || changes.iter().all(|change| matches!(change, Change::KeysRevoked)) {
        return;
    }
    for change in &changes {
        notices::note(room, change);
        let is_unlisted = change.task().is_some_and(|task| !room.listed_tasks.borrow().contains(&task));
        if is_unlisted || matches!(change, Change::TaskDeleted { .. }) {
            room.is_task_list_due.set(true);
        }
    }
    let now = Timestamp::now();
    room.changed_at.set(Some(now));
    log_failure("the room's alarm is not set", room.base.wake_by(now + GATHERING).await);
    log_failure("the directory is behind", index::note_change(room).await);
    notices::start(room);
}

/// Tells the room's own sockets, and gives what it told them. Closing a tunnel stores more.
fn announce(room: &RoomState) -> Vec<Change> {
    let mut announced = Vec::new();
    loop {
        let changes = room.unannounced.take();
        if changes.is_empty() || room.identity().is_err() {
            return announced;
        }
        listeners::announce(room, &changes);
        if changes.iter().any(|change| matches!(change, Change::CommandQueued(_) | Change::KeysRevoked)) {
            log_failure("a closed tunnel still shows as connected", tunnel::announce(room));
        }
        announced.extend(changes);
    }
}

pub(super) async fn on_alarm(room: &Api<RoomState>) -> Result<()> {
    wake(room)?;
    let Ok(identity) = room.identity() else { return Ok(()) };
    let now = Timestamp::now();
    note_closed_sockets(room)?;
    room.transact(|tx| retention::clean_up(tx, now))?;
    let is_tidy = tidy(room)?;
    after_event(room).await;

    // The object may have been evicted before it could tell the others, and time alone can change the news.
    let storage = &room.base.storage;
    let mut progress: Progress = storage.recall()?;
    let version = rooms::summary(room.db()?, identity.number, Listed::Live, now)?.version();
    let has_changed = std::mem::replace(&mut progress.version, version) != version;
    if has_changed || room.changed_at.get() > Some(progress.changed_at) {
        progress.changed_at = room.changed_at.get().unwrap_or(now);
        room.is_task_list_due.set(room.is_task_list_due.get() || room.changed_at.get().is_none());
        index::note_change(room).await?;
    }
    let news = notices::news(room)?;
    let news_due_at = std::mem::replace(&mut progress.news_due_at, news.news.next_at);
    if (has_changed && room.sent_news.borrow().is_none()) || news_due_at.is_some_and(|at| at <= now) {
        room.unnoticed.borrow_mut().has_changed = true;
        notices::start(room);
    }
    storage.remember(&progress)?;

    let quiet_at = progress.changed_at + QUIET_AFTER;
    if quiet_at <= now && progress.quiet_since != Some(progress.changed_at) {
        index::note_quiet(room, progress.changed_at).await?;
        storage.remember(&Progress { quiet_since: Some(progress.changed_at), ..progress })?;
    }
    let times = [
        (!is_tidy).then(|| now + Duration::from_secs(1)),
        Some(quiet_at),
        Some(progress.changed_at + ABANDONED_AFTER),
        progress.news_due_at,
        has_sockets_to_watch(room).then(|| now + WATCH_INTERVAL),
    ];
    match times.into_iter().flatten().filter(|at| *at > now).min() {
        Some(at) => room.base.wake_by(at).await,
        None => Ok(()),
    }
}

fn has_sockets_to_watch(room: &RoomState) -> bool {
    let state = &room.base.state;
    !Socket::<TunnelEnd>::all(state).is_empty() || !Socket::<PublisherEnd>::all(state).is_empty()
}

/// Indexes what is new, and clears away what was deleted. It says whether all of that is done.
fn tidy(room: &RoomState) -> Result<bool> {
    let is_indexed = room.index()?;
    for _ in 0..PURGE_STEPS {
        if !room.transact(purge::step)? {
            break;
        }
    }
    let storage = &room.base.storage;
    let erasures = Swept(originals::erasures(room.db()?)?);
    if storage.recall::<Swept>()? != erasures {
        storage.sweep()?;
        storage.remember(&erasures)?;
    }
    Ok(is_indexed && !purge::is_due(room.db()?)?)
}

/// Ends the sockets, the tunnels and the held asks of keys that have been revoked.
pub(super) fn disown(room: &RoomState, key_ids: Vec<String>) -> Result<()> {
    room.transact(|tx| keys::disown(tx, &key_ids, Timestamp::now()))?;
    room.revoked_keys.borrow_mut().extend(key_ids);
    publisher::note_absence(room)
}

/// Each night.
pub(super) fn maintain(room: &RoomState, now: Timestamp) -> Result<()> {
    if let Some(age) = Settings(&room.base.env).event_retention()? {
        while room.transact(|tx| retention::expire_events(tx, age, now))? {}
    }
    room.db()?;
    room.base.storage.sweep()
}
