//! How a client tells backends, rooms, tasks and records apart.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::task::TaskId;

/// What a Supervisor's one conversation is called as a room.
const SUPERVISOR_ROOM: &str = "supervisor";

/// One of the servers that a client talks to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BackendId {
    /// The user's own hub.
    Local,
    /// A connection, by its [`Backend::id`](crate::backend::Backend::id).
    Remote(Arc<str>),
}

impl BackendId {
    pub fn remote(id: &str) -> Self {
        Self::Remote(id.into())
    }

    pub fn is_local(&self) -> bool {
        *self == Self::Local
    }

    /// The room that this backend calls `name`.
    pub fn room(&self, name: &str) -> RoomId {
        RoomId { backend: self.clone(), name: name.into() }
    }

    pub fn task(&self, id: &TaskId) -> TaskKey {
        TaskKey { backend: self.clone(), id: id.clone() }
    }

    /// The one conversation of this backend, which must be a Supervisor.
    pub fn supervisor_room(&self) -> RoomId {
        self.room(SUPERVISOR_ROOM)
    }
}

/// A room on any backend. As text, in addresses and in storage, it is `NAME` on the user's own hub and
/// `BACKEND/NAME` elsewhere.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct RoomId {
    pub backend: BackendId,
    /// The id that the backend gives the room in its routes, which is not the title that people see.
    pub name: Arc<str>,
}

impl RoomId {
    pub fn local(name: &str) -> Self {
        BackendId::Local.room(name)
    }

    pub fn is_supervisor(&self) -> bool {
        !self.backend.is_local() && *self.name == *SUPERVISOR_ROOM
    }
}

impl fmt::Display for RoomId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.backend {
            BackendId::Local => formatter.write_str(&self.name),
            BackendId::Remote(backend) => write!(formatter, "{backend}/{}", self.name),
        }
    }
}

impl From<&str> for RoomId {
    fn from(text: &str) -> Self {
        match text.split_once('/') {
            Some((backend, name)) => BackendId::remote(backend).room(name),
            None => Self::local(text),
        }
    }
}

impl From<String> for RoomId {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<RoomId> for String {
    fn from(id: RoomId) -> Self {
        id.to_string()
    }
}

/// A task on any backend. As text it has the form of a [`RoomId`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct TaskKey {
    pub backend: BackendId,
    pub id: TaskId,
}

impl fmt::Display for TaskKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.backend.room(self.id.as_str()).fmt(formatter)
    }
}

impl From<String> for TaskKey {
    fn from(text: String) -> Self {
        let RoomId { backend, name } = text.into();
        Self { backend, id: TaskId::new(&*name) }
    }
}

impl From<TaskKey> for String {
    fn from(key: TaskKey) -> Self {
        key.to_string()
    }
}

/// A record's position in its room. The first record is 1, so the default comes before all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Seq(pub u64);

#[cfg(test)]
mod tests {
    use super::{BackendId, RoomId};

    #[test]
    fn a_room_id_reads_and_writes_the_text_that_is_stored() {
        let worker = BackendId::remote("url-example.com:8787");
        let cases = [
            ("r", RoomId::local("r")),
            ("url-example.com:8787/r", worker.room("r")),
            ("url-example.com:8787/a/b", worker.room("a/b")),
        ];
        for (text, id) in cases {
            assert_eq!(RoomId::from(text), id);
            assert_eq!(serde_json::json!(id), text);
        }
    }

    #[test]
    fn a_local_room_is_never_a_supervisor() {
        assert!(BackendId::remote("s").supervisor_room().is_supervisor());
        assert!(!RoomId::local("supervisor").is_supervisor());
    }
}
