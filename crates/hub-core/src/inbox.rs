//! Clears, snoozes and restores inbox items. The marks are in each room's summary, so all devices have them.

use std::time::Duration;

use autopilot_domain::attention;
use autopilot_protocol::Timestamp;
use autopilot_protocol::inbox::{Mark, Standing};
use autopilot_protocol::room::{Invalid, Room};

use crate::change::Change;
use crate::error::{Error, Result};
use crate::ids::RoomNumber;
use crate::rooms::Listed;
use crate::transaction::Transaction;
use crate::{rooms, tables};

/// A longer snooze would hide a request as well as clearing it.
const SNOOZE_LIMIT: Duration = Duration::from_secs(24 * 3600);

/// Stores an operator's mark, and gives the room's summary with it.
pub fn mark(tx: &mut Transaction, room: RoomNumber, mark: Mark, now: Timestamp) -> Result<Room> {
    match mark.standing {
        Standing::Cleared if mark.need.is_request() => {
            return Err(
                Invalid::new("state", "cannot be cleared for a request: answer it or snooze it").into()
            );
        }
        Standing::Snoozed { until } if until > now + SNOOZE_LIMIT => {
            return Err(Invalid::new("until", "must be within 24 hours").into());
        }
        Standing::Open | Standing::Snoozed { .. } | Standing::Cleared => {}
    }
    let mut summary = rooms::summary(tx.db, room, Listed::WithNews, now)?;
    let items: Vec<_> = attention::of_room(&summary, now).collect();
    if !items.iter().any(|item| item.is_named_by(&mark)) {
        return Err(Error::Conflict(
            "The inbox has no item with this seq and need. It may have gone meanwhile.",
        ));
    }
    attention::add_mark(&mut summary.inbox.marks, mark, &items);
    summary.inbox.revision += 1;
    tables::inbox_marks::put(tx.db, room, &summary.inbox)?;
    tx.announce(Change::RoomRevised(room));
    Ok(summary)
}
