//! Keeps deliberate controls from acting on input that was meant for whatever was there before.

use std::time::Duration;

use crate::id::Map;
use crate::paint::{Action, Targets};
use crate::{Id, Rect, Time};

/// Longer than it takes to notice a change and hold a finger back.
const SETTLING: Duration = Duration::from_millis(500);

struct Sighting {
    rect: Rect,
    appeared_at: Time,
    moved_at: Time,
}

/// The deliberate controls that can be seen.
#[derive(Default)]
pub(super) struct Steadiness(Map<Id, Sighting>);

impl Steadiness {
    pub(super) fn observe<Message>(&mut self, targets: &Targets<Message>, now: Time) {
        let before = std::mem::take(&mut self.0);
        for target in targets
            .iter()
            .filter(|target| matches!(target.action, Action::Activate { is_deliberate: true, .. }))
        {
            let (known, rect) = (before.get(&target.id), target.visible);
            let moved_at = known.filter(|known| known.rect == rect).map_or(now, |known| known.moved_at);
            self.0.insert(
                target.id,
                Sighting { rect, appeared_at: known.map_or(now, |known| known.appeared_at), moved_at },
            );
        }
    }

    pub(super) fn guards(&self, id: Id) -> bool {
        self.0.contains_key(&id)
    }

    pub(super) fn has_just_appeared(&self, id: Id, now: Time) -> bool {
        self.0.get(&id).is_some_and(|known| now.since(known.appeared_at) < SETTLING)
    }

    pub(super) fn has_just_moved(&self, id: Id, now: Time) -> bool {
        self.0.get(&id).is_some_and(|known| now.since(known.moved_at) < SETTLING)
    }
}
