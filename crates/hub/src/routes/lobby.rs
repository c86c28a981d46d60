//! The lobby's socket: which rooms and tasks there are, and how each is doing.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::time::Duration;

use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::extract::Parameters;
use autopilot_hub_api::sockets::{clock, notice as frame};
use autopilot_hub_core::sql::Database;
use autopilot_hub_core::{Caller, Change, Error, RoomNumber, TaskNumber, push, rooms, tasks};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::room::{Notice, PONG, Room};
use axum::extract::State;
use axum::response::Response;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use tokio::time::{Instant, sleep_until};

use super::peer::{CloseReason, Peer, Upgrade};
use crate::state::AppState;

/// A busy room is summed up at most this often.
const SUMMARY_GAP: Duration = Duration::from_millis(200);

pub(super) async fn open(
    State(hub): State<AppState>,
    caller: Caller,
    parameters: Parameters,
    upgrade: Upgrade,
) -> HttpResult<Response> {
    let has_tasks = parameters.flag("tasks")?;
    let changes = hub.store.subscribe_to_outline();
    Peer::accept(upgrade, async move |mut peer| {
        // Only a window or a page opens this socket, and only the user's own can answer a terminal.
        let screen = usize::from(caller.require_host().is_ok());
        hub.screens.send_modify(|screens| *screens += screen);
        let Err(reason) = serve(&hub, &caller, has_tasks, changes, &mut peer).await;
        hub.screens.send_modify(|screens| *screens -= screen);
        peer.close(reason).await;
    })
}

async fn serve(
    hub: &AppState,
    caller: &Caller,
    has_tasks: bool,
    mut changes: Receiver<Change>,
    peer: &mut Peer,
) -> Result<Infallible, CloseReason> {
    peer.send([clock()]).await?;
    let mut device_count = 0;
    send_device_count(hub, caller, &mut device_count, peer).await?;
    let mut changed = BTreeSet::new();
    let mut changed_tasks = BTreeSet::new();
    let mut next_summary = Instant::now();
    loop {
        let change = tokio::select! {
            change = changes.recv() => change,
            answer = peer.next_answer() => {
                send_answer(peer, answer?).await?;
                // A page that only watches sends nothing but pings.
                hub.store.note_use(caller.secret_hash).await?;
                continue;
            }
            () = sleep_until(next_summary), if !changed.is_empty() || !changed_tasks.is_empty() => {
                let (rooms, tasks) = (std::mem::take(&mut changed), std::mem::take(&mut changed_tasks));
                peer.send(task_frames(hub, caller, tasks.clone()).await?).await?;
                peer.send(summaries(hub, caller, rooms, tasks, Notice::RoomUpdated).await?).await?;
                next_summary = Instant::now() + SUMMARY_GAP;
                continue;
            }
        };
        if has_tasks {
            changed_tasks.extend(change.as_ref().ok().and_then(Change::task));
        }
        match change {
            Ok(Change::Record { room, .. } | Change::RoomRenamed(room) | Change::RoomRevised(room)) => {
                changed.insert(room);
            }
            Ok(Change::RoomCreated(room)) => {
                peer.send(summaries(hub, caller, [room].into(), BTreeSet::new(), Notice::RoomCreated).await?)
                    .await?;
            }
            Ok(Change::RoomDeleted { id, owner, .. }) => {
                if caller.reaches(owner, &id) {
                    peer.send([frame(&Notice::RoomDeleted { id })]).await?;
                }
            }
            Ok(Change::TaskDeleted { room, id }) => {
                let caller = caller.clone();
                if has_tasks && hub.store.read(move |db| rooms::visible(db, &caller)).await?.contains(&room) {
                    peer.send([frame(&Notice::TaskDeleted { id })]).await?;
                }
            }
            Ok(
                Change::TaskChanged(_)
                | Change::TurnChanged(_)
                | Change::RoomPurged
                | Change::CommandQueued(_)
                | Change::Settled { .. },
            ) => {}
            Ok(Change::KeysRevoked) => {
                hub.store.reauthenticate(caller).await?;
                send_device_count(hub, caller, &mut device_count, peer).await?;
            }
            Ok(Change::PushDevicesChanged) => send_device_count(hub, caller, &mut device_count, peer).await?,
            // What was missed is unknown, and the client reads the whole list when it comes back.
            Err(RecvError::Lagged(_) | RecvError::Closed) => return Err(Error::Stopped.into()),
        }
    }
}

/// Sends it unless it is `known`. A screen reports its user's presence only while some device is notified.
async fn send_device_count(
    hub: &AppState,
    caller: &Caller,
    known: &mut u64,
    peer: &mut Peer,
) -> Result<(), CloseReason> {
    if caller.role != Role::Operator {
        return Ok(());
    }
    let caller = caller.clone();
    let count = hub.store.read(move |db| push::count_devices(db, &caller)).await?;
    if std::mem::replace(known, count) != count {
        peer.send([frame(&Notice::PushDevices { count })]).await?;
    }
    Ok(())
}

/// A pong comes with the hub's clock.
async fn send_answer(peer: &mut Peer, answer: &str) -> Result<(), CloseReason> {
    let mut frames = vec![answer.to_owned()];
    if answer == PONG {
        frames.push(clock());
    }
    peer.send(frames).await
}

async fn summaries(
    hub: &AppState,
    caller: &Caller,
    changed: BTreeSet<RoomNumber>,
    changed_tasks: BTreeSet<TaskNumber>,
    notice: fn(Room) -> Notice,
) -> Result<Vec<String>, Error> {
    let caller = caller.clone();
    let read = move |db: &dyn Database| {
        let visible = rooms::visible(db, &caller)?.into_iter().filter(|room| changed.contains(room));
        let summary = |room| rooms::summary_of_changes(db, room, &changed_tasks, Timestamp::now());
        visible.map(|room| Ok(frame(&notice(summary(room)?)))).collect()
    };
    hub.store.read(read).await
}

async fn task_frames(
    hub: &AppState,
    caller: &Caller,
    changed: BTreeSet<TaskNumber>,
) -> Result<Vec<String>, Error> {
    let caller = caller.clone();
    let read = move |db: &dyn Database| {
        let mut frames = Vec::new();
        for task in changed {
            if tasks::is_visible(db, &caller, task)? {
                let task = Box::new(tasks::get(db, task, Timestamp::now())?);
                frames.push(frame(&Notice::TaskUpdated { task }));
            }
        }
        Ok(frames)
    };
    hub.store.read(read).await
}
