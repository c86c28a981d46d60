//! Web Push: which devices are told of what, and when. The embedder encrypts and sends.

mod news;
mod plan;
mod services;

use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::push::{PushMessage, Subscription};

use crate::caller::Caller;
use crate::change::Change;
use crate::error::{Error, Result};
use crate::sql::Database;
use crate::tables;
pub use crate::tables::push::{devices, note_presence, rooms};
use crate::transaction::Transaction;
pub use news::{News, news};
pub use plan::{Delivery, Plan, plan, plan_for};
pub use services::checked_endpoint;

const DEFAULT_PAUSE: Duration = Duration::from_secs(30);
const PAUSE_AFTER_DENIAL: Duration = Duration::from_secs(600);
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

/// What came of handing a message to a push service.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Accepted,
    /// The browser has ended its subscription.
    Ended,
    /// Sending it again would not help.
    Refused {
        cause: String,
    },
    Postponed {
        cause: String,
        pause: Duration,
    },
}

impl Outcome {
    pub fn of_reply(status: u16, retry_after: Option<Duration>) -> Self {
        let cause = format!("The push service answered {status}.");
        match status {
            200..300 => Self::Accepted,
            404 | 410 => Self::Ended,
            // A wrong clock or a proxy causes these, and both can be mended.
            401 | 403 => Self::Postponed {
                cause: format!("{cause} If that lasts, turn this device off and on again."),
                pause: PAUSE_AFTER_DENIAL,
            },
            408 | 429 | 500.. => {
                let pause = retry_after.unwrap_or(DEFAULT_PAUSE).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
                Self::Postponed { cause, pause }
            }
            _ => Self::Refused { cause },
        }
    }

    pub fn unreachable(cause: &str) -> Self {
        Self::Postponed {
            cause: format!("The hub cannot reach the push service ({cause})."),
            pause: DEFAULT_PAUSE,
        }
    }
}

/// The first message to a device, by which its user sees that the way to it works.
pub fn greeting() -> PushMessage {
    PushMessage::Show {
        tag: "greeting".to_owned(),
        title: "Notifications are on".to_owned(),
        body: "You will hear here when an agent needs you and you are away.".to_owned(),
        address: "/inbox".to_owned(),
    }
}

/// Stores the caller's device, if its push service took the [`greeting`].
pub fn subscribe(
    tx: &mut Transaction,
    caller: &Caller,
    subscription: &Subscription,
    greeted: Outcome,
    now: Timestamp,
) -> Result<()> {
    match greeted {
        Outcome::Accepted => tables::push::replace(tx.db, &caller.key_id, subscription, now)?,
        Outcome::Ended => {
            return Err(Error::Upstream("The push service does not know this subscription.".to_owned()));
        }
        Outcome::Refused { cause } | Outcome::Postponed { cause, .. } => return Err(Error::Upstream(cause)),
    }
    tx.announce(Change::PushDevicesChanged);
    Ok(())
}

pub fn remove_device(tx: &mut Transaction, caller: &Caller, device: u64) -> Result<()> {
    if !tables::push::delete(tx.db, caller.owner, device)? {
        return Err(Error::NotFound("device"));
    }
    tx.announce(Change::PushDevicesChanged);
    Ok(())
}

/// Whether anyone's are notified.
pub fn has_devices(db: &dyn Database) -> Result<bool> {
    Ok(!tables::push::recipients(db)?.is_empty())
}

/// How many of the owner's devices are notified.
pub fn count_devices(db: &dyn Database, caller: &Caller) -> Result<u64> {
    Ok(devices(db, caller)?.iter().filter(|device| !device.has_ended).count() as u64)
}

/// Comes before the sending, since a message can arrive although the hub never hears so, and must then be withdrawn.
pub fn note_attempt(tx: &mut Transaction, delivery: &Delivery) -> Result<()> {
    match &delivery.message {
        PushMessage::Show { tag, .. } => {
            tables::push::insert_shown(tx.db, delivery.device, delivery.room, tag)
        }
        PushMessage::Withdraw { .. } => Ok(()),
    }
}

/// Until this has stored that a delivery is over, each [`plan`] holds it again.
pub fn note_outcome(
    tx: &mut Transaction,
    delivery: &Delivery,
    outcome: &Outcome,
    now: Timestamp,
) -> Result<()> {
    let Delivery { device, room, message, .. } = delivery;
    match outcome {
        Outcome::Accepted => tables::push::note_accepted(tx.db, *device, now)?,
        Outcome::Refused { cause } => tables::push::note_trouble(tx.db, *device, cause)?,
        Outcome::Postponed { cause, .. } => return tables::push::note_trouble(tx.db, *device, cause),
        Outcome::Ended => {
            tx.announce(Change::PushDevicesChanged);
            return tables::push::end(tx.db, *device);
        }
    }
    match message {
        PushMessage::Show { tag, .. } => tables::push::finish_shown(tx.db, *device, *room, tag),
        PushMessage::Withdraw { tag } => tables::push::delete_shown(tx.db, *device, *room, tag),
    }
}
