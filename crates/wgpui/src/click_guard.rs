//! Keeps deliberate controls from acting on input that was meant for whatever was there before.

use std::time::Duration;

use crate::geometry::Rect;
use crate::id::{Id, Map};
use crate::target::{Action, Targets};
use crate::time::Time;

/// Longer than it takes to notice a change and hold a finger back.
const SETTLING: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
struct Observation {
    rect: Rect,
    appeared_at: Time,
    moved_at: Time,
}

/// The deliberate controls that can be seen.
#[derive(Default)]
pub(crate) struct ClickGuard(Map<Id, Observation>);

impl ClickGuard {
    pub(crate) fn observe<Message>(&mut self, targets: &Targets<Message>, now: Time) {
        let before = std::mem::take(&mut self.0);
        for target in targets.iter() {
            if !matches!(target.action, Action::Activate { is_deliberate: true, .. }) {
                continue;
            }
            let rect = target.visible;
            let observation = match before.get(&target.id) {
                Some(known) if known.rect == rect => *known,
                Some(known) => Observation { rect, moved_at: now, ..*known },
                None => Observation { rect, appeared_at: now, moved_at: now },
            };
            self.0.insert(target.id, observation);
        }
    }

    pub(crate) fn guards(&self, id: Id) -> bool {
        self.0.contains_key(&id)
    }

    pub(crate) fn has_just_appeared(&self, id: Id, now: Time) -> bool {
        self.0.get(&id).is_some_and(|known| now.since(known.appeared_at) < SETTLING)
    }

    pub(crate) fn has_just_moved(&self, id: Id, now: Time) -> bool {
        self.0.get(&id).is_some_and(|known| now.since(known.moved_at) < SETTLING)
    }
}
