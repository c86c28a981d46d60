//! What `opencode export` prints: `{info, messages: [{info, parts}]}`. It is read as a line for the session, and
//! one for each message, which is also how the database is read.

use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::Fact;
use autopilot_protocol::{Timestamp, items};
use serde_json::Value;

use super::tools;
use crate::json::{str_field, text_of, whole};
use crate::plan::Plan;
use crate::program::{Environment, History, HistoryLocation, TranscriptDecoder, TranscriptLine};
use crate::reports::{self, COMPACTED, Turns};

const SESSIONS: &str = "SELECT id, title, directory, time_updated FROM session \
    WHERE parent_id IS NULL AND id IN (SELECT session_id FROM message) ORDER BY time_updated DESC";
const INVENTORY: &str = "SELECT id, parent_id, time_created, time_updated, \
    (SELECT total(octet_length(data)) FROM message WHERE session_id = session.id) \
        + (SELECT total(octet_length(data)) FROM part WHERE session_id = session.id) \
    FROM session WHERE id = coalesce(?1, id) OR parent_id = ?1";
/// A message or a part that is damaged costs only itself.
const LINES: &str = "SELECT line FROM (\
    SELECT json_object('info', json_object('id', id, 'title', title, 'directory', directory), \
        'messages', json_array()) AS line, 0 AS time, '' AS id FROM session WHERE id = ?1 \
    UNION ALL SELECT iif(json_valid(data), json_object('info', json(data), 'parts', \
        json((SELECT json_group_array(json(part.data) ORDER BY part.id) FROM part \
            WHERE message_id = message.id AND json_valid(part.data)))), 'null'), \
        time_created, id FROM message WHERE session_id = ?1 \
    UNION ALL SELECT 'null', time_created, id FROM part WHERE session_id = ?1 AND NOT json_valid(data)) \
    ORDER BY time, id";

pub(super) struct OpencodeHistory;

impl History for OpencodeHistory {
    fn location(&self, environment: &Environment) -> Option<HistoryLocation> {
        let folder = environment.path_or("XDG_DATA_HOME", ".local/share")?.join("opencode");
        let file = folder.join(environment.path("OPENCODE_DB").unwrap_or("opencode.db".into()));
        Some(HistoryLocation::Database { file, sessions: SESSIONS, inventory: INVENTORY, lines: LINES })
    }

    fn recognizes(&self, line: &Value) -> bool {
        line["info"]["id"].is_string() && line["messages"].is_array()
    }

    fn split(&self, document: &mut Value) -> Option<Vec<Value>> {
        self.recognizes(document).then_some(())?;
        let messages = std::mem::take(document["messages"].as_array_mut()?);
        Some([document.take()].into_iter().chain(messages).collect())
    }

    fn decoder(&self) -> Box<dyn TranscriptDecoder> {
        Box::<Export>::default()
    }
}

#[derive(Default)]
struct Export {
    plan: Plan,
    turns: Turns,
    updates: Vec<AgentUpdate>,
}

impl TranscriptDecoder for Export {
    fn on_line<'a>(&mut self, line: &'a Value) -> Option<TranscriptLine<'a>> {
        let info = line.get("info").filter(|info| info.is_object())?;
        match info["role"].as_str() {
            Some("user") => self.on_prompt(&line["parts"]),
            Some("assistant") => self.on_reply(info, &line["parts"]),
            Some(_) => return None,
            None => {
                let facts =
                    [tools::title(info).map(Fact::Title), text_of(&info["directory"]).map(Fact::Folder)];
                self.updates.extend(facts.into_iter().flatten().map(AgentUpdate::Session));
            }
        }
        Some(TranscriptLine {
            session: info["id"].as_str().filter(|_| info["role"].is_null()),
            folder: info["directory"].as_str(),
            at: whole(&info["time"]["created"]).map(Timestamp),
            updates: std::mem::take(&mut self.updates),
        })
    }
}

impl Export {
    fn on_prompt(&mut self, parts: &Value) {
        if items(parts).any(|part| part["type"] == "compaction") {
            self.updates.push(AgentUpdate::Notice(COMPACTED.to_owned()));
        }
        let typed = items(parts).filter(|part| tools::is_typed(part));
        let text = typed.map(|part| str_field(part, "text")).collect::<Vec<_>>().join("\n");
        if !text.trim().is_empty() {
            self.updates.push(AgentUpdate::Prompt(text));
            self.change_turn(TurnEvent::Began);
        }
    }

    fn on_reply(&mut self, info: &Value, parts: &Value) {
        self.change_turn(TurnEvent::Began);
        let mut was_refused = false;
        for part in items(parts) {
            let text = str_field(part, "text");
            match str_field(part, "type") {
                // A summary is written for the model.
                "text" if info["summary"] != true => {
                    self.updates.extend(reports::message(MessageKind::Reply, text))
                }
                "reasoning" => self.updates.extend(reports::message(MessageKind::Thinking, text)),
                "tool" => was_refused |= self.on_call(part) == CallState::Denied,
                "step-finish" => self.updates.push(tools::Reply::of(info).charge(part)),
                _ => {}
            }
        }
        if info["error"].is_object() {
            self.change_turn(TurnEvent::Interrupted);
            self.updates.push(match tools::failure(&info["error"]) {
                Some(cause) => AgentUpdate::Failed(cause.to_owned()),
                None => AgentUpdate::Notice("Interrupted.".to_owned()),
            });
        } else if was_refused {
            // If the turn went on after all, its next message says so.
            self.change_turn(TurnEvent::Interrupted);
        } else if !info["time"]["completed"].is_null() && info["finish"] != "tool-calls" {
            self.change_turn(TurnEvent::Finished);
        }
    }

    fn on_call(&mut self, part: &Value) -> CallState {
        let first = tools::introduce(str_field(part, "tool"), &part["state"]["input"]);
        let (state, report) = tools::outcome(part).unwrap_or((CallState::Running, CallReport::default()));
        let time = |field: &str| whole::<u64>(&part["state"]["time"][field]);
        let duration_ms = time("end").zip(time("start")).and_then(|(end, start)| end.checked_sub(start));
        let report = reports::merge(first, CallReport { duration_ms, ..report });
        self.updates.push(reports::call(str_field(part, "callID"), state, report));
        if let Some(steps) = tools::plan(part) {
            self.plan.replace(&steps, &mut self.updates);
        }
        state
    }

    fn change_turn(&mut self, event: TurnEvent) {
        self.updates.extend(self.turns.change(event));
    }
}
