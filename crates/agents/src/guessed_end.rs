//! Holds back the end of a turn that a transcript does not mark, until later lines bear it out.

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};

#[derive(Default)]
pub struct GuessedEnd {
    at: Option<Timestamp>,
}

impl GuessedEnd {
    /// What is certain once `update` has come.
    pub fn pass(&mut self, update: AgentUpdate, at: Timestamp) -> Vec<(AgentUpdate, Timestamp)> {
        match update {
            AgentUpdate::Turn(TurnEvent::Finished) => {
                self.at = Some(at);
                Vec::new()
            }
            AgentUpdate::Turn(TurnEvent::Began) if self.at.is_some() => {
                self.at = None;
                Vec::new()
            }
            AgentUpdate::Turn(TurnEvent::Interrupted) => {
                self.at = None;
                vec![(update, at)]
            }
            AgentUpdate::Prompt(_) => self.confirm().into_iter().chain([(update, at)]).collect(),
            _ => vec![(update, at)],
        }
    }

    /// The end that was held back, if there is one.
    pub fn confirm(&mut self) -> Option<(AgentUpdate, Timestamp)> {
        self.at.take().map(|at| (AgentUpdate::Turn(TurnEvent::Finished), at))
    }
}

#[cfg(test)]
mod tests {
    use super::TurnEvent::{Began, Finished, Interrupted};
    use super::{AgentUpdate, GuessedEnd, Timestamp};

    /// The times of the updates that stand, where each comes at the time of its index.
    fn kept(updates: impl IntoIterator<Item = AgentUpdate>) -> Vec<i64> {
        let mut end = GuessedEnd::default();
        let mut kept = Vec::new();
        for (at, update) in (0..).zip(updates) {
            kept.extend(end.pass(update, Timestamp(at)));
        }
        kept.into_iter().chain(end.confirm()).map(|(_, at)| at.0).collect()
    }

    #[test]
    fn a_turn_that_goes_on_had_not_finished() {
        assert_eq!(kept([Began, Finished, Began, Interrupted].map(AgentUpdate::Turn)), [0, 3]);
        assert_eq!(kept([Began, Finished, Interrupted].map(AgentUpdate::Turn)), [0, 2]);
    }

    #[test]
    fn a_prompt_or_the_end_of_the_file_confirms_an_end_at_its_own_time() {
        let [began, finished] = [Began, Finished].map(AgentUpdate::Turn);
        let prompt = AgentUpdate::Prompt("More".to_owned());
        assert_eq!(kept([began.clone(), finished.clone(), prompt, began, finished]), [0, 1, 2, 3, 4]);
    }
}
