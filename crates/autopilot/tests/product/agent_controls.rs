//! All that ACP offers beside turns, with each real agent: settings, commands, attachments, queues and sessions.

use std::path::PathBuf;

use autopilot_model::call::FormMessage;
use autopilot_model::modals::picker::Picker;
use autopilot_model::stores::launcher::AgentLaunch;
use autopilot_model::stores::rooms::ConversationMessage;
use autopilot_model::{Action, Message};
use autopilot_protocol::approval::ChoiceKind;
use autopilot_protocol::ids::Seq;
use autopilot_protocol::menus::{Menus, SettingKind};
use autopilot_protocol::queue::{QueueAction, QueueState};
use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::{Link, Steering};
use reqwest::Method;
use serde_json::json;

use crate::support::User;
use crate::support::agents::{DUMMY_KEY, Model, Program, bash, for_each_program, hang, say, todos};
use crate::support::headless::Headless;
use crate::support::hub::{Hub, answer};

/// One pixel.
const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

struct Bench {
    client: Headless,
    hub: Hub,
    user: User,
    folder: PathBuf,
    model: Model,
    program: Program,
}

impl Bench {
    fn start(program: Program) -> Self {
        let model = Model::start();
        let user = model.user_of(program);
        let mut bench = Self::launch(program, model, user);
        bench.until_idle();
        bench
    }

    fn launch(program: Program, model: Model, user: User) -> Self {
        let folder = user.repository("shop", &[("notes.txt", b"The password is on the fridge.\n")]);
        let hub = Hub::start(&user);
        let mut client = Headless::start(&hub, None, Vec::new());
        client.start_agent_in(&folder, AgentLaunch::Program(program.name().to_owned()));
        Self { client, hub, user, folder, model, program }
    }

    #[track_caller]
    fn until_idle(&mut self) {
        self.client.until("it is ready", |client| client.session().link == Link::Live);
        self.client.until_status(self.program.name(), Status::Idle);
    }

    /// Sends `prompt`, to which the model answers at once.
    #[track_caller]
    fn exchange(&mut self, prompt: &str, reply: &str) {
        self.model.script(prompt, [vec![say(reply)]]);
        self.client.write(prompt);
        self.client.until_shown(reply);
        self.until_idle();
    }

    /// The next message resumes it.
    fn end(&mut self) {
        self.client.in_conversation(ConversationMessage::Steer(Steering::End));
        self.client.until("it has ended", |client| client.session().link == Link::Ended);
    }

    fn menus(&mut self) -> Menus {
        let path = format!("/api/rooms/{}/agents/{}/menus", self.client.room().id, self.program.name());
        serde_json::from_value(self.hub.api.get(&path)).unwrap()
    }

    fn set(&mut self, kind: SettingKind, value: &str) {
        let setting = self.menus().settings.into_iter().find(|setting| setting.kind == kind).unwrap();
        let choice = setting.choices.iter().find(|choice| choice.value.contains(value)).cloned();
        let choice = choice.unwrap_or_else(|| panic!("{value} is not among {setting:#?}"));
        let steering = Steering::Set { setting: setting.id, value: choice.value.clone() };
        self.client.in_conversation(ConversationMessage::Steer(steering));
        self.client.until("the setting has changed", |client| {
            let session = client.session();
            [session.model, session.effort].into_iter().flatten().any(|current| current.value == choice.value)
        });
    }

    /// Gives its place.
    fn enqueue(&mut self, text: &str) -> Seq {
        let find =
            |client: &Headless| client.session().queue.into_iter().find(|queued| queued.preview == text);
        self.client.write(text);
        self.client.until("it is queued", |client| find(client).is_some());
        Seq(find(&self.client).unwrap().seq)
    }
}

fn settings_and_attachments_reach_the_model(program: Program) {
    let mut bench = Bench::start(program);
    assert!(bench.client.session().current_mode().is_some());
    if program == Program::Gemini {
        assert_eq!(bench.client.session().effort, None);
    } else {
        bench.set(SettingKind::Effort, "low");
        bench.exchange("Think a little", "I did.");
        assert_eq!(bench.model.requests().last().unwrap().effort.as_deref(), Some("low"));
        bench.end();
        bench.exchange("Think again", "I did again.");
        assert_eq!(bench.model.requests().last().unwrap().effort.as_deref(), Some("low"), "after resuming");
    }
    let [_, other] = program.models();
    // Claude Code offers its models by family.
    let other = if program == Program::Claude { "haiku" } else { other };
    bench.set(SettingKind::Model, other);
    bench.exchange("Who are you", "The other one.");
    let asked = bench.model.requests().last().unwrap().model.clone();
    assert!(asked.contains(other), "{asked}");

    bench.end();
    bench.exchange("Read @notes.txt please", "Noted.");
    assert_eq!(bench.model.requests().last().unwrap().model, asked, "after resuming");
    let conversation = bench.model.last_conversation();
    let is_attached = conversation.contains("on the fridge") || conversation.contains("shop/notes.txt");
    assert!(is_attached, "{conversation}");

    bench.model.script("What is this", [vec![say("A dot.")]]);
    let images = json!([{"mime_type": "image/png", "data": PNG}]);
    let message = json!({"sender": "ada", "to": program.name(), "content": "What is this", "images": images});
    bench.hub.api.post(&format!("/api/rooms/{}/messages", bench.client.room().id), &message);
    bench.client.until_shown("A dot.");
    assert_eq!(bench.model.requests().last().unwrap().images().len(), 1);
}

