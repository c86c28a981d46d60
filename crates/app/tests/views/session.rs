//! Records of an agent that the hub runs, for the tests of its conversation.

use autopilot_app::samples::room_id;
use autopilot_model::{Action, ConversationId};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::RoomEvent;
use serde_json::{Value, json};

use crate::room::Team;

pub(crate) const AGENT: &str = "claude-2";

impl Team {
    /// The conversation of an agent that works in `/work/shop`.
    pub(crate) fn with_agent() -> Self {
        let mut team = Self::wide();
        team.set_session(
            &json!({"origin": "local", "link": "live", "folder": "/work/shop", "abilities": {}}),
        );
        team.app.send(Action::ChooseConversation(ConversationId::with_agent(room_id(), AGENT)).into());
        team
    }

    pub(crate) fn set_session(&mut self, session: &Value) {
        self.append(json!({"type": "session", "agent": AGENT, "session": session}));
    }

    pub(crate) fn reply(&mut self, text: &str) {
        self.append(json!({
            "type": "message", "id": "m", "room_id": "r", "sender": AGENT, "sender_type": "agent", "content": text,
        }));
    }

    pub(crate) fn prompt(&mut self, sender: &str, text: &str) {
        self.append(json!({
            "type": "message", "id": "m", "room_id": "r", "sender": sender, "to": AGENT, "content": text,
        }));
    }

    /// A new call that completed, unless `more` says otherwise. Gives its place.
    pub(crate) fn tool(&mut self, name: &str, input: &Value, more: &Value) -> u64 {
        self.seq += 1;
        let mut call = json!({
            "room_id": "r", "seq": self.seq, "call_seq": self.seq, "agent": AGENT, "created_at": self.now(),
            "open_calls": {"total": 0, "awaiting_approval": 0}, "id": self.seq.to_string(), "name": name,
            "input": input, "state": "completed", "duration_ms": 100,
        });
        call.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let record = serde_json::from_value(json!({"type": "tool_call", "call": call})).unwrap();
        self.receive(RoomEvent::Record(record));
        self.seq
    }

    pub(crate) fn read(&mut self, file: &str) -> u64 {
        let result = json!({"result": format!("All of {file}")});
        self.tool("Read", &json!({"file_path": format!("/work/shop/{file}")}), &result)
    }

    pub(crate) fn append(&mut self, mut record: Value) {
        self.seq += 1;
        record["seq"] = self.seq.into();
        record["created_at"] = json!(self.now());
        self.receive(RoomEvent::Record(serde_json::from_value(record).unwrap()));
    }

    fn now(&self) -> Timestamp {
        Timestamp(self.app.now.0 + crate::room::HOUR_MS)
    }
}
