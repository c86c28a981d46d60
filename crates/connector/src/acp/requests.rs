//! The agent's requests that wait for the user, and their answers on the wire.

use std::collections::HashMap;

use autopilot_agents::acp::form;
use autopilot_protocol::approval::{Choice, ChoiceKind, Verdict};
use serde_json::{Value, json};

use super::rpc::Connection;

struct Request {
    rpc_id: Value,
    /// The request's parameters, if it is a form rather than a request for permission.
    form: Option<Value>,
    /// What the user is offered, once the request is shown.
    offer: Option<Offer>,
}

pub(super) struct Offer {
    pub choices: Vec<Choice>,
    pub summary: String,
}

pub(super) struct Requests {
    agent: Connection,
    /// By approval id.
    waiting: HashMap<String, Request>,
}

impl Requests {
    pub(super) fn new(agent: Connection) -> Self {
        Self { agent, waiting: HashMap::new() }
    }

    pub(super) fn insert(&mut self, id: String, rpc_id: Value, form: Option<Value>) {
        self.waiting.insert(id, Request { rpc_id, form, offer: None });
    }

    pub(super) fn set_offer(&mut self, id: &str, offer: Offer) {
        if let Some(request) = self.waiting.get_mut(id) {
            request.offer = Some(offer);
        }
    }

    /// Nobody could answer a request that was not shown, unless it `is_yet_to_be_shown`, by its JSON-RPC id.
    pub(super) fn cancel_unshown(&mut self, is_yet_to_be_shown: impl Fn(&Value) -> bool) {
        let is_unshown = |_: &String, request: &mut Request| {
            request.offer.is_none() && !is_yet_to_be_shown(&request.rpc_id)
        };
        for (_, request) in self.waiting.extract_if(is_unshown) {
            self.agent.respond(&request.rpc_id, &request.response(None));
        }
    }

    pub(super) fn cancel_all(&mut self) {
        for (_, request) in self.waiting.drain() {
            self.agent.respond(&request.rpc_id, &request.response(None));
        }
    }

    /// Anything but a choice that was on offer cancels the request. ACP's denial has no room for a reason, so
    /// that is returned as a message for the agent.
    pub(super) fn answer(&mut self, id: &str, verdict: Option<&Verdict>) -> Option<String> {
        let request = self.waiting.remove(id)?;
        let chosen = verdict.zip(request.offer.as_ref()).and_then(|(verdict, offer)| {
            Some((verdict, offer.choices.iter().find(|choice| choice.id == verdict.choice)?))
        });
        self.agent.respond(&request.rpc_id, &request.response(chosen));
        let (Verdict { reason, .. }, choice) = chosen?;
        let summary = &request.offer.as_ref()?.summary;
        let has_reason = choice.kind == ChoiceKind::Deny && !reason.trim().is_empty();
        has_reason.then(|| format!("I denied your request ({summary}). My reason: {reason}"))
    }
}

impl Request {
    fn response(&self, chosen: Option<(&Verdict, &Choice)>) -> Value {
        match (&self.form, chosen) {
            (Some(_), None) => json!({"action": "cancel"}),
            (Some(_), Some((_, Choice { kind: ChoiceKind::Deny, .. }))) => json!({"action": "decline"}),
            (Some(params), Some((verdict, _))) => {
                json!({"action": "accept", "content": form::content(params, &verdict.answers)})
            }
            // A denial that the agent did not offer has no id.
            (None, Some((_, choice))) if !choice.id.is_empty() => {
                json!({"outcome": {"outcome": "selected", "optionId": choice.id}})
            }
            (None, _) => json!({"outcome": {"outcome": "cancelled"}}),
        }
    }
}
