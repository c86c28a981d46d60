//! The way from a hit of the search screen to its place in a thread.

use autopilot_protocol::ids::{BackendId, RoomId, Seq, TaskKey};
use autopilot_protocol::search::Hit;

use crate::find::occurrences;

#[derive(Clone, Debug, PartialEq)]
pub struct HitVisit {
    pub(crate) room: RoomId,
    /// `None` leads to the room's channel.
    pub(crate) task: Option<TaskKey>,
    pub(crate) seq: Seq,
    /// What to mark there.
    pub(crate) words: String,
    pub(crate) stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Its task may have to be looked up first.
    Opening,
    /// The history between it and the thread's end is on its way.
    Loading,
    Arrived,
}

impl HitVisit {
    pub(crate) fn new(hub: &BackendId, hit: &Hit, query: &str) -> Self {
        Self {
            room: hub.room(&hit.room_id),
            task: hit.task.as_ref().map(|id| hub.task(id)),
            seq: Seq(hit.seq),
            words: words_to_mark(hit, query).to_owned(),
            stage: Stage::Opening,
        }
    }

    /// A hit in a task's title is in no entry.
    pub(crate) fn has_place(&self) -> bool {
        self.seq != Seq(0)
    }

    pub fn is_loading(&self) -> bool {
        self.stage == Stage::Loading
    }
}

/// A thread finds one stretch of text: the query if it stands there as typed, or else the longest match.
fn words_to_mark<'a>(hit: &'a Hit, query: &'a str) -> &'a str {
    let typed = query.trim().trim_matches('"');
    if !occurrences(typed, &hit.snippet).is_empty() {
        return typed;
    }
    let marked = hit.marks.iter().filter_map(|mark| hit.snippet.get(mark.clone()));
    marked.max_by_key(|words| words.len()).unwrap_or_default()
}
