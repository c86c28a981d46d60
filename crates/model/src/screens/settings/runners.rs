//! The runners of the user's hub: pairing one, and revoking one.

use std::collections::BTreeSet;

use autopilot_protocol::client::{Request, RunnerReply, RunnerRequest};
use autopilot_protocol::publish::Publisher;
use autopilot_protocol::runner::{PairingCode, Runner, RunnerStatus};

use crate::context::Context;
use crate::effect::Effect;
use crate::stores::Stores;

#[derive(Clone, Debug, PartialEq)]
pub enum RunnerMessage {
    Pair,
    /// Asks whether to revoke the runner with this id, or with `None` stops asking.
    Propose(Option<String>),
    Revoke(String),
}

#[derive(Debug, Default)]
pub struct RunnerSettings {
    /// As the hub last said.
    runners: Option<Vec<Runner>>,
    /// Until a runner has been paired, or the user has left.
    pub code: Option<PairingCode>,
    /// The id of the runner that the user is asked about.
    pub proposal: Option<String>,
    pub failure: Option<String>,
    /// The ids of the runners that had rooms when the list was last asked for.
    with_rooms: Option<BTreeSet<String>>,
}

impl RunnerSettings {
    /// `None` until the hub has said.
    pub fn statuses(&self, stores: &Stores) -> Option<Vec<RunnerStatus>> {
        let status = |runner: &Runner| Publisher::status_of(runner.clone(), publishers(stores));
        Some(self.runners.as_ref()?.iter().map(status).collect())
    }

    pub(super) fn update(&mut self, message: RunnerMessage, cx: &mut Context<'_>) {
        self.failure = None;
        match message {
            RunnerMessage::Pair => cx.emit(Request::Runners(RunnerRequest::Code)),
            RunnerMessage::Propose(id) => self.proposal = id,
            RunnerMessage::Revoke(id) => {
                self.proposal = None;
                cx.emit(Request::Runners(RunnerRequest::Revoke(id)));
            }
        }
    }

    /// The hub tells of no runner but through its rooms, so the list is read again when those change hands.
    pub(super) fn load_if_outdated(&mut self, stores: &Stores, effects: &mut Vec<Effect>) {
        let runners = publishers(stores)
            .filter_map(|publisher| publisher.runner.as_ref())
            .filter(|runner| !runner.is_revoked);
        let with_rooms = Some(runners.map(|runner| runner.identity.id.clone()).collect());
        if self.with_rooms != with_rooms {
            self.with_rooms = with_rooms;
            effects.push(Request::Runners(RunnerRequest::List).into());
        }
    }

    pub(crate) fn on_reply(&mut self, reply: RunnerReply) {
        match reply {
            RunnerReply::List(Ok(runners)) => {
                if self
                    .runners
                    .as_ref()
                    .is_some_and(|known| runners.iter().any(|runner| !known.contains(runner)))
                {
                    self.code = None;
                }
                self.runners = Some(runners);
            }
            RunnerReply::Code(Ok(code)) => self.code = Some(code),
            RunnerReply::List(Err(error)) | RunnerReply::Code(Err(error)) => {
                self.failure = Some(error.message)
            }
        }
    }

    pub(super) fn is_settled(&self) -> bool {
        self.runners.is_some() || self.failure.is_some()
    }
}

fn publishers(stores: &Stores) -> impl Iterator<Item = &Publisher> {
    stores
        .rooms
        .iter()
        .filter(|(id, _)| id.backend.is_local())
        .filter_map(|(_, room)| room.publisher.as_ref())
}
