//! The backends that the user has connected. Their keys stay here, in a file that only the user can read.

use autopilot_hub_core::Error;
use autopilot_net::Client;
use autopilot_protocol::backend::{Backend, NewBackend, url_backend_id};
use autopilot_protocol::room::Invalid;
use parking_lot::Mutex;

use crate::data_dir::{DataDir, DataDirError, SavedConnection};

const NOT_FOUND: Error = Error::NotFound("connection");

#[derive(Clone)]
struct Connection {
    saved: SavedConnection,
    client: Client,
}

impl Connection {
    fn open(saved: SavedConnection) -> Result<Self, DataDirError> {
        match saved.client() {
            Ok(client) => Ok(Self { saved, client }),
            Err(error) => Err(DataDirError::Connection(saved.name, error)),
        }
    }

    fn describe(&self) -> Backend {
        let SavedConnection { id, name, kind, .. } = &self.saved;
        Backend { id: id.clone(), name: name.clone(), host: self.client.host(), kind: Some(*kind) }
    }
}

pub(crate) struct Connections {
    data_dir: DataDir,
    all: Mutex<Vec<Connection>>,
    /// What `--url` named, for this run only.
    remote: Option<Client>,
}

impl Connections {
    pub(crate) fn load(data_dir: DataDir, remote: Option<Client>) -> Result<Self, DataDirError> {
        let all = data_dir.connections()?.into_iter().map(Connection::open).collect::<Result<_, _>>()?;
        Ok(Self { data_dir, all: Mutex::new(all), remote })
    }

    pub(crate) async fn list(&self) -> Vec<Backend> {
        let mut backends = Vec::new();
        if let Some(remote) = &self.remote {
            backends.push(remote.to_url_backend().await);
        }
        backends.extend(self.all.lock().iter().map(Connection::describe));
        backends
    }

    pub(crate) fn client(&self, id: &str) -> Result<Client, Error> {
        match &self.remote {
            Some(remote) if url_backend_id(&remote.host()) == id => Ok(remote.clone()),
            _ => Ok(self.find(|saved| saved.id == id).ok_or(NOT_FOUND)?.client),
        }
    }

    /// Of a connection that is saved.
    pub(crate) fn url(&self, id: &str) -> Option<String> {
        Some(self.find(|saved| saved.id == id)?.saved.url)
    }

    /// Stores a backend once it has answered and taken the key. A known one keeps what `new` leaves blank.
    pub(crate) async fn add(&self, new: NewBackend) -> Result<Backend, Error> {
        let refused = |error: autopilot_net::Error| Error::Upstream(error.to_string());
        let new = redeem_link(new).await.map_err(refused)?;
        let url = new.url.trim().trim_end_matches('/').to_owned();
        if url.is_empty() {
            return Err(Invalid::new("url", "is required").into());
        }
        let known = self.find(|saved| saved.url == url).map(|connection| connection.saved);
        let key = unless_blank(&new.key).or(known.as_ref().map(|known| &*known.key)).unwrap_or_default();
        let name = unless_blank(&new.name).or(known.as_ref().map(|known| &*known.name));

        let client = Client::new(&url, Some(key)).map_err(refused)?;
        let kind = client.kind().await.map_err(refused)?;
        client.check_key().await.map_err(refused)?;

        let saved = SavedConnection {
            name: name.map_or_else(|| client.host(), str::to_owned),
            key: key.to_owned(),
            id: known.map_or_else(|| uuid::Uuid::new_v4().simple().to_string(), |known| known.id),
            url,
            kind,
        };
        let connection = Connection { saved, client };
        let backend = connection.describe();
        self.change(|all| match all.iter_mut().find(|other| other.saved.url == connection.saved.url) {
            Some(entry) => *entry = connection,
            None => all.push(connection),
        })?;
        Ok(backend)
    }

    pub(crate) fn remove(&self, id: &str) -> Result<(), Error> {
        self.find(|saved| saved.id == id).ok_or(NOT_FOUND)?;
        self.change(|all| all.retain(|connection| connection.saved.id != id))
    }

    fn find(&self, is_wanted: impl Fn(&SavedConnection) -> bool) -> Option<Connection> {
        self.all.lock().iter().find(|connection| is_wanted(&connection.saved)).cloned()
    }

    /// A change counts only once it is on disk.
    fn change(&self, change: impl FnOnce(&mut Vec<Connection>)) -> Result<(), Error> {
        let mut current = self.all.lock();
        let mut changed = current.clone();
        change(&mut changed);
        self.data_dir
            .store_connections(changed.iter().map(|connection| connection.saved.clone()).collect())?;
        *current = changed;
        Ok(())
    }
}

/// Swaps a sign-in or share link, such as `autopilot serve` prints, for its backend's address and a key.
async fn redeem_link(new: NewBackend) -> Result<NewBackend, autopilot_net::Error> {
    let Some((url, token)) = new.url.trim().rsplit_once("/auth/") else { return Ok(new) };
    let key = Client::new(url, None)?.claim(token.trim_end_matches('/')).await.map_err(|error| {
        if !error.is_not_found() {
            return error;
        }
        let message = "That link was used before, or has expired. Make a new one with Share.".to_owned();
        autopilot_net::Error::Refused { status: 404, message }
    })?;
    Ok(NewBackend { url: url.to_owned(), key: key.api_key, name: new.name })
}

fn unless_blank(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}
