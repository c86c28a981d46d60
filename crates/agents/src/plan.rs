//! A to-do list that comes whole each time, so that only its differences are reported.

use autopilot_protocol::agent::AgentUpdate;
use autopilot_text::redact::redact;
use serde::{Deserialize, Serialize};

use crate::schema::PlanEntry;

/// Each step's subject and status.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Plan(Vec<(String, String)>);

impl Plan {
    pub(crate) fn replace(&mut self, entries: &[PlanEntry], updates: &mut Vec<AgentUpdate>) {
        let steps: Vec<_> = entries
            .iter()
            .filter_map(|entry| Some((redact(entry.content.as_ref()?).into_owned(), entry.status.clone()?)))
            .collect();
        for index in 0..steps.len().max(self.0.len()) {
            if steps.get(index) == self.0.get(index) {
                continue;
            }
            let (subject, status) = steps.get(index).cloned().unzip();
            updates.push(AgentUpdate::Task {
                id: format!("{:03}", index + 1),
                subject,
                status: status.unwrap_or_else(|| "deleted".to_owned()),
            });
        }
        self.0 = steps;
    }
}
