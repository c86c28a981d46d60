//! An agent's updates as ops, by way of the records that a hub would have stored.

use std::collections::HashMap;

use autopilot_domain::{journal, thread};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::op::{ThreadOp, Voice};
use autopilot_protocol::recording::Masking;
use autopilot_protocol::room_state::{Agent, Latest, RoomState};
use autopilot_protocol::usage::{Charge, Cost, Tokens};

/// One agent's conversation.
pub(super) struct Journal {
    agent: String,
    records: journal::Journal,
    bill: Bill,
    at: Timestamp,
}

/// What a recording says was spent. A replay has no list prices.
#[derive(Default)]
struct Bill {
    tokens: Tokens,
    cost_usd: Option<f64>,
    requests: HashMap<String, Tokens>,
}

impl Journal {
    /// The first `index` is 0, and gives the name `program`. Later ones give `program-2` and so on.
    pub(super) fn new(program: &str, index: usize, masking: Masking) -> Self {
        let agent = if index == 0 { program.to_owned() } else { format!("{program}-{}", index + 1) };
        let records = journal::Journal::new("", &agent, masking);
        Self { agent, records, bill: Bill::default(), at: Timestamp::default() }
    }

    pub(super) fn masking(&self) -> Masking {
        self.records.masking()
    }

    pub(super) fn title(&self) -> Option<&str> {
        self.records.session.title.as_deref()
    }

    pub(super) fn append(&mut self, update: AgentUpdate, at: Timestamp) {
        self.at = at;
        let spent = self.bill.add(&update);
        self.records.append(update, at);
        if let Some(spent) = spent {
            self.records.append_metric(spent);
        }
    }

    /// What was added since the last call. The last has what only the end of a recording settles.
    pub(super) fn take(&mut self, is_last: bool) -> Vec<ThreadOp> {
        if is_last {
            self.records.finish();
        }
        let mut ops: Vec<_> =
            self.records.take().iter().flat_map(|record| thread::ops(record, false)).collect();
        for op in &mut ops {
            if let ThreadOp::Say(_, message) = op {
                // Nothing was queued for the agent, and a failure is the product's to tell.
                message.to = None;
                message.author.take_if(|_| message.voice == Voice::Error);
            }
        }
        if is_last {
            let agent = Agent { last_seen: Some(Latest { seq: 0, value: self.at }), ..Agent::default() };
            ops.push(ThreadOp::RoomState(RoomState::of_agent(&self.agent, agent)));
        }
        ops
    }
}

impl Bill {
    /// The sum so far, if `update` is about spending.
    fn add(&mut self, update: &AgentUpdate) -> Option<Cost> {
        match update {
            AgentUpdate::Usage(usage) => {
                self.tokens += usage.tokens();
                self.cost_usd = usage.total_cost_usd.or(self.cost_usd);
            }
            AgentUpdate::Charge(Charge::Total(total)) => self.cost_usd = Some(total.cost_usd),
            AgentUpdate::Charge(Charge::Request(request)) => {
                let before = self.requests.insert(request.id.clone(), request.tokens);
                self.tokens += request.tokens.since(before.unwrap_or_default());
                if let Some(cost_usd) = request.cost_usd.filter(|_| before.is_none()) {
                    *self.cost_usd.get_or_insert_default() += cost_usd;
                }
            }
            _ => return None,
        }
        let unpriced_tokens = if self.cost_usd.is_some() { 0 } else { self.tokens.total() };
        let cost_usd = self.cost_usd.unwrap_or_default();
        Some(Cost { tokens: self.tokens, cost_usd, list_price_usd: 0.0, unpriced_tokens })
    }
}
