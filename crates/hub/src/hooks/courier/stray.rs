//! Catches a typed message that has landed in another conversation of the same process, before the model sees it.

use autopilot_hub_core::sql::Database;
use autopilot_hub_core::{AgentRef, Result, deliveries, terminals};
use autopilot_protocol::Timestamp;
use autopilot_protocol::queue::{QueueState, QueuedMessage};
use serde_json::Value;

use super::errand::Standing;
use super::typing::OTHER_CONVERSATION;
use crate::hooks::envelope::Envelope;
use crate::hooks::process::Process;
use crate::hooks::terminal::Terminal;
use crate::store::Store;

const REASON: &str = "Autopilot took this back, as it was meant for another conversation.";

pub(crate) struct Stray {
    agent: AgentRef,
    message: QueuedMessage,
    /// What the hook prints to refuse it.
    pub refusal: Value,
}

impl Stray {
    pub(crate) async fn find(envelope: &Envelope, store: &Store) -> Option<Self> {
        let identified = envelope.identify()?;
        let refusal = identified.hooks.remote().refusal(&envelope.payload, REASON)?;
        let (session, prompt) = (identified.event.session.to_owned(), refusal.prompt.to_owned());
        let process = envelope.process?;
        let (agent, message) =
            store.read(move |db| sent_to_other(db, process, &session, &prompt)).await.ok()??;
        Some(Self { agent, message, refusal: refusal.output })
    }

    pub(crate) async fn hold(self, store: &Store) -> Result<()> {
        let Self { agent, message, .. } = self;
        let remark = Some(OTHER_CONVERSATION);
        let held = store.write(move |tx| {
            deliveries::change_state(tx, &agent, &message, QueueState::Held, remark, Timestamp::now())
        });
        held.await.map(drop)
    }
}

fn sent_to_other(
    db: &dyn Database,
    process: Process,
    session: &str,
    prompt: &str,
) -> Result<Option<(AgentRef, QueuedMessage)>> {
    let now = Timestamp::now();
    for (other, terminal) in terminals::watched::<Terminal>(db, now)? {
        if other != session
            && terminal.process == Some(process)
            && let Some(Standing { agent, .. }) = deliveries::standing(db, &other, now)?
            && let Some(message) = deliveries::receipted(db, &agent, prompt)?
            && message.state == QueueState::Sent
        {
            return Ok(Some((agent, message)));
        }
    }
    Ok(None)
}
