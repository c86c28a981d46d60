use std::sync::Arc;

use autopilot_hub_api::hosts::{Credential, Gate};
use autopilot_hub_core::{Caller, Result};
use autopilot_net::runtime::sendable;
use tokio::sync::Semaphore;
use worker::Env;

use crate::calls::{LobbyCall, Object};
use crate::directory::Directory;

/// What the front has for one request.
pub(super) struct Front {
    pub env: Env,
    pub origin: String,
}

impl Front {
    pub(super) fn new(env: Env, origin: String) -> Self {
        Self { env, origin }
    }

    pub(super) fn directory(&self) -> Result<Directory> {
        Directory::open(&self.env)
    }

    pub(super) fn lobby(&self) -> Object<'_> {
        Object::lobby(&self.env)
    }

    pub(super) fn room<'a>(&'a self, id: &'a str) -> Object<'a> {
        Object::room(&self.env, id).under(&self.origin)
    }
}

impl Gate for Front {
    async fn authenticate(&self, credential: Credential) -> Result<Caller> {
        sendable(self.lobby().call(&LobbyCall::Admit { credential, is_event: false })).await
    }

    fn origin(&self) -> String {
        self.origin.clone()
    }

    /// The platform lets no request wait for another here.
    fn large_bodies(&self) -> Arc<Semaphore> {
        Arc::new(Semaphore::new(1))
    }
}
