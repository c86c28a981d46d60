//! Publishing a room from a person's own hub to a team hub, or from a runner to either kind.
//!
//! The team hub keeps a copy of the room's log under the same sequence numbers, and says on each socket how far that
//! has got. Whatever would change the room goes to the publisher as an [`Ask`], and the publisher decides.

mod needs;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub use self::needs::{Need, can_wait};
use crate::Timestamp;
use crate::access::{Member, Role};
pub use crate::publisher::{Audience, Permissions, Publisher};
use crate::task::{Task, TaskId};

/// Of the frames. Each end refuses another.
pub const VERSION: u32 = 1;
/// The most bytes in a frame, which is what Cloudflare takes.
pub const FRAME_LIMIT: usize = 32 * 1024 * 1024;

/// The body of `POST /api/publications`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct NewPublication {
    /// The whole path of a folder of the repository.
    pub repository: String,
    /// The id of the team hub's connection.
    pub connection: String,
    #[serde(default)]
    pub permissions: Permissions,
}

/// A room that this hub publishes, as `GET /api/publications` lists it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Publication {
    pub room_id: String,
    pub repository: String,
    pub connection: String,
    /// The room's page on the team hub.
    pub url: String,
    pub permissions: Permissions,
    /// Whether it has been stopped, and the team hub's copy has yet to be deleted.
    pub is_withdrawn: bool,
    #[serde(flatten)]
    pub state: PublicationState,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum PublicationState {
    /// It is connecting for the first time, or sending what the team hub lacks.
    CatchingUp,
    Live,
    /// It is tried again.
    Away {
        cause: String,
    },
    /// Trying again is no use.
    Refused {
        cause: String,
    },
}

/// The body of `PUT /api/rooms/{id}/publisher`, which makes the room on a team hub.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    pub name: String,
    pub permissions: Permissions,
}

/// From the publisher.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Up {
    /// The first frame of each socket.
    Hello {
        version: u32,
        permissions: Permissions,
    },
    /// The next is sent only once this one is [`Down::Stored`].
    Batch(Batch),
    Answer(Answer),
}

/// What has changed in the room. It is stored whole or not at all, in the order of its fields.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Batch {
    pub name: Option<String>,
    /// All tasks that the room has. Any other has been deleted.
    pub task_ids: Option<Vec<TaskId>>,
    /// The tasks that have changed. Each comes no later than its first record.
    pub tasks: Vec<Task>,
    /// The next frames of the log, with their secrets masked.
    pub records: Vec<Box<RawValue>>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.name.is_none() && self.task_ids.is_none() && self.tasks.is_empty() && self.records.is_empty()
    }
}

/// How far a copy has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogEnd {
    pub seq: u64,
    /// When that record was made, unless it has been deleted. Another history may have the same numbers.
    pub at: Option<Timestamp>,
}

/// From the team hub.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Down {
    /// The answer to [`Up::Hello`].
    Welcome(LogEnd),
    Stored,
    Ask(Ask),
    /// The last frame, with the cause and the remedy.
    Refused {
        cause: String,
    },
}

/// A request of the HTTP API that someone made of the team hub. One that [`can_wait`] is sent on each socket until it
/// is answered, and counts once however often it comes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ask {
    pub id: String,
    /// `None` for a key that goes back to the team hub's owner key.
    pub member: Option<Member>,
    pub role: Role,
    pub method: String,
    pub path: String,
    pub query: String,
    pub idempotency_key: Option<String>,
    pub body: String,
}

/// The reply to the [`Ask`] with this id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    pub id: String,
    pub status: u16,
    pub content_type: String,
    /// In Base64.
    pub body: String,
}
