//! Changes to an agent that may have to start it.

use autopilot_hub_core::tunnels::TunnelGrant;
use autopilot_hub_core::{AgentRef, Caller, Result, Transaction, rooms, steering, tasks};
use autopilot_protocol::Timestamp;
use autopilot_protocol::session::{Started, Steering};

use crate::hosts::{AgentHost, Store};

/// An agent as a request names it.
#[derive(Clone)]
pub struct Named {
    pub caller: Caller,
    pub room_id: String,
    pub agent: String,
}

impl Named {
    pub async fn steer(self, host: &impl AgentHost, steering: Steering) -> Result<Started> {
        let unchanged = Started { room_id: self.room_id.clone(), agent: self.agent.clone(), command: None };
        let started = self.change(host, move |tx, caller, agent| {
            steering::steer(tx, caller, agent, steering, Timestamp::now())
        });
        Ok(started.await?.unwrap_or(unchanged))
    }

    /// Starts one of the hub's own agents again if it has ended, since a message is about to wait for it.
    pub async fn wake(self, host: &impl AgentHost) -> Result<()> {
        self.change(host, |tx, caller, agent| steering::wake(tx, caller, agent, Timestamp::now()))
            .await
            .map(drop)
    }

    pub(crate) async fn send_now(self, host: &impl AgentHost, seq: u64) -> Result<()> {
        let sent = self.change(host, move |tx, caller, agent| {
            steering::send_now(tx, caller, agent, seq, Timestamp::now())
        });
        sent.await.map(drop)
    }

    pub(crate) async fn require_reachable(&self, host: &impl AgentHost) -> Result<()> {
        let Self { caller, room_id, agent } = self.clone();
        let task =
            host.store().read(move |db| tasks::of_agent(db, &caller, &room_id, &agent, Timestamp::now()));
        task.await?.map_or(Ok(()), |task| host.require_reachable(&task))
    }

    /// Starts the agent if the change gave it a new token.
    async fn change(
        self,
        host: &impl AgentHost,
        change: impl FnOnce(&mut Transaction, &Caller, &AgentRef) -> Result<Option<TunnelGrant>> + Send + 'static,
    ) -> Result<Option<Started>> {
        let Self { caller, room_id, agent } = self;
        let grant = host.store().write(move |tx| {
            let agent = AgentRef::new(rooms::find(tx.db, &caller, &room_id)?, agent);
            change(tx, &caller, &agent)
        });
        Ok(grant.await?.map(|grant| host.launch(&grant)))
    }
}
