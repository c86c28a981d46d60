//! A program, a hub and a client, and what the user does with them in either way of running it.

use std::path::PathBuf;

use autopilot_model::call::Call;
use autopilot_model::stores::launcher::AgentLaunch;
use autopilot_model::stores::rooms::ConversationMessage;
use autopilot_model::thread::Body;
use autopilot_protocol::approval::ChoiceKind;
use autopilot_protocol::op::CallState;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::{Link, Steering};

use super::exceptions::Exception;
use crate::support::agents::{Model, Program, Tui, codex_daemon};
use crate::support::headless::Headless;
use crate::support::hub::Hub;
use crate::support::{User, eventually};

/// The name of the repository, and so of its room.
pub(super) const ROOM: &str = "shop";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    /// The hub starts it.
    Acp,
    /// The user starts it in tmux, after `autopilot hooks install`.
    Terminal,
}

/// What a card is about. Each program has its own names for tools, so those cannot find one.
#[derive(Clone, Copy, Debug)]
pub(super) enum Subject {
    Command(&'static str),
    File(&'static str),
    /// A change to a file, as opposed to reading it.
    Change(&'static str),
}

impl Subject {
    fn fits(self, call: &Call) -> bool {
        match self {
            Self::Command(command) => call.input().is_some_and(|input| input["command"] == command),
            Self::File(path) => call.preview().contains(path) || Self::Change(path).fits(call),
            Self::Change(path) => call.diffs().iter().any(|diff| diff.path.ends_with(path)),
        }
    }
}

pub(super) struct Stage<'a> {
    pub program: Program,
    way: Way,
    pub model: &'a Model,
    pub user: &'a User,
    pub folder: PathBuf,
    /// The prompts so far.
    pub prompts: Vec<&'static str>,
    tui: Option<Tui<'a>>,
    pub client: Headless,
    pub hub: Hub,
}

impl<'a> Stage<'a> {
    pub(super) fn start(program: Program, way: Way, model: &'a Model, user: &'a User) -> Self {
        let folder = user.path(ROOM);
        let hub = Hub::start(user);
        let mut client = Headless::start(&hub, None, Vec::new());
        let tui = match way {
            Way::Acp => {
                client.start_agent_in(&folder, AgentLaunch::Program(program.name().to_owned()));
                None
            }
            Way::Terminal => {
                user.ok(&["hooks", "install"]);
                if program == Program::Codex {
                    codex_daemon::shorten_its_wait(user);
                }
                Some(Tui::start(program, model, user, &folder))
            }
        };
        Self { program, way, model, user, folder, prompts: Vec::new(), tui, client, hub }
    }

    pub(super) fn has(&self, exception: Exception) -> bool {
        exception.holds_for(self.program, self.way)
    }

    fn tui(&self) -> &Tui<'a> {
        self.tui.as_ref().unwrap()
    }

    #[track_caller]
    pub(super) fn prompt(&mut self, text: &'static str) {
        match self.way {
            Way::Acp => self.client.write(text),
            Way::Terminal => self.tui().prompt(text),
        }
        // Some programs report a session only with its first prompt.
        if self.client.open_conversation().is_none() {
            self.client.open(ROOM);
            self.client.choose(self.program.name());
        }
        self.prompts.push(text);
        self.client.until_shown(text);
    }

    /// Answers the request that waits, from Autopilot wherever the program lets that be done.
    #[track_caller]
    pub(super) fn answer(&mut self, kind: ChoiceKind) {
        self.until_status(Status::Waiting);
        if !self.has(Exception::AnsweredInTerminal) {
            self.client.answer([], kind);
        } else if kind == ChoiceKind::Deny {
            self.tui().deny();
        } else {
            self.tui().allow();
        }
    }

    #[track_caller]
    pub(super) fn stop(&mut self) {
        self.client.until("it can be stopped", |client| client.session().can_be_stopped());
        self.steer(Steering::Stop);
        self.until_status(Status::Idle);
    }

    /// Ends the program's process, and starts another for the same conversation.
    #[track_caller]
    pub(super) fn end_and_resume(&mut self) {
        match self.way {
            Way::Acp => {
                self.steer(Steering::End);
                self.client.until("it has ended", |client| client.session().link == Link::Ended);
                self.steer(Steering::Resume);
                self.client.until("it is back", |client| client.session().link == Link::Live);
            }
            Way::Terminal => {
                self.tui = None;
                self.until_status(Status::Offline);
                self.tui = Some(Tui::resume(self.program, self.model, self.user, &self.folder));
            }
        }
    }

    fn steer(&mut self, steering: Steering) {
        self.client.in_conversation(ConversationMessage::Steer(steering));
    }

    #[track_caller]
    pub(super) fn until_status(&mut self, status: Status) {
        self.client.until_status(self.program.name(), status);
    }

    /// Waits for the reply that ends a turn.
    #[track_caller]
    pub(super) fn until_replied(&mut self, reply: &str) {
        self.client.until_shown(reply);
        self.until_status(Status::Idle);
    }

    /// The card about `subject`, once it is in that state.
    #[track_caller]
    pub(super) fn card(&mut self, subject: Subject, state: CallState) -> Call {
        self.card_where(subject, state.describe(), |call| call.state() == state)
    }

    /// The same for any condition, since a program may report a call's details after its state.
    #[track_caller]
    pub(super) fn card_where(&mut self, subject: Subject, what: &str, holds: impl Fn(&Call) -> bool) -> Call {
        let find = |client: &Headless| {
            let mut entries = client.open_conversation()?.thread.entries().iter();
            entries.find_map(|entry| match &entry.body {
                Body::Call(call) if subject.fits(call) && holds(call) => Some(Call::clone(call)),
                _ => None,
            })
        };
        self.client.until(&format!("{subject:?}: {what}"), |client| find(client).is_some());
        find(&self.client).unwrap()
    }

    #[track_caller]
    pub(super) fn until_reported(&self, words: &str) {
        let what = format!("the report says {words}");
        eventually(&what, || self.user.ok(&["report", ROOM]).contains(words).then_some(()));
    }

    /// A file of the repository, if it is there.
    pub(super) fn file(&self, path: &str) -> Option<String> {
        std::fs::read_to_string(self.folder.join(path)).ok()
    }
}
