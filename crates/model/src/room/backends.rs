//! The user's own hub and the connections beside it, and the dialog that manages them.

use std::collections::BTreeMap;

use autopilot_protocol::backend::{Backend, NewBackend};
use autopilot_protocol::client::{Connection, Reply, Request, Sentence};

use crate::Effect;

/// Something that the user did about connections.
#[derive(Clone, Debug, PartialEq)]
pub enum BackendMessage {
    /// They opened or closed the dialog.
    Show(bool),
    /// The form's name changed.
    Name(String),
    /// The form's address changed.
    Url(String),
    /// The form's key changed.
    Key(String),
    /// They sent the form.
    Add,
    /// They removed the connection with this id.
    Remove(String),
}

/// The dialog's form.
#[derive(Clone, Debug, Default)]
pub struct Form {
    /// What is in its fields.
    pub backend: NewBackend,
    /// Whether it has been sent and not yet answered.
    pub is_connecting: bool,
    /// Why the last change failed.
    pub error: Option<Sentence>,
}

/// How one backend is doing.
#[derive(Clone, Debug, Default)]
pub struct Health {
    /// Its lobby's connection.
    pub connection: Connection,
    /// How many milliseconds its clock is ahead. Its agents are judged on that clock.
    pub clock_offset: i64,
}

/// All backends.
#[derive(Debug, Default)]
pub struct Backends {
    /// The connections, once they are known. The own hub is not among them.
    pub list: Option<Vec<Backend>>,
    /// The dialog's form, while that is open.
    pub form: Option<Form>,
    pub(super) health: BTreeMap<String, Health>,
}

impl Backends {
    /// The connections.
    pub fn iter(&self) -> impl Iterator<Item = &Backend> {
        self.list.iter().flatten()
    }

    /// How the backend with this id is doing.
    pub fn health(&self, id: &str) -> Health {
        self.health.get(id).cloned().unwrap_or_default()
    }

    pub(super) fn is_settled(&self) -> bool {
        let mut ids = self.iter().map(|backend| backend.id.as_str()).chain([""]);
        self.list.is_some() && ids.all(|id| self.health(id).connection != Connection::Connecting)
    }

    pub(super) fn update(&mut self, message: BackendMessage, effects: &mut Vec<Effect>) {
        match (message, &mut self.form) {
            (BackendMessage::Show(is_shown), form) => *form = is_shown.then(Form::default),
            (BackendMessage::Remove(id), _) => effects.push(Request::RemoveBackend(id).into()),
            (BackendMessage::Name(name), Some(form)) => form.backend.name = name,
            (BackendMessage::Url(url), Some(form)) => form.backend.url = url,
            (BackendMessage::Key(key), Some(form)) => form.backend.key = key,
            (BackendMessage::Add, Some(form)) if !form.is_connecting => {
                (form.is_connecting, form.error) = (true, None);
                effects.push(Request::AddBackend(form.backend.clone()).into());
            }
            _ => {}
        }
    }

    pub(super) fn hear(&mut self, reply: Reply, effects: &mut Vec<Effect>) {
        let list = self.list.get_or_insert_default();
        let follow = |backend: &Backend| Request::FollowLobby(backend.id.clone()).into();
        match reply {
            Reply::Backends(backends) => {
                effects.extend(backends.iter().map(follow));
                *list = backends;
            }
            Reply::BackendAdded(Ok(backend)) => {
                effects.push(follow(&backend));
                match list.iter_mut().find(|known| known.id == backend.id) {
                    Some(known) => *known = backend,
                    None => list.push(backend),
                }
                self.form = None;
            }
            Reply::BackendRemoved(Ok(id)) => list.retain(|backend| backend.id != id),
            Reply::BackendAdded(Err(error)) | Reply::BackendRemoved(Err(error)) => {
                if let Some(form) = &mut self.form {
                    (form.is_connecting, form.error) = (false, Some(error));
                }
            }
            _ => {}
        }
    }
}
