//! Keys and links are in the directory. The lobby has the tickets, and sees a revocation through.

use autopilot_hub_api::hosts::{KeyHost, LinkOrder};
use autopilot_hub_core::keys::{Issued, KeyScope};
use autopilot_hub_core::{Caller, Result};
use autopilot_net::runtime::sendable;
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::{Claim, Link, Role};

use super::state::Front;
use crate::calls::LobbyCall;

impl KeyHost for Front {
    async fn issue_ticket(&self, caller: Caller) -> Result<String> {
        sendable(self.lobby().call(&LobbyCall::IssueTicket(caller))).await
    }

    async fn create_key(&self, caller: Caller, role: Role, scope: KeyScope) -> Result<Issued> {
        sendable(self.directory()?.create_key(&caller, role, scope, Timestamp::now())).await
    }

    async fn create_link(&self, caller: Caller, order: LinkOrder) -> Result<Issued> {
        let directory = self.directory()?;
        if let Some(id) = &order.room_id {
            sendable(directory.require_room(&caller, id)).await?;
        }
        sendable(directory.create_link(&caller, &order, Timestamp::now())).await
    }

    async fn claim(&self, token: String, user_agent: String) -> Result<Claim> {
        sendable(self.directory()?.claim(&token, &user_agent, Timestamp::now())).await
    }

    async fn links(&self, caller: Caller) -> Result<Vec<Link>> {
        sendable(self.directory()?.links(&caller, Timestamp::now())).await
    }

    async fn revoke(&self, caller: Caller, id: String) -> Result<()> {
        sendable(self.lobby().call(&LobbyCall::Revoke { caller, id })).await
    }
}
