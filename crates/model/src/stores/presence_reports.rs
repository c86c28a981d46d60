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

    /// `news_at` is when the latest item came up. The first input after it is told at once, as the user has seen it.
    pub(super) fn on_input(&mut self, news_at: Option<Timestamp>, now: Timestamp, effects: &mut Vec<Effect>) {
        let is_news = |told_at| news_at.is_some_and(|at| told_at < at && at <= now);
        for (backend, told_at) in &mut self.0 {
            if told_at.is_none_or(|told_at| now.since(told_at) >= INTERVAL || is_news(told_at)) {
                *told_at = Some(now);
                effects.push(Request::ReportPresence(backend.clone()).into());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{BackendId, PresenceReports, Timestamp};

    #[test]
    fn only_the_first_input_after_an_item_is_told_early() {
        let mut reports = PresenceReports::default();
        reports.set_wanted(&BackendId::Local, true);
        let inputs = [(None, 0), (None, 2), (Some(3), 4), (Some(3), 5)];
        let counts = inputs.map(|(news_at, now)| {
            let mut effects = Vec::new();
            reports.on_input(news_at.map(Timestamp), Timestamp(now), &mut effects);
            effects.len()
        });
        assert_eq!(counts, [1, 0, 1, 0]);
    }
}
