//! What both hubs say on their sockets.

use autopilot_hub_core::Error;
use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{Notice, PING, PONG};
use serde::de::IgnoredAny;
use serde_json::json;

/// In bytes. Clients send nothing but pings.
pub const INCOMING_LIMIT: usize = 4096;
/// The code and the reason with which a frame past its limit closes a socket.
pub const TOO_LARGE: (u16, &str) = (1009, "the frame is too large");
const FAILED: u16 = 1011;
const ROOM_DELETED: u16 = 4040;
const KEY_REVOKED: u16 = 4401;

pub fn notice(notice: &Notice) -> String {
    json!(notice).to_string()
}

pub fn clock() -> String {
    notice(&Notice::Clock { now: Timestamp::now() })
}

/// The answer to a client's frame.
pub fn answer(frame: &str) -> &'static str {
    if frame == PING {
        PONG
    } else if serde_json::from_str::<IgnoredAny>(frame).is_ok() {
        r#"{"type":"error","error":"invalid_message"}"#
    } else {
        r#"{"type":"error","error":"invalid_json"}"#
    }
}

/// The last frame of a socket that `cause` ends, if it has one, and the code with which it closes.
pub fn farewell(cause: &Error) -> (Option<&'static str>, u16) {
    match cause {
        Error::NotFound(_) => (Some(r#"{"type":"room_deleted"}"#), ROOM_DELETED),
        Error::InvalidKey => (None, KEY_REVOKED),
        _ => (None, FAILED),
    }
}
