//! Notices two live agents that edit one file. A file is its whole path, so separate worktrees never meet.

use std::path::{Component, Path, PathBuf};

use autopilot_domain::status::assess;
use autopilot_protocol::Timestamp;
use autopilot_protocol::fleet::Collision;
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::{CallRecord, Record, Stamp};
use autopilot_protocol::room_state::{Status, known};
use autopilot_protocol::session::Link;
use rusqlite::params;

use super::{Entry, entry};
use crate::store::Write;
use crate::store::agents::{self, AgentRef};
use crate::store::rooms::RoomNumber;

/// A card has no room for more.
const MOST_PER_CALL: usize = 8;

impl Write<'_> {
    /// Notes the files that a call edits, and tells both cards of each collision.
    pub(in crate::store) fn touch_files(
        &mut self,
        room: RoomNumber,
        mut own: Entry,
        now: Timestamp,
    ) -> rusqlite::Result<()> {
        if own.notes.files.is_empty() {
            return Ok(());
        }
        let (seat, seq, is_done) =
            (AgentRef { room, agent: own.deed.agent.clone() }, own.deed.seq, own.has_changed_files());
        self.db
            .prepare_cached("DELETE FROM touches WHERE room = ?1 AND seq = ?2")?
            .execute(params![room.0, seq])?;
        if !is_done && !own.deed.state.is_open() {
            return Ok(());
        }
        let (folder, known_before) = (agents::session(self.db, &seat)?.folder, own.notes.collisions.len());
        for file in own.notes.files.clone() {
            let path = whole_path(folder.as_deref(), &file);
            let earlier =
                "DELETE FROM touches WHERE path = ?1 AND room = ?2 AND agent = ?3 AND is_done AND ?4";
            self.db.prepare_cached(earlier)?.execute(params![path, room.0, seat.agent, is_done])?;
            let add = "INSERT OR REPLACE INTO touches (path, room, seq, agent, is_done) VALUES (?1, ?2, ?3, ?4, ?5)";
            self.db.prepare_cached(add)?.execute(params![path, room.0, seq, seat.agent, is_done])?;
            for (other_room, mut other) in self.others_at(&path, &seat, now)? {
                own.note(&path, &other);
                if other.note(&path, &own) {
                    self.tell_of_collisions(other_room, other, now)?;
                }
            }
        }
        if own.notes.collisions.len() > known_before {
            self.tell_of_collisions(room, own, now)
        } else {
            Ok(())
        }
    }

    /// Other live agents' edits of `path`. One with no folder says nothing outside its room.
    fn others_at(
        &self,
        path: &str,
        own: &AgentRef,
        now: Timestamp,
    ) -> rusqlite::Result<Vec<(RoomNumber, Entry)>> {
        let mut query = self.db.prepare_cached(
            "SELECT room, agent, seq FROM touches CROSS JOIN rooms ON number = room
             WHERE path = ?1 AND (room, agent) != (?2, ?3) AND (room = ?2 OR ?4)
               AND owner = (SELECT owner FROM rooms WHERE number = ?2)",
        )?;
        let mut others = Vec::new();
        for row in query
            .query_map(params![path, own.room.0, own.agent, Path::new(path).has_root()], |row| {
                row.try_into()
            })?
        {
            let (room, agent, seq) = row?;
            let seat = AgentRef { room: RoomNumber(room), agent };
            let is_live = agents::agent(self.db, &seat)?.is_some_and(|agent| {
                known(&agent.session).is_some_and(|session| session.link == Link::Live)
                    || assess(&agent, now).status != Status::Offline
            });
            if is_live {
                others.extend(entry(self.db, seat.room, seq)?.map(|entry| (seat.room, entry)));
            }
        }
        Ok(others)
    }

    fn tell_of_collisions(
        &mut self,
        room: RoomNumber,
        mut entry: Entry,
        now: Timestamp,
    ) -> rusqlite::Result<()> {
        let Stamp { room_id, seq, created_at, .. } = self.stamp(room, false, now)?;
        entry.notes.last_seq = if entry.deed.state.is_open() { seq } else { entry.notes.last_seq };
        entry.save(self.db, room, now)?;
        let Entry { deed, notes } = entry;
        // With its name and state, it makes sense on a page that lacks the call's start.
        let report = CallReport {
            id: notes.id,
            run_id: notes.run_id,
            name: Some(deed.name),
            state: Some(deed.state),
            collisions: notes.collisions,
            ..CallReport::default()
        };
        let call = CallRecord {
            room_id,
            seq,
            call_seq: deed.seq,
            root_seq: notes.root_seq,
            open_calls: self.open_calls(room, &deed.agent)?,
            agent: deed.agent,
            color: None,
            created_at,
            by_hub: true,
            repeat: None,
            report,
        };
        self.append(room, &Record::ToolCall { call: Box::new(call) }, None)
    }
}

impl Entry {
    /// Notes `other`'s edit of `path` if it was made, and says whether that is news.
    fn note(&mut self, path: &str, other: &Self) -> bool {
        let (deed, collisions) = (&other.deed, &mut self.notes.collisions);
        let is_known = |known: &Collision| {
            (&*known.path, &known.agent, &known.room_id) == (path, &deed.agent, &deed.room_id)
        };
        let is_news = deed.state == CallState::Completed
            && collisions.len() < MOST_PER_CALL
            && !collisions.iter().any(is_known);
        collisions.extend(is_news.then(|| Collision {
            path: path.to_owned(),
            agent: deed.agent.clone(),
            at: deed.ended_at.unwrap_or(deed.began_at),
            room_id: deed.room_id.clone(),
            seq: deed.seq,
        }));
        is_news
    }
}

/// The agent may be on another machine, so this goes by the spelling alone.
pub(super) fn whole_path(folder: Option<&str>, file: &str) -> String {
    let mut path = PathBuf::new();
    for part in Path::new(folder.unwrap_or_default()).join(file).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() => _ = path.pop(),
            part => path.push(part),
        }
    }
    path.to_string_lossy().into_owned()
}
