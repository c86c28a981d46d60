//! A hook whose output could pass a message or a stop to its session.

use std::sync::Arc;

use autopilot_agents::program::HookEventKind;
use autopilot_agents::remote::{Errand, Remote, Route, Situation, Turn};
use autopilot_hub_core::sql::Database;
use autopilot_hub_core::{AgentRef, Result, deliveries, queue, terminals};
use autopilot_protocol::Timestamp;
use autopilot_protocol::queue::{QueueState, QueuedMessage};
use serde_json::Value;

use super::errand::Standing;
use super::reach;
use crate::hooks::envelope::Envelope;
use crate::hooks::terminal::Terminal;
use crate::store::Store;

#[derive(Clone)]
pub(crate) struct Carrier {
    store: Store,
    remote: &'static dyn Remote,
    session: String,
    payload: Arc<Value>,
    ends_turn: bool,
    takes_messages: bool,
    stop_output: Option<Value>,
}

/// What a hook is given to carry.
pub(crate) enum Load {
    Message(AgentRef, QueuedMessage),
    Stop,
}

impl Carrier {
    pub(crate) fn of(envelope: &Envelope, store: &Store) -> Option<Self> {
        let identified = envelope.identify().filter(|_| envelope.place.is_some())?;
        let remote = identified.hooks.remote();
        let takes_messages = remote.hook_output(&envelope.payload, Errand::Message("")).is_some();
        let stop_output = remote.hook_output(&envelope.payload, Errand::Stop);
        (takes_messages || stop_output.is_some()).then(|| Self {
            store: store.clone(),
            remote,
            session: identified.event.session.to_owned(),
            payload: Arc::new(envelope.payload.clone()),
            ends_turn: identified.event.kind == HookEventKind::TurnEnd,
            takes_messages,
            stop_output,
        })
    }

    pub(crate) async fn has_errand(&self) -> bool {
        let carrier = self.clone();
        matches!(self.store.read(move |db| carrier.choose(db)).await, Ok(Some(_)))
    }

    /// Takes on the errand that waits, if one does, and gives what the hook is to print. Call [`Self::settle`] next.
    pub(crate) async fn load(&self) -> Option<(Load, Value)> {
        if !self.has_errand().await {
            return None;
        }
        let carrier = self.clone();
        let loaded = self.store.write(move |tx| {
            let Some(load) = carrier.choose(tx.db)? else { return Ok(None) };
            let output = match &load {
                Load::Stop => carrier.stop_output,
                Load::Message(agent, message) => deliveries::claim(tx, agent, message, Timestamp::now())?
                    .and_then(|text| carrier.remote.hook_output(&carrier.payload, Errand::Message(&text))),
            };
            Ok(output.map(|output| (load, output)))
        });
        loaded.await.ok()?
    }

    /// Within a turn, the hook's own confirmation is the only receipt. One that gives none has printed nothing.
    pub(crate) async fn settle(self, load: Load, is_confirmed: bool) -> Result<()> {
        let Self { store, session, ends_turn, .. } = self;
        let settled = store.write(move |tx| {
            let now = Timestamp::now();
            match load {
                Load::Stop if is_confirmed => terminals::update(tx, &session, now, Terminal::on_stop),
                Load::Stop => Ok(()),
                // It starts a turn, whose first hook is the receipt.
                Load::Message(..) if is_confirmed && ends_turn => Ok(()),
                Load::Message(agent, message) if is_confirmed => {
                    queue::mark_taken(tx, &agent, message.seq, now)
                }
                Load::Message(agent, message) => {
                    let sent = QueuedMessage { state: QueueState::Sent, ..message };
                    deliveries::change_state(tx, &agent, &sent, message.state, None, now).map(drop)
                }
            }
        });
        settled.await
    }

    fn choose(&self, db: &dyn Database) -> Result<Option<Load>> {
        let Some(Standing { agent, state, session, is_working, next, .. }) =
            deliveries::standing(db, &self.session, Timestamp::now())?
        else {
            return Ok(None);
        };
        if session.is_stopping || state.is_halted {
            return Ok(self.stop_output.is_some().then_some(Load::Stop));
        }
        // What a hook carries does not depend on a daemon.
        let situation =
            Situation { is_in_tmux: state.is_in_tmux, turn: Turn::UnderWay, ..Situation::default() };
        let routes = reach::routes(self.remote, &state, situation);
        let route_of = |message: &QueuedMessage| match message.state {
            _ if self.ends_turn => routes.prompt,
            QueueState::Urgent if is_working && !state.may_hear_subagent() => routes.mid_turn,
            _ => None,
        };
        let message = next.filter(|message| self.takes_messages && route_of(message) == Some(Route::Hook));
        Ok(message.map(|message| Load::Message(agent, message)))
    }
}
