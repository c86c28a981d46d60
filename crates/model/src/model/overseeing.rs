//! The whole fleet: the timeline, cost, rules, and stopping everyone.

use autopilot_protocol::Timestamp;
use autopilot_protocol::backend::{locate, qualify};
use autopilot_protocol::client::{FleetNews, FleetRequest};

use super::{Model, Screen};
use crate::cost::CostMessage;
use crate::rules::RuleMessage;
use crate::stopping::{self, Stopping};
use crate::timeline::TimelineMessage;
use crate::{Effect, ScrollTarget};

impl Model {
    /// `now` on the clock of the user's own hub.
    pub fn hub_time(&self, now: Timestamp) -> Timestamp {
        now.shifted(self.rooms.clock_offset(""))
    }

    pub(super) fn use_timeline(
        &mut self,
        mut message: TimelineMessage,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        if let TimelineMessage::OpenCall(room, seq) = &mut message {
            self.rules.draft = None;
            // A hub names rooms without its own name in front.
            if let Some(open) = &mut self.rooms.open {
                *room = qualify(locate(&open.id).0, locate(room).1);
                if let Some(card) =
                    (open.id == *room).then(|| open.conversation.thread.open_card(*seq)).flatten()
                {
                    return effects.push(Effect::Scroll(ScrollTarget::Thread(Some(card))));
                }
            }
        }
        let now = self.hub_time(now);
        if self.screen != Screen::Timeline {
            // A hover can end after its screen has gone.
            if !matches!(
                message,
                TimelineMessage::Show | TimelineMessage::ShowDay(..) | TimelineMessage::OpenCall(..)
            ) {
                return;
            }
            self.show(Screen::Timeline, effects);
            self.timeline.hovered_call = None;
            self.timeline.refresh(now, effects);
        }
        self.is_sidebar_open = false;
        self.timeline.update(message, now, effects);
    }

    pub(super) fn use_cost(&mut self, message: CostMessage, effects: &mut Vec<Effect>) {
        if message == CostMessage::Show {
            self.show(Screen::Cost, effects);
            self.cost.refresh(self.utc_offset, effects);
        }
        self.cost.update(message, effects);
    }

    pub(super) fn use_rules(&mut self, message: RuleMessage, now: Timestamp, effects: &mut Vec<Effect>) {
        if let (RuleMessage::Propose(id), Some(room)) = (&message, &self.rooms.open) {
            let asked = room.conversation.thread.asking().filter_map(|(_, call)| call.pending_approval());
            return asked
                .filter(|approval| approval.id == *id)
                .for_each(|approval| self.rules.propose(&room.id, approval, effects));
        }
        if message == RuleMessage::Show {
            self.show(Screen::Settings, effects);
        }
        let asking = || self.rooms.open.iter().flat_map(|room| room.conversation.thread.asking());
        let is_waiting = |id: &str| {
            asking().any(|(_, call)| call.pending_approval().is_some_and(|approval| approval.id == id))
        };
        if let Some(answer) = self.rules.update(message, is_waiting, effects) {
            self.update_room(answer, now, effects);
        }
    }

    pub(super) fn stop_all(&mut self, stopping: Option<Stopping>, effects: &mut Vec<Effect>) {
        effects.extend((stopping == Some(Stopping::Asked)).then(|| FleetRequest::StopAll.into()));
        self.stopping = stopping;
    }

    /// Something happened in some room.
    pub(super) fn notice_fleet(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        self.cost.notice(&self.rooms.list, self.utc_offset, effects);
        if self.screen == Screen::Timeline {
            self.timeline.refresh(self.hub_time(now), effects);
        }
    }

    pub(super) fn hear_fleet(&mut self, news: FleetNews, now: Timestamp, effects: &mut Vec<Effect>) {
        match news {
            FleetNews::Calls(outcome) => self.timeline.hear_calls(outcome, self.hub_time(now), effects),
            FleetNews::Moment(room, when, outcome) => {
                let mut own = Vec::new();
                self.timeline.hear_moment(room, when, outcome, self.hub_time(now), &mut own);
                // The thread on screen may be another by now.
                effects.extend(own.into_iter().filter(|effect| {
                    self.screen == Screen::Timeline || !matches!(effect, Effect::Scroll(_))
                }));
            }
            // The thread has it all, so a catch-up that fails is not worth an error.
            FleetNews::Digest(room, outcome) => self.rooms.hear_digest(&room, outcome.ok()),
            FleetNews::Spending(outcome) => {
                if let Some(warning) = self.cost.hear(outcome, self.utc_offset, effects) {
                    if self.screen != Screen::Cost {
                        self.give_receipt(Err(warning.title.clone()), now, effects);
                    }
                    effects.extend(self.attention.is_away.then_some(Effect::Notify(warning)));
                }
            }
            FleetNews::Budget(Err(cause)) => self.cost.trouble = Some(cause),
            FleetNews::Budget(Ok(())) => {
                self.cost.budget_draft = None;
                self.cost.refresh(self.utc_offset, effects);
            }
            FleetNews::StopAll(outcome) => {
                let all =
                    outcome.map(|own| own.into_iter().chain(stopping::elsewhere(&self.rooms, now)).collect());
                self.stopping = Some(Stopping::Done(all));
            }
            FleetNews::Rules(outcome) => self.rules.book = Some(outcome),
            FleetNews::Preview(rules, outcome) => {
                if let Some(draft) = self.rules.draft.as_mut().filter(|draft| draft.rules == rules) {
                    draft.preview = Some(outcome);
                }
            }
        }
    }
}