fn commands_are_offered_and_a_plan_shows(program: Program) {
    let mut bench = Bench::start(program);
    let (typed, command) = match program {
        Program::Claude | Program::Codex => ("/compac", "/compact "),
        Program::Gemini => ("/memory sh", "/memory show "),
        Program::Opencode => ("/ini", "/init "),
    };
    bench.model.script("Plan it", [vec![todos(&["Count", "Weigh"])], vec![say("Planned.")]]);
    bench.client.write("Plan it");
    if program == Program::Gemini {
        bench.client.answer([], ChoiceKind::AllowOnce);
    }
    bench.client.until_shown("Planned.");
    bench.until_idle();
    let steps = bench.client.room().state.live_todos().count();
    // Gemini CLI sends nothing of its list over ACP.
    assert_eq!(steps, if program == Program::Gemini { 0 } else { 2 });

    bench.client.in_conversation(ConversationMessage::DraftChanged(typed.to_owned()));
    bench
        .client
        .until("commands are on offer", |client| !client.conversation().offered_commands().is_empty());
    bench.client.in_conversation(ConversationMessage::Send);
    assert_eq!(bench.client.conversation().draft(), command);
    bench.client.in_conversation(ConversationMessage::Send);
    let sent = |client: &Headless| client.outline().iter().position(|line| line == command);
    bench.client.until("the command is answered", |client| {
        sent(client).is_some_and(|at| client.outline().len() > at + 1)
    });
    let prompts = bench.model.requests().into_iter().filter_map(|mut request| request.messages.pop());
    let typed_to_the_model = format!("\"{command}\"");
    assert_eq!(prompts.filter(|last| last.json.to_string().contains(&typed_to_the_model)).count(), 0);
}

fn a_queued_message_is_edited_withdrawn_or_sent_now(program: Program) {
    let mut bench = Bench::start(program);
    bench.model.script("Work long", [vec![bash("touch started; while [ ! -e go ]; do sleep 0.1; done")]]);
    bench.model.script("Use blue", [vec![say("Blue it is.")]]);
    bench.model.script("Hang on", [vec![say("One moment. "), hang()]]);
    bench.model.script("Then tidy", [vec![say("Tidied.")]]);
    bench.client.write("Work long");
    bench.client.answer([], ChoiceKind::AllowOnce);

    let [mistake, draft] = ["Delete it all", "Use red"].map(|text| bench.enqueue(text));
    bench.client.in_conversation(ConversationMessage::ChangeQueue(mistake, QueueAction::Withdraw));
    bench.client.in_conversation(ConversationMessage::ChangeQueue(draft, QueueAction::Edit));
    bench.client.until("both are back", |client| {
        client.conversation().draft() == "Use red" && client.session().queue.is_empty()
    });
    let urgent = bench.enqueue("Use blue");
    bench.client.in_conversation(ConversationMessage::ChangeQueue(urgent, QueueAction::SendNow));
    bench.client.until("it is taken during the command", |client| client.session().queue.is_empty());
    std::fs::write(bench.folder.join("go"), "").unwrap();
    bench.client.until_shown("Blue it is.");
    bench.until_idle();
    let was_stopped = bench.client.outline().contains(&"Stopped.".to_owned());
    assert_eq!(was_stopped, !bench.client.session().abilities.unwrap().takes_messages_mid_turn);

    bench.client.write("Hang on");
    bench.client.until("it works", |client| client.conversation().is_agent_working());
    let held = bench.enqueue("Then tidy");
    bench.client.in_conversation(ConversationMessage::Steer(Steering::Pause));
    bench.until_idle();
    bench.exchange("Something newer", "First this.");
    assert_eq!(bench.client.session().queue[0].state, QueueState::Held);
    bench.client.in_conversation(ConversationMessage::ChangeQueue(held, QueueAction::SendNow));
    bench.client.until_shown("Tidied.");
    for withdrawn in ["Delete it all", "Use red"] {
        assert!(!bench.model.last_conversation().contains(withdrawn));
        assert!(!bench.client.outline().contains(&withdrawn.to_owned()));
    }
}

