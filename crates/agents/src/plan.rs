//! A plan that comes whole each time, so that only its differences are news.

use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::items;
use autopilot_text::redact::redact;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::text_of;

/// Each step's subject and status.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Plan(Vec<(String, String)>);

impl Plan {
    pub(super) fn replace(&mut self, entries: &Value, reports: &mut Vec<AgentUpdate>) {
        let step = |entry: &Value| {
            Some((redact(entry["content"].as_str()?).into_owned(), text_of(&entry["status"])?))
        };
        let plan: Vec<_> = items(entries).filter_map(step).collect();
        for index in (0..plan.len().max(self.0.len())).filter(|index| plan.get(*index) != self.0.get(*index))
        {
            let (subject, status) = plan.get(index).cloned().unzip();
            reports.push(AgentUpdate::Task {
                id: format!("{:03}", index + 1),
                subject,
                status: status.unwrap_or_else(|| "deleted".to_owned()),
            });
        }
        self.0 = plan;
    }
}
