//! Puts what a subagent did under the call that started it.

use autopilot_protocol::action::ToolKind;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::op::{CallReport, CallState, LogLevel, LogLine};
use autopilot_protocol::room::MessageKind;
use serde_json::json;

/// The name of the card of a subagent that no call is known to have started.
const OWN_CARD: &str = "Subagent";

/// A call that gave a subagent work.
struct Delegation {
    card: Card,
    arguments: Vec<String>,
}

#[derive(Clone)]
struct Card {
    run_id: String,
    id: String,
    /// Whether the import made it up, and so must also end it.
    is_own: bool,
}

/// The calls whose subagents have yet to be found.
#[derive(Default)]
pub(super) struct Delegations {
    unclaimed: Vec<Delegation>,
    own_cards: usize,
}

impl Delegations {
    pub(super) fn learn(&mut self, update: &AgentUpdate) {
        let AgentUpdate::Call(call) = update else { return };
        let Some(invocation) = call.invocation(call.name.as_deref().unwrap_or_default()) else { return };
        if invocation.kind() != ToolKind::Delegate {
            return;
        }
        let values = invocation.input().as_object().into_iter().flat_map(|arguments| arguments.values());
        let arguments = values.filter_map(|value| Some(value.as_str()?.trim().to_owned())).collect();
        let card = Card { run_id: call.run_id.clone(), id: call.id.clone(), is_own: false };
        self.unclaimed.push(Delegation { card, arguments });
    }

    /// No program's files name the call, but a subagent's first prompt is one of its arguments.
    fn claim(&mut self, assignment: Option<&str>, updates: &mut Vec<AgentUpdate>) -> Card {
        let has_it = |call: &Delegation| {
            call.arguments.iter().any(|text| Some(text.as_str()) == assignment.map(str::trim))
        };
        if let Some(index) = self.unclaimed.iter().position(has_it) {
            return self.unclaimed.remove(index).card;
        }
        self.own_cards += 1;
        let card = Card { run_id: String::new(), id: format!("subagent-{}", self.own_cards), is_own: true };
        let input = Some(json!({"prompt": assignment}));
        let report = CallReport { name: Some(OWN_CARD.to_owned()), input, ..CallReport::default() };
        updates.push(AgentUpdate::call(&card.run_id, &card.id, CallState::Running, report));
        card
    }
}

/// One subagent's updates as its session's.
#[derive(Default)]
pub(super) struct Nesting {
    card: Option<Card>,
}

impl Nesting {
    /// What its transcript says it was asked to do is its `assignment`.
    pub(super) fn nest(
        &mut self,
        update: AgentUpdate,
        assignment: Option<&str>,
        delegations: &mut Delegations,
    ) -> Vec<AgentUpdate> {
        let mut updates = Vec::new();
        match update {
            AgentUpdate::Charge(_) => updates.push(update),
            AgentUpdate::Prompt(prompt) if self.card.is_none() => {
                self.card = Some(delegations.claim(Some(&prompt), &mut updates));
            }
            AgentUpdate::Call(mut call) => {
                let card = self.card.get_or_insert_with(|| delegations.claim(assignment, &mut updates));
                call.parent.get_or_insert_with(|| card.id.clone());
                updates.push(AgentUpdate::Call(call));
            }
            AgentUpdate::Text { text, kind: MessageKind::Reply, .. }
            | AgentUpdate::Prompt(text)
            | AgentUpdate::Failed(text) => {
                let Card { run_id, id, .. } =
                    self.card.get_or_insert_with(|| delegations.claim(assignment, &mut updates)).clone();
                let log = Some(LogLine { message: text, level: LogLevel::Info });
                updates.push(AgentUpdate::Call(Box::new(CallReport {
                    run_id,
                    id,
                    log,
                    ..CallReport::default()
                })));
            }
            // Its turns, plans and titles are not the session's.
            _ => {}
        }
        updates
    }

    pub(super) fn end(self) -> Option<AgentUpdate> {
        let card = self.card.filter(|card| card.is_own)?;
        Some(AgentUpdate::call(&card.run_id, &card.id, CallState::Completed, CallReport::default()))
    }
}
