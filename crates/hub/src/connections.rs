//! The backends that the user has connected. Their keys stay here, in a file that only the user can read.

use autopilot_hub_core::Error;
use autopilot_net::Client;
use autopilot_protocol::backend::{Backend, Kind, NewBackend, url_backend_id};
use autopilot_protocol::room::Invalid;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::data_dir::{DataDir, DataDirError};

/// One connection as stored.
#[derive(Clone, Serialize, Deserialize)]
pub struct Saved {
    /// Names it in routes.
    pub id: String,
    /// What the user calls it.
    pub name: String,
    /// Its address.
    pub url: String,
    /// Its key.
    pub key: String,
    /// What it was found to be.
    pub kind: Kind,
}

impl Saved {
    /// A client for it.
    pub fn client(&self) -> Result<Client, autopilot_net::Error> {
        Ok(Client::new(&self.url, Some(&self.key))?.of_kind(self.kind))
    }
}

pub(crate) struct Connections {
    home: DataDir,
    saved: Mutex<Vec<(Saved, Client)>>,
    /// What `--url` named, for this run only.
    remote: Option<Client>,
}

impl Connections {
    pub(crate) fn load(home: DataDir, remote: Option<Client>) -> Result<Self, DataDirError> {
        let with_client = |saved: Saved| match saved.client() {
            Ok(client) => Ok((saved, client)),
            Err(error) => Err(DataDirError::Connection(saved.name, error)),
        };
        let saved = home.connections()?.into_iter().map(with_client).collect::<Result<_, _>>()?;
        Ok(Self { home, saved: Mutex::new(saved), remote })
    }

    pub(crate) async fn list(&self) -> Vec<Backend> {
        let mut backends = Vec::new();
        if let Some(remote) = &self.remote {
            backends.push(remote.to_url_backend().await);
        }
        backends.extend(self.saved.lock().iter().map(|(saved, client)| describe(saved, client)));
        backends
    }

    pub(crate) fn client(&self, id: &str) -> Result<Client, Error> {
        let remote = self.remote.clone().filter(|remote| url_backend_id(&remote.host()) == id);
        let saved =
            || self.saved.lock().iter().find(|(saved, _)| saved.id == id).map(|(_, client)| client.clone());
        remote.or_else(saved).ok_or(Error::NotFound("connection"))
    }

    /// Stores a backend once it has answered and taken the key.
    pub(crate) async fn add(&self, new: NewBackend) -> Result<Backend, Error> {
        let url = new.url.trim().trim_end_matches('/').to_owned();
        if url.is_empty() {
            return Err(Invalid::new("url", "is required").into());
        }
        let known =
            self.saved.lock().iter().find(|(saved, _)| saved.url == url).map(|(saved, _)| saved.clone());
        let given = |text: String| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let key = given(new.key).or(known.as_ref().map(|known| known.key.clone())).unwrap_or_default();
        let refused = |error: autopilot_net::Error| Error::Upstream(error.to_string());
        let client = Client::new(&url, Some(&key)).map_err(refused)?;
        let kind = client.kind().await.map_err(refused)?;
        client.check_key().await.map_err(refused)?;

        let name = given(new.name)
            .or(known.as_ref().map(|known| known.name.clone()))
            .unwrap_or_else(|| client.host());
        let id = known.map_or_else(|| uuid::Uuid::new_v4().simple().to_string(), |known| known.id);
        let saved = Saved { id, name, url, key, kind };
        let backend = describe(&saved, &client);
        self.change(|all| match all.iter_mut().find(|(other, _)| other.url == saved.url) {
            Some(entry) => *entry = (saved, client),
            None => all.push((saved, client)),
        })?;
        Ok(backend)
    }

    pub(crate) fn remove(&self, id: &str) -> Result<(), Error> {
        if self.saved.lock().iter().all(|(saved, _)| saved.id != id) {
            return Err(Error::NotFound("connection"));
        }
        self.change(|all| all.retain(|(saved, _)| saved.id != id))
    }

    /// A change counts only once it is on disk.
    fn change(&self, change: impl FnOnce(&mut Vec<(Saved, Client)>)) -> Result<(), Error> {
        let mut current = self.saved.lock();
        let mut changed = current.clone();
        change(&mut changed);
        self.home.store_connections(changed.iter().map(|(saved, _)| saved.clone()).collect())?;
        *current = changed;
        Ok(())
    }
}

fn describe(saved: &Saved, client: &Client) -> Backend {
    Backend { id: saved.id.clone(), name: saved.name.clone(), host: client.host(), kind: Some(saved.kind) }
}
