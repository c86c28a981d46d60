//! How the events of opencode's plugin are told apart and answered.
//!
//! A payload is one of opencode's events, `{type, properties}`. The plugin adds `directory`, the `root` session
//! if the event is a subagent's, and the `call` that a request is about.

use autopilot_protocol::approval::Verdict;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::permission;
use super::remote::OpencodeRemote;
use super::session::Session;
use super::setup::OpencodeSetup;
use crate::install::Installer;
use crate::program::{Caller, CallerProcess, Environment, HookEvent, HookEventKind, Hooks, SessionDecoder};
use crate::remote::Remote;

pub(super) struct OpencodeHooks;

impl Hooks for OpencodeHooks {
    fn installer(&self) -> &'static dyn Installer {
        &OpencodeSetup
    }

    fn remote(&self) -> &'static dyn Remote {
        &OpencodeRemote
    }

    fn caller(&self, _environment: &Environment) -> Caller {
        Caller { process: CallerProcess::Parent, is_interactive: true }
    }

    fn event<'a>(&self, event: &'a Value) -> Option<HookEvent<'a>> {
        let properties = &event["properties"];
        let kind = match event["type"].as_str()? {
            "tool.execute.before" => HookEventKind::Screening,
            "permission.asked" | "question.asked" => HookEventKind::Request { blocks_dialog: false },
            _ if is_of_subagent(event) => HookEventKind::Other,
            "session.created" => HookEventKind::SessionStart,
            "message.updated" if properties["info"]["role"] == "user" => HookEventKind::Prompt,
            "session.status" if properties["status"]["type"] == "idle" => HookEventKind::TurnEnd,
            "session.deleted" | "server.instance.disposed" => HookEventKind::SessionEnd,
            _ => HookEventKind::Other,
        };
        Some(HookEvent {
            session: event["root"]
                .as_str()
                .or(properties["sessionID"].as_str())
                .filter(|id| !id.is_empty())?,
            kind,
            folder: folder_of(event),
            transcript: None,
            is_resumed: false,
            at: None,
        })
    }

    fn decoder(&self, saved: &Map<String, Value>) -> Box<dyn SessionDecoder> {
        Box::new(Session::deserialize(saved).unwrap_or_default())
    }

    fn answer(&self, event: &Value, verdict: &Verdict) -> Option<Value> {
        permission::answer(event, verdict)
    }
}

pub(super) fn is_of_subagent(event: &Value) -> bool {
    event["root"].is_string()
}

pub(super) fn folder_of(event: &Value) -> Option<&str> {
    event["directory"].as_str().or(event["properties"]["info"]["directory"].as_str())
}
