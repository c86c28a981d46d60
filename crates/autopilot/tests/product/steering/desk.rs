//! A program in a terminal that has had its first turn, and a client that shows it.

use std::path::PathBuf;

use autopilot_model::stores::rooms::ConversationMessage;
use autopilot_protocol::approval::ChoiceKind;
use autopilot_protocol::queue::QueueState;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::{Steering, TerminalAccess};
use reqwest::Method;
use serde_json::json;

use crate::support::agents::{Model, Program, Tui, codex_daemon, hang, say};
use crate::support::headless::Headless;
use crate::support::hub::{Hub, answer};
use crate::support::tmux::Pane;
use crate::support::{User, eventually};

const ROOM: &str = "shop";
/// The test still works it through tmux, of which the program then knows nothing.
pub(super) const OUTSIDE_TMUX: [&str; 5] = ["-u", "TMUX", "-u", "TMUX_PANE", "TERM_PROGRAM=kitty"];

/// A user whose sessions run in their terminals' own processes.
pub(super) fn set_up(program: Program) -> (Model, User) {
    let (model, user) = set_up_plainly(program);
    if program == Program::Codex {
        codex_daemon::turn_off(&user);
    }
    (model, user)
}

pub(super) fn set_up_plainly(program: Program) -> (Model, User) {
    let model = Model::start();
    let user = model.user_of(program);
    user.repository(ROOM, &[("motto.txt", b"Widgets for all\n")]);
    user.ok(&["hooks", "install"]);
    model.script("Hello", [vec![say("Good day.")]]);
    model.script("Think long", [vec![say("One moment.\n\n"), hang()]]);
    (model, user)
}

pub(super) struct Desk<'a> {
    pub program: Program,
    pub model: &'a Model,
    pub user: &'a User,
    pub folder: PathBuf,
    pub tui: Tui<'a>,
    pub client: Headless,
    pub hub: Hub,
}

impl<'a> Desk<'a> {
    pub(super) fn start(program: Program, model: &'a Model, user: &'a User, variables: &[&str]) -> Self {
        let folder = user.path(ROOM);
        let hub = Hub::start(user);
        let mut client = Headless::start(&hub, None, Vec::new());
        let tui = Tui::start_with(program, model, user, &folder, variables);
        tui.prompt("Hello");
        client.open(ROOM);
        client.choose(program.name());
        let mut desk = Self { program, model, user, folder, tui, client, hub };
        desk.until_replied("Good day.");
        desk.client.until("its terminal is known", |client| client.session().terminal.is_some());
        desk
    }

    /// Turns to the conversation of another session, once that has given `reply` and its terminal is known.
    #[track_caller]
    pub(super) fn turn_to(&mut self, agent: &str, reply: &str) {
        self.client.until("the agent shows", |client| client.room().state.agents.contains_key(agent));
        self.client.open(ROOM);
        self.client.choose(agent);
        self.client.until_shown(reply);
        self.client.until_status(agent, Status::Idle);
        self.client.until("its terminal is known", |client| client.session().terminal.is_some());
    }

    pub(super) fn access(&self) -> TerminalAccess {
        self.client.session().terminal.unwrap()
    }

    pub(super) fn room_path(&self) -> String {
        format!("/api/rooms/{}", self.client.room().id.name)
    }

    /// Sends a message, which the model answers with `reply` if it gets the first line.
    #[track_caller]
    pub(super) fn ask(&mut self, text: &str, reply: &str) {
        self.model.script(text.lines().next().unwrap(), [vec![say(reply)]]);
        self.client.write(text);
        self.until_replied(reply);
    }

    #[track_caller]
    pub(super) fn send_now(&mut self, text: &str) {
        let (api, room) = (&self.hub.api, self.room_path());
        let message = json!({"sender": "tester", "to": self.program.name(), "content": text});
        let seq = &api.post(&format!("{room}/messages"), &message)["seq"];
        let path = format!("{room}/agents/{}/queue/{seq}", self.program.name());
        assert_eq!(answer(api.request(Method::POST, &path)).0, 200);
        self.client.until_shown(text);
    }

    /// Starts a turn whose reply never ends.
    #[track_caller]
    pub(super) fn think_long(&mut self) {
        self.client.write("Think long");
        self.client.until_status(self.program.name(), Status::Working);
        eventually("the reply is under way", || self.model.is_hanging().then_some(()));
    }

    /// Types one of the program's own commands in its terminal.
    #[track_caller]
    pub(super) fn enter(&self, command: &str, has_run: impl Fn(&Pane) -> bool) {
        let pane = &self.tui.pane;
        pane.type_text(command);
        pane.wait_for(command);
        pane.press_until("Enter", command, || has_run(pane));
    }

    pub(super) fn steer(&mut self, steering: Steering) {
        self.client.in_conversation(ConversationMessage::Steer(steering));
    }

    /// Waits for a request, and for its dialog. Codex shows none while Autopilot asks.
    #[track_caller]
    pub(super) fn until_asking(&mut self) {
        self.client.until_status(self.program.name(), Status::Waiting);
        if self.program != Program::Codex {
            eventually("the dialog opens", || self.tui.is_asking().then_some(()));
        }
    }

    #[track_caller]
    pub(super) fn allow(&mut self) {
        if self.program == Program::Gemini {
            self.tui.allow();
        } else {
            self.client.answer([], ChoiceKind::AllowOnce);
        }
    }

    /// Waits for the end of a turn, with every message taken.
    #[track_caller]
    pub(super) fn until_replied(&mut self, reply: &str) {
        self.until_replied_with_queue(reply);
        self.client.until("nothing is queued", |client| client.session().queue.is_empty());
    }

    #[track_caller]
    pub(super) fn until_replied_with_queue(&mut self, reply: &str) {
        self.client.until_shown(reply);
        self.client.until_status(self.program.name(), Status::Idle);
    }

    #[track_caller]
    pub(super) fn until_queued(&mut self, state: QueueState, remark: Option<&str>) {
        self.client.until(&format!("a message is {state:?}: {remark:?}"), |client| {
            client
                .session()
                .queue
                .iter()
                .any(|message| message.state == state && message.remark.as_deref() == remark)
        });
    }

    /// Waits for the footer's remark.
    #[track_caller]
    pub(super) fn until_told(&mut self, start: &str) {
        self.client.until(start, |client| {
            client
                .session()
                .terminal
                .and_then(|access| access.remark)
                .is_some_and(|remark| remark.starts_with(start))
        });
    }
}

impl Drop for Desk<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The session was {:#?}", self.client.session());
        }
    }
}
