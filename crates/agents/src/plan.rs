//! A to-do list that comes whole each time, so that only its differences are reported.

use autopilot_protocol::agent::AgentUpdate;
use autopilot_text::redact::redact;
use serde::{Deserialize, Serialize};

use crate::schema::PlanEntry;

/// Release 0.1.0 stored it as an array, so the order of its fields is fixed.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Step {
    subject: String,
    status: String,
}

impl Step {
    fn of(entry: &PlanEntry) -> Option<Self> {
        Some(Self { subject: redact(entry.content.as_ref()?).into_owned(), status: entry.status.clone()? })
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Plan(Vec<Step>);

impl Plan {
    pub(crate) fn replace(&mut self, entries: &[PlanEntry], updates: &mut Vec<AgentUpdate>) {
        // The steps are saved, so they are masked. The updates are masked wherever they are stored.
        let (steps, subjects): (Vec<_>, Vec<_>) =
            entries.iter().filter_map(|entry| Step::of(entry).zip(entry.content.as_ref())).unzip();
        for index in 0..steps.len().max(self.0.len()) {
            if steps.get(index) == self.0.get(index) {
                continue;
            }
            let step = steps.get(index);
            updates.push(AgentUpdate::Todo {
                id: format!("{:03}", index + 1),
                subject: subjects.get(index).copied().cloned(),
                status: step.map_or("deleted", |step| &step.status).to_owned(),
            });
        }
        self.0 = steps;
    }
}
