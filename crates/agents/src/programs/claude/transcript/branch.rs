//! Notices a rewind. Each line names its parent, and no line says that turns were abandoned: the next prompt just
//! has the parent that an earlier one had.

use autopilot_protocol::stable_hash;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::str_field;

/// The state is stored with every hook, so it cannot grow with the session.
const REMEMBERED_TURNS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Prompt,
    /// It is a turn only if the model answers. Version 1.0 gives the others a parent that the next prompt has too.
    Command,
    Reply,
    Other,
}

/// Where a line hangs. Lines are known by the hashes of their ids.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Link {
    parent: u64,
    /// The same, or an earlier ancestor if only a detour lies between.
    origin: u64,
}

/// Lines that are no turn, and lead off from where a turn began.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Detour {
    origin: u64,
    last: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Branch {
    /// The parent of each turn that the model still sees, oldest first.
    starts: Vec<u64>,
    detour: Option<Detour>,
    unanswered_command: Option<Link>,
}

impl Branch {
    /// The number of turns that `line` shows to have been abandoned.
    pub(super) fn follow(&mut self, line: &Value, step: Step) -> usize {
        let Some(id) = line["uuid"].as_str().filter(|_| line.get("parentUuid").is_some()) else { return 0 };
        // A compaction starts a new root, and abandons nothing.
        if line["parentUuid"].is_null() && step != Step::Prompt {
            return 0;
        }
        let parent = stable_hash(str_field(line, "parentUuid"));
        let origin =
            self.detour.filter(|detour| detour.last == parent).map_or(parent, |detour| detour.origin);
        let link = Link { parent, origin };
        match step {
            Step::Prompt => return self.begin_turn(link),
            Step::Reply => {
                self.detour = None;
                return self.unanswered_command.map_or(0, |command| self.begin_turn(command));
            }
            Step::Command => self.unanswered_command = Some(link),
            Step::Other => {}
        }
        if self.starts.contains(&origin) {
            self.detour = Some(Detour { origin, last: stable_hash(id) });
        }
        0
    }

    fn begin_turn(&mut self, Link { parent, origin }: Link) -> usize {
        (self.detour, self.unanswered_command) = (None, None);
        let kept = self.starts.iter().position(|start| *start == origin).unwrap_or(self.starts.len());
        let abandoned = self.starts.drain(kept..).count();
        self.starts.push(parent);
        self.starts.drain(..self.starts.len().saturating_sub(REMEMBERED_TURNS));
        abandoned
    }
}
