//! opencode is prompted and stopped by its plugin, which has an inbox for that.

use serde_json::{Value, json};

use crate::remote::{Errand, Inbox, Remote, Route, Routes, Situation};

const FORMAT_VERSION: u32 = 1;
const NO_INBOX: &str = "Its plugin has no inbox. Install the hooks again, and restart opencode.";

pub(super) struct OpencodeRemote;

impl Remote for OpencodeRemote {
    fn routes(&self, Situation { has_inbox, .. }: Situation) -> Routes {
        let inbox = has_inbox.then_some(Route::Inbox);
        Routes { prompt: inbox, mid_turn: inbox, stop: inbox, remark: (!has_inbox).then_some(NO_INBOX) }
    }

    fn inbox(&self) -> Option<&'static dyn Inbox> {
        Some(&OpencodeRemote)
    }
}

impl Inbox for OpencodeRemote {
    fn variable(&self) -> &'static str {
        "AUTOPILOT_INBOX"
    }

    fn line(&self, session: &str, errand: Errand) -> Option<Value> {
        Some(match errand {
            Errand::Message(text) => {
                json!({"version": FORMAT_VERSION, "session": session, "action": "prompt", "text": text})
            }
            Errand::Stop => json!({"version": FORMAT_VERSION, "session": session, "action": "stop"}),
        })
    }

    fn answers(&self) -> bool {
        true
    }
}
