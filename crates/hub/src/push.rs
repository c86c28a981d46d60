//! Sends Web Push messages as they become due. `hub-core` says which those are.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use autopilot_hub_core::push::{self, Delivery, Outcome};
use autopilot_hub_core::{Change, Result, RoomNumber};
use autopilot_protocol::Timestamp;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

use crate::state::AppState;

/// A busy room is looked at no more often than this.
const GAP: Duration = Duration::from_secs(1);
const RETRY_AFTER_ERROR: Duration = Duration::from_secs(60);
/// A timer does not run while the machine sleeps, so a long wait is made of short ones.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

struct Schedule {
    hub: AppState,
    due: BTreeMap<RoomNumber, Timestamp>,
    /// The earliest of `due`.
    next_at: Option<Timestamp>,
    /// By device: the time before which its push service wants nothing more.
    pauses: HashMap<u64, Timestamp>,
}

/// Runs until the hub ends.
pub(crate) async fn run(hub: AppState, mut changes: Receiver<Change>) {
    let mut schedule = Schedule { hub, due: BTreeMap::new(), next_at: None, pauses: HashMap::new() };
    schedule.add_all_rooms().await;
    loop {
        let wait = schedule.next_at.map(|at| at.since(Timestamp::now()).min(LONGEST_WAIT));
        if wait == Some(Duration::ZERO) {
            schedule.serve_due_rooms().await;
            continue;
        }
        let change = tokio::select! {
            change = changes.recv() => change,
            () = tokio::time::sleep(wait.unwrap_or_default()), if wait.is_some() => continue,
        };
        match change {
            Ok(Change::Record { room, .. } | Change::RoomRevised(room)) => schedule.add_soon(room),
            Ok(Change::RoomDeleted { room, .. } | Change::TaskDeleted { room, .. }) => {
                schedule.add_soon(room)
            }
            Ok(_) => {}
            Err(RecvError::Lagged(_)) => schedule.add_all_rooms().await,
            Err(RecvError::Closed) => return,
        }
    }
}

impl Schedule {
    fn add(&mut self, room: RoomNumber, at: Timestamp) {
        let due = self.due.entry(room).or_insert(at);
        *due = at.min(*due);
        self.next_at = Some(self.next_at.map_or(at, |next| next.min(at)));
    }

    fn add_soon(&mut self, room: RoomNumber) {
        self.add(room, Timestamp::now() + GAP);
    }

    async fn add_all_rooms(&mut self) {
        match self.hub.store.read(push::rooms).await {
            Ok(rooms) => rooms.into_iter().for_each(|room| self.add_soon(room)),
            Err(error) => tracing::warn!(%error, "the rooms to send notifications for were not listed"),
        }
    }

    async fn serve_due_rooms(&mut self) {
        let now = Timestamp::now();
        self.pauses.retain(|_, until| *until > now);
        let rooms: Vec<_> = self.due.extract_if(.., |_, at| *at <= now).map(|(room, _)| room).collect();
        self.next_at = self.due.values().min().copied();
        for room in rooms {
            if let Err(error) = self.serve(room).await {
                tracing::warn!(%error, "a room's notifications were not sent");
                self.add(room, now + RETRY_AFTER_ERROR);
            }
        }
    }

    /// It sends one message and then plans anew, since a slow service leaves time for the user to come back or to
    /// answer. Rooms take turns meanwhile.
    async fn serve(&mut self, room: RoomNumber) -> Result<()> {
        let plan = self.hub.store.read(move |db| push::plan(db, room, Timestamp::now())).await?;
        let pause_of = |delivery: &Delivery| self.pauses.get(&delivery.device).copied();
        if let Some(ready) = plan.deliveries.iter().find(|delivery| pause_of(delivery).is_none()) {
            self.deliver(ready.clone()).await?;
            self.add(room, Timestamp::now());
        } else if let Some(at) = plan.deliveries.iter().filter_map(pause_of).chain(plan.next_at).min() {
            self.add(room, at);
        }
        Ok(())
    }

    async fn deliver(&mut self, delivery: Delivery) -> Result<()> {
        let attempted = delivery.clone();
        self.hub.store.write(move |tx| push::note_attempt(tx, &attempted)).await?;
        let sent = self.hub.push.send(&delivery.subscription, &delivery.message).await;
        let outcome = sent.unwrap_or_else(|error| Outcome::Postponed {
            cause: error.to_string(),
            pause: RETRY_AFTER_ERROR,
        });
        let device = delivery.device;
        if let Outcome::Postponed { pause, .. } = outcome {
            self.pauses.insert(device, Timestamp::now() + pause);
        }
        let stored =
            self.hub.store.write(move |tx| push::note_outcome(tx, &delivery, &outcome, Timestamp::now()));
        // With a full disk, the next plan holds the same message, which must not go out each second.
        stored.await.inspect_err(|_| {
            self.pauses.insert(device, Timestamp::now() + RETRY_AFTER_ERROR);
        })
    }
}
