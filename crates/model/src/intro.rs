//! The intro agent: a state machine that narrates an exploration in the overlay.
//!
//! The phases are fetched side by side, so all their cards appear at once, and each finding
//! goes under its card as soon as it is known.

mod briefing;
mod narration;

use std::collections::BTreeMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::explore::{Exploration, Finding, Phase};
use autopilot_protocol::op::{CallReport, CallState, CallUpdate, ChatMessage, Place, ThreadOp, Voice};
use autopilot_protocol::repo::Target;
use serde_json::{Value, json};

pub(crate) use narration::path_link;
pub use narration::{location_of, open_count, open_total};

use crate::markdown::{Document, escape};
use crate::overlay::Overlay;

const RUN: &str = "intro";

/// Where the intro agent is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    /// Waiting to learn the user's name.
    Greeting,
    /// This is the first phase that is still out.
    Fetching(Phase),
    /// Every phase has been told.
    Complete,
    /// The exploration failed, for this cause.
    Failed(String),
}

#[derive(Clone, Debug)]
pub struct Intro {
    state: State,
    cards: BTreeMap<Phase, Card>,
}

#[derive(Clone, Copy, Debug)]
struct Card {
    place: Place,
    is_settled: bool,
}

/// The name on a phase's card.
pub fn tool_name(phase: Phase) -> &'static str {
    match phase {
        Phase::Metadata => "get_repository",
        Phase::Issues => "list_issues",
        Phase::PullRequests => "list_pull_requests",
        Phase::Tree => "list_files",
        Phase::Readme => "read_readme",
        Phase::Commits => "list_commits",
        Phase::Contributors => "list_contributors",
    }
}

impl Default for Intro {
    fn default() -> Self {
        Self { state: State::Greeting, cards: BTreeMap::new() }
    }
}

impl Intro {
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Whether it has more to say.
    pub fn is_working(&self) -> bool {
        matches!(self.state, State::Greeting | State::Fetching(_))
    }

    /// Whether `phase` has an outcome.
    pub fn has_settled(&self, phase: Phase) -> bool {
        self.cards.get(&phase).is_some_and(|card| card.is_settled)
    }

    pub(crate) fn greet(
        &mut self,
        overlay: &mut Overlay,
        user_name: Option<&str>,
        target: &Target,
        now: Timestamp,
    ) {
        let name = user_name.map(|name| format!(" {}", escape(name))).unwrap_or_default();
        overlay.push(
            Voice::Assistant,
            format!("Hi{name}. Let me take a look at **{}**.", escape(&target.to_string())),
        );
        let input = match target {
            Target::GitHub(name) => json!({"repo": name.to_string()}),
            Target::Folder(path) => json!({"path": path}),
        };
        for phase in Phase::ALL {
            let report = CallReport { input: Some(input.clone()), ..report(phase, CallState::Running) };
            let place = overlay.push_tool(CallUpdate { order: 0, at: now, author: None, report });
            self.cards.insert(phase, Card { place, is_settled: false });
        }
        self.state = State::Fetching(Phase::Metadata);
    }

    /// Narrates `finding`, which `exploration` and `readme` have already taken in.
    pub(crate) fn narrate(
        &mut self,
        overlay: &mut Overlay,
        finding: &Finding,
        exploration: &Exploration,
        readme: Option<&Document>,
        now: Timestamp,
    ) {
        match finding {
            Finding::Failed(cause) => return self.fail(overlay, cause, now),
            Finding::Done => return self.finish(overlay, exploration),
            Finding::PhaseFailed(phase, cause) => self.settle(overlay, *phase, Err(cause), now),
            Finding::Unavailable(phase, reason) => self.settle(overlay, *phase, Ok(json!(reason)), now),
            _ => {
                if let Some(phase) = finding.phase() {
                    self.settle(overlay, phase, Ok(json!(finding)["value"].take()), now);
                }
            }
        }
        // The totals come last, and change two sentences that are already there.
        let phases = if matches!(finding, Finding::Counts { .. }) {
            vec![Phase::Issues, Phase::PullRequests]
        } else {
            Vec::from_iter(finding.phase())
        };
        for phase in phases {
            if let Some(Card { place, .. }) = self.cards.get(&phase).filter(|card| card.is_settled) {
                let (voice, text) = narration::narrate(phase, exploration, readme);
                overlay.conversation.apply(ThreadOp::Say(Place(place.0, 1), ChatMessage::new(voice, text)));
            }
        }
        if let Some(next) = Phase::ALL.into_iter().find(|phase| !self.has_settled(*phase)) {
            self.state = State::Fetching(next);
        }
    }

    fn settle(
        &mut self,
        overlay: &mut Overlay,
        phase: Phase,
        outcome: Result<Value, &String>,
        now: Timestamp,
    ) {
        let Some(card) = self.cards.get_mut(&phase) else { return };
        card.is_settled = true;
        let report = match outcome {
            Ok(result) => CallReport { result: Some(result), ..report(phase, CallState::Completed) },
            Err(cause) => CallReport { error: Some(cause.clone()), ..report(phase, CallState::Failed) },
        };
        overlay.conversation.apply(ThreadOp::Call(
            card.place,
            Box::new(CallUpdate { order: 1, at: now, author: None, report }),
        ));
    }

    fn fail(&mut self, overlay: &mut Overlay, cause: &String, now: Timestamp) {
        // One red card and the cause say more than a stack of cards that never had a chance.
        let mut open =
            self.cards.iter().filter(|(_, card)| !card.is_settled).map(|(phase, card)| (*phase, card.place));
        let first = open.next();
        for (_, place) in open {
            overlay.conversation.thread.remove(place.into());
        }
        if let Some((phase, _)) = first {
            self.settle(overlay, phase, Err(cause), now);
            self.cards.remove(&phase);
        }
        overlay.push(Voice::Error, cause);
        self.state = State::Failed(cause.clone());
    }

    fn finish(&mut self, overlay: &mut Overlay, exploration: &Exploration) {
        overlay.conversation.apply(ThreadOp::EndRun(RUN.to_owned()));
        if let Some(briefing) = &exploration.briefing {
            overlay.push(Voice::Assistant, briefing::narrate(briefing));
        }
        let closing = match exploration.failed.len() {
            0 => "Exploration complete.".to_owned(),
            failed => format!("Exploration complete, but {failed} of {} steps failed.", Phase::ALL.len()),
        };
        overlay.push(Voice::System, closing);
        self.state = State::Complete;
    }
}

fn report(phase: Phase, state: CallState) -> CallReport {
    let name = tool_name(phase).to_owned();
    CallReport {
        id: name.clone(),
        run_id: RUN.to_owned(),
        name: Some(name),
        state: Some(state),
        ..CallReport::default()
    }
}
