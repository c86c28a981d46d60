//! Tells the hubs that notify devices when the user is at this screen, so that those devices stay quiet.

use std::collections::BTreeMap;
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::client::Request;
use autopilot_protocol::ids::BackendId;

use crate::effect::Effect;

const INTERVAL: Duration = Duration::from_secs(15);

/// When each of those hubs was last told.
#[derive(Debug, Default)]
pub(crate) struct PresenceReports(BTreeMap<BackendId, Option<Timestamp>>);

impl PresenceReports {
    pub(crate) fn set_wanted(&mut self, backend: &BackendId, is_wanted: bool) {
        if is_wanted {
            self.0.entry(backend.clone()).or_default();
        } else {
            self.0.remove(backend);
        }
    }

    pub(super) fn on_input(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        for (backend, told_at) in &mut self.0 {
            if told_at.is_none_or(|told_at| now.since(told_at) >= INTERVAL) {
                *told_at = Some(now);
                effects.push(Request::ReportPresence(backend.clone()).into());
            }
        }
    }
}
