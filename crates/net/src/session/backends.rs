//! The connections that the hub keeps, and the way to each. They are reached through the hub, which holds
//! their keys.

use autopilot_protocol::backend::{Backend, Kind, url_backend_id};
use autopilot_protocol::ids::BackendId;
use reqwest::Method;

use super::context::RequestContext;
use crate::{Client, Error};

impl RequestContext {
    pub(super) async fn backends(&self) -> Result<Vec<Backend>, Error> {
        let mut backends = self.hub.connections().await?;
        if let Some(remote) = &self.remote {
            let named = remote.to_url_backend().await;
            backends.retain(|backend| backend.id != named.id);
            backends.insert(0, named);
        }
        Ok(backends)
    }

    pub(super) async fn remove_backend(&self, backend: BackendId) -> Result<BackendId, Error> {
        let BackendId::Remote(id) = &backend else {
            return Err(Error::Refused {
                status: 400,
                message: "Your own hub cannot be removed.".to_owned(),
            });
        };
        self.hub.send(self.hub.request(Method::DELETE, &["connections", id])).await?;
        Ok(backend)
    }

    /// The client for a backend, whose kind is then known.
    pub(super) async fn client(&self, backend: &BackendId) -> Result<Client, Error> {
        let id = match backend {
            BackendId::Local => return Ok(self.hub.clone()),
            BackendId::Remote(id) => &**id,
        };
        if let Some(remote) = self.remote.as_ref().filter(|remote| url_backend_id(&remote.host()) == id) {
            return remote.kind().await.map(|_| remote.clone());
        }
        match self.backends().await?.into_iter().find(|backend| backend.id == id) {
            Some(Backend { kind: Some(kind), .. }) => Ok(self.hub.through(id, kind)),
            Some(Backend { host, .. }) => Err(Error::Unreachable { host, cause: "no answer".to_owned() }),
            None => Err(Error::Refused { status: 404, message: "This connection was removed.".to_owned() }),
        }
    }

    /// Who explores GitHub: `--url` if it can, else a connected Autopilot worker, else the hub.
    pub(super) async fn explorer(&self) -> Client {
        if let Some(remote) = &self.remote
            && remote.explores().await
        {
            return remote.clone();
        }
        let backends = self.backends().await.unwrap_or_default();
        let worker = backends.iter().find(|backend| backend.kind == Some(Kind::AutopilotWorker));
        worker.map_or_else(|| self.hub.clone(), |worker| self.hub.through(&worker.id, Kind::AutopilotWorker))
    }
}