fn a_session_that_another_hub_had_is_listed_and_resumed(program: Program) {
    let mut bench = Bench::start(program);
    bench.exchange("Remember the walrus", "I will.");
    bench.client.in_conversation(ConversationMessage::Steer(Steering::End));
    bench.client.until("it has ended", |client| client.session().link == Link::Ended);
    bench.hub.process.interrupt();
    std::fs::remove_dir_all(bench.user.path("data")).unwrap();

    bench.hub = Hub::start(&bench.user);
    let path = format!("/api/local/agents/{}/sessions?path={}", program.name(), bench.folder.display());
    let (status, sessions) = answer(bench.hub.api.request(Method::GET, &path));
    if program == Program::Gemini {
        assert_eq!(status, 424);
        return assert_eq!(
            sessions["error"],
            "Its sessions cannot be listed: this agent does not offer a list."
        );
    }
    assert_eq!(sessions.as_array().map(Vec::len), Some(1), "{sessions}");
    bench.client = Headless::start(&bench.hub, None, Vec::new());
    let id = sessions[0]["id"].as_str().unwrap().to_owned();
    let launch = AgentLaunch::PastSession { program: program.name().to_owned(), id };
    bench.client.start_agent_in(&bench.folder, launch.clone());
    bench.client.until_shown("I will.");
    bench.until_idle();
    bench.exchange("What was it", "A walrus.");
    assert!(bench.model.last_conversation().contains("Remember the walrus"));

    bench.client.send(Message::OpenPicker(Picker::PastSessions));
    bench.client.send(Action::StartAgent(launch));
    bench.client.until("the hub has answered", |client| client.model.is_settled());
    assert_eq!(bench.client.room().state.agents.len(), 1, "one session is never run twice");
}

for_each_program!(
    settings_and_attachments_reach_the_model,
    commands_are_offered_and_a_plan_shows,
    a_queued_message_is_edited_withdrawn_or_sent_now,
    a_session_that_another_hub_had_is_listed_and_resumed
);

#[test]
fn an_agent_that_is_not_signed_in_asks_how_and_then_takes_the_message_that_waited() {
    let model = Model::start();
    model.script("Hello", [vec![say("Signed in.")]]);
    let user = model.user_of(Program::Codex).with("OPENAI_API_KEY", DUMMY_KEY);
    let settings = user.path(".codex/config.toml");
    let with_own_key = std::fs::read_to_string(&settings).unwrap();
    std::fs::write(&settings, with_own_key.replace(r#"env_key = "MOCK_KEY""#, "requires_openai_auth = true"))
        .unwrap();
    let mut bench = Bench::launch(Program::Codex, model, user);
    bench.client.write("Hello");

    let question = bench.client.request().questions.remove(0);
    assert!(question.text.starts_with("Codex is not signed in: "), "{}", question.text);
    let pick = |label: &str| {
        let option = question.options.iter().position(|option| option.label == label).unwrap();
        [FormMessage::Pick { question: 0, option }]
    };
    bench.client.answer(pick("I have signed in from a terminal"), ChoiceKind::AllowOnce);
    bench.client.until_shown("Sign in failed");
    bench.client.answer(pick("API Key"), ChoiceKind::AllowOnce);
    bench.client.until_shown("Signed in.");
}

#[cfg(unix)]
#[test]
fn an_agent_that_only_the_login_shell_knows_is_found_and_runs_with_that_path() {
    let model = Model::start();
    model.script("Hello", [vec![say("Found.")]]);
    let tools = crate::support::agents::installation();
    let user = model.user_of(Program::Claude).with("PATH", "/usr/bin:/bin").with("SHELL", "/bin/bash");
    // As nvm does it: only for an interactive shell, and among other output.
    let folders = format!("{0}/node/bin:{0}/node_modules/.bin", tools.display());
    std::fs::write(
        user.path(".profile"),
        format!("case $- in *i*) printf Welcome; PATH={folders}:$PATH;; esac"),
    )
    .unwrap();
    let folder = user.repository("shop", &[("a.txt", b"a")]);
    // In a session of its own it has no terminal, as when a desktop starts it.
    let hub = Hub::run(
        user.program("setsid").arg(crate::support::binary()).args(["serve", "--json", "--port", "0"]),
    );
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&folder, AgentLaunch::Default);
    client.write("Hello");
    client.until_shown("Found.");
}

#[test]
fn an_agent_that_was_only_planning_still_is_when_it_is_resumed() {
    let mut bench = Bench::start(Program::Claude);
    let is_planning = |client: &Headless| client.session().mode.as_deref() == Some("plan");
    bench.exchange("Hello there", "Hello.");
    bench.client.in_conversation(ConversationMessage::Steer(Steering::SetMode { mode: "plan".to_owned() }));
    bench.client.until("it plans", is_planning);
    bench.end();
    bench.exchange("Go on", "Going on.");
    assert!(is_planning(&bench.client));
}
