//! The real Claude Code with the installed hooks, and a scripted model on loopback.

use std::path::{Path, PathBuf};

use autopilot_model::call::FormMessage;
use autopilot_model::stores::launcher::AgentLaunch;
use autopilot_protocol::approval::ChoiceKind;
use autopilot_protocol::room_state::{Status, known};
use reqwest::Method;
use serde_json::json;

use crate::replay::replay;
use crate::support::agents::{DUMMY_KEY, Model, bash, call, claude, hang, say};
use crate::support::browser::ENTER;
use crate::support::headless::Headless;
use crate::support::hub::Hub;
use crate::support::{Running, User, eventually, finish, graphics_turn};

const DIALOG: &str = "Do you want to proceed";

fn hooked(model: &Model) -> (User, PathBuf) {
    let user = model.user();
    let folder = user.repository("shop", &[("a.txt", b"a")]);
    let state = json!({
        "hasCompletedOnboarding": true,
        "projects": {folder.to_str().unwrap(): {"hasTrustDialogAccepted": true}},
        "customApiKeyResponses": {"approved": [DUMMY_KEY[DUMMY_KEY.len() - 20..]]},
    });
    std::fs::write(user.path(".claude.json"), state.to_string()).unwrap();
    user.ok(&["hooks", "install"]);
    (user, folder)
}

fn print_mode(user: &User, folder: &Path, prompt: &str) -> Running {
    Running::start(
        user.program(claude()).args(["--permission-mode", "default", "-p", prompt]).current_dir(folder),
    )
}

/// Claude Code in a tmux server of its own.
struct Terminal<'a>(&'a User);

impl<'a> Terminal<'a> {
    fn start(user: &'a User, folder: &Path) -> Self {
        let terminal = Self(user);
        terminal.tmux(&[
            "new-session",
            "-d",
            "-x",
            "120",
            "-y",
            "50",
            "-c",
            folder.to_str().unwrap(),
            claude().to_str().unwrap(),
            "--permission-mode",
            "default",
        ]);
        terminal.wait_for("for shortcuts");
        terminal
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        finish(self.0.program("tmux").arg("-S").arg(self.0.path("tmux")).args(arguments)).stdout
    }

    #[track_caller]
    fn wait_for(&self, words: &str) {
        eventually(words, || self.tmux(&["capture-pane", "-p"]).contains(words).then_some(()));
    }

    /// The dialog ignores keys for its first moments.
    fn answer_dialog(&self, key: &str) {
        self.wait_for(DIALOG);
        eventually("the dialog takes the key", || {
            self.tmux(&["send-keys", key]);
            std::thread::sleep(std::time::Duration::from_millis(500));
            (!self.tmux(&["capture-pane", "-p"]).contains(DIALOG)).then_some(())
        });
    }

    fn prompt(&self, text: &str) {
        self.tmux(&["send-keys", "-l", text]);
        self.wait_for(text);
        self.tmux(&["send-keys", "Enter"]);
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
fn events_arrive_and_allow_and_deny_take_effect() {
    let model = Model::start();
    let (user, folder) = hooked(&model);
    model.script(
        "Touch both",
        [
            vec![say("First one."), bash("touch allowed")],
            vec![bash("touch denied")],
            vec![say("Only one then.")],
        ],
    );
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.until("the screen is open", |client| client.model.is_settled());
    let mut run = print_mode(&user, &folder, "Touch both");
    client.open("shop");
    assert_eq!(client.answer([], ChoiceKind::AllowOnce).input["command"], "touch allowed");
    client.answer([FormMessage::Reason("One is enough".to_owned())], ChoiceKind::Deny);
    assert_eq!((run.line().as_str(), run.wait()), ("Only one then.", Some(0)));

    assert!(folder.join("allowed").exists());
    assert!(!folder.join("denied").exists());
    assert!(model.last_conversation().contains("One is enough"));
    client.until_status("claude", Status::Offline);
    let mut shown = client.outline();
    shown.retain(|line| line != "First one.");
    assert_eq!(shown, ["Touch both", "Bash completed", "Bash denied", "Only one then."]);
    client.until("three replies are counted", |client| {
        known(&client.room().state.agents["claude"].tokens_out) == Some(&30)
    });
}

#[test]
fn with_the_hub_down_the_run_is_unharmed_and_a_newcomer_then_finds_it_in_the_browser() {
    let _turn = graphics_turn();
    let model = Model::start();
    let (user, folder) = hooked(&model);
    model.script(
        "Read the file",
        [vec![call("Read", &json!({"file_path": folder.join("a.txt")}))], vec![say("It says a.")]],
    );
    let mut run = print_mode(&user, &folder, "Read the file");
    assert_eq!((run.line().as_str(), run.wait()), ("It says a.", Some(0)));
    user.ok(&["hooks", "uninstall"]);

    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    client.until_shown("It says a.");
    assert_eq!(client.outline(), ["Read the file", "Read completed", "It says a."]);

    let browser = user.browser(&[]);
    browser.open(&hub.open);
    browser.wait_for("It says a.");
    browser.click("Explore");
    // The start view's parts come one by one, and each moves the button.
    browser.wait_for("Import past sessions");
    browser.click_when_still("Install hooks");
    browser.wait_for("The hooks are installed");
    assert!(std::fs::read_to_string(user.path(".claude/settings.json")).unwrap().contains("PreToolUse"));
    browser.type_text(&format!("shop{ENTER}"));
    browser.wait_for("Replay");
    browser.wait_for("It says a.");
}

#[test]
fn whatever_happens_in_the_terminal_shows_here() {
    let model = Model::start();
    let (user, folder) = hooked(&model);
    model.script("Serve it", [vec![bash("touch started; sleep 600")]]);
    model.script("Remove it", [vec![bash("rm a.txt")]]);
    model.script("Ponder", [vec![hang()]]);
    model.script("Ramble on", [vec![say("Well\nthen\n"), hang()]]);
    let options = json!([{"label": "Euro", "description": "€"}, {"label": "Yen", "description": "¥"}]);
    let question = json!({
        "questions": [
            {"question": "Which currency?", "header": "Currency", "options": options, "multiSelect": false},
        ],
    });
    model.script("Ask me", [vec![call("AskUserQuestion", &question)], vec![say("Yen it is.")]]);
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    let terminal = Terminal::start(&user, &folder);
    client.open("shop");

    terminal.prompt("Ask me");
    client.answer([FormMessage::Pick { question: 0, option: 1 }], ChoiceKind::AllowOnce);
    client.until_shown("Yen it is.");
    assert!(model.last_conversation().contains(r#"\"Yen"#));
    client.until_status("claude", Status::Idle);

    // A Yes there clears the card while the command still runs, and Esc then ends the turn.
    terminal.prompt("Serve it");
    client.request();
    terminal.answer_dialog("Enter");
    client.until_shown("Bash running");
    eventually("it runs", || folder.join("started").exists().then_some(()));
    terminal.tmux(&["send-keys", "Escape"]);
    client.until_status("claude", Status::Idle);

    terminal.prompt("Remove it");
    client.request();
    terminal.answer_dialog("Escape");
    client.until_status("claude", Status::Idle);
    assert!(folder.join("a.txt").exists());
    assert_eq!(client.conversation().thread.asking().count(), 0);

    // Esc before the first word fires no hook, and the prompt goes back into the terminal's field.
    terminal.prompt("Ponder");
    client.until_status("claude", Status::Working);
    terminal.tmux(&["send-keys", "Escape"]);
    client.until_status("claude", Status::Idle);
    terminal.tmux(&["send-keys", "C-u"]);

    terminal.prompt("Ramble on");
    client.until_shown("Well");
    let pid = terminal.tmux(&["display-message", "-p", "#{pane_pid}"]);
    finish(user.program("sh").args(["-c", "kill -9 $0", pid.trim()]));
    client.until_status("claude", Status::Offline);
}

#[test]
fn a_run_that_both_hooks_and_acp_could_report_shows_once() {
    let model = Model::start();
    let (user, folder) = hooked(&model);
    model.script("Say hello", [vec![say("Hello.")]]);
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&folder, AgentLaunch::Default);
    client.write("Say hello");
    client.until_shown("Hello.");
    client.until_status("claude", Status::Idle);
    let agents = &hub.api.get("/api/rooms")[0]["agents"];
    assert_eq!(
        (agents.as_object().unwrap().len(), &agents["claude"]["tokens_out"]["value"]),
        (1, &json!(10))
    );
}

#[test]
fn a_tab_that_gets_no_frames_still_counts_and_alerts_once() {
    let _turn = graphics_turn();
    let user = User::new();
    let hub = Hub::start_with(&user, &["--port", "0", "--event-rate", "0"]);
    let room = hub.api.room();
    let browser = user.browser(&[]);
    browser.before_each_page(
        "window.alerts = []; window.Notification = class extends EventTarget {
            static permission = 'granted';
            constructor(title) { super(); this.title = title; alerts.push(this); }
            close() {}
        };",
    );
    browser.open(&hub.open);
    browser.click("Room release");
    browser.wait_for("Nothing here yet");
    browser.script(
        "window.frame = requestAnimationFrame; window.held = [];
        window.requestAnimationFrame = (draw) => held.push(draw);
         Object.defineProperty(document, 'hidden', {value: true});
        document.dispatchEvent(new Event('visibilitychange'));",
    );
    // An agent's own socket is nobody watching.
    let _listener = hub.api.socket(&room, "");
    std::thread::scope(|threads| {
        for _ in 0..20 {
            threads.spawn(|| {
                for _ in 0..500 {
                    hub.api
                        .post(&format!("{room}/events"), &json!({"agent": "coder", "event_type": "metric"}));
                }
            });
        }
    });
    hub.api.post(
        &format!("{room}/tool-calls"),
        &json!({"agent": "coder", "id": "1", "name": "Deploy", "state": "awaiting_approval"}),
    );
    eventually("the title counts it", || {
        (browser.script("return document.title") == "(1) release – Autopilot").then_some(())
    });
    hub.api.post(
        &format!("{room}/events"),
        &json!({"agent": "tester", "event_type": "error", "data": {"message": "No server"}}),
    );
    eventually("and the next", || {
        (browser.script("return document.title") == "(2) release – Autopilot").then_some(())
    });
    assert_eq!(
        browser.script("return alerts.map((alert) => alert.title)"),
        json!(["coder in release needs approval", "tester in release hit an error"])
    );

    browser.script(
        "window.requestAnimationFrame = frame; held.forEach((draw) => frame(draw));
        alerts[1].dispatchEvent(new Event('click'));",
    );
    browser.wait_for("tester hit an error: No server");
    browser.wait_for("Inbox, 1 waiting");
}

#[test]
fn a_shell_command_a_prompt_in_a_turn_and_a_rewind_show_once_live_and_in_a_replay() {
    let model = Model::start();
    let (user, folder) = hooked(&model);
    let wait = bash("until test -e go; do sleep 0.1; done");
    model.script("Tidy up", [vec![wait], vec![say("It is tidy.")]]);
    model.script("Use grams", [vec![say("It is tidy.")]]);
    model.script("Drop the rye", [vec![say("Rye is gone.")]]);
    model.script("Keep it", [vec![say("Rye stays.")]]);
    let hub = Hub::start(&user);
    let terminal = Terminal::start(&user, &folder);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    terminal.prompt("Tidy up");
    client.until_shown("Bash running");
    terminal.prompt("Use grams");
    terminal.wait_for("queued");
    std::fs::write(folder.join("go"), "").unwrap();
    client.until_shown("It is tidy.");
    client.until_status("claude", Status::Idle);

    terminal.prompt("Drop the rye");
    client.until_shown("Rye is gone.");
    client.until_status("claude", Status::Idle);
    terminal.prompt("/rewind");
    for (shown, key) in [
        ("❯ (current)", "Up"),
        ("  ❯ Drop the rye", "Enter"),
        ("Restore conversation", "Enter"),
        ("─\n❯\u{a0}Drop", "C-u"),
    ] {
        terminal.wait_for(shown);
        terminal.tmux(&["send-keys", key]);
    }
    terminal.prompt("Keep it");
    client.until_shown("Rye stays.");
    client.until_shown("The conversation was rewound by 1 turn");
    client.until_status("claude", Status::Idle);
    terminal.tmux(&["send-keys", "!"]);
    terminal.prompt("expr 40 + 1");
    client.until_shown("41");

    let id = hub.api.get("/api/local/terminals")["transcripts"][0]["id"].take();
    let path = format!("/api/local/terminals/claude/transcripts/{}", id.as_str().unwrap());
    let ran = replay(&hub.api.request(Method::GET, &path).send().unwrap().bytes().unwrap());
    assert_eq!(ran.stderr, "");
    let state = ran.json();
    let entries = state["threads"][0]["entries"].as_array().unwrap().iter();
    let replayed: Vec<_> = entries.filter_map(|entry| entry["text"].as_str().map(str::to_owned)).collect();
    for lines in [client.outline(), replayed] {
        for said in ["Use grams", "The conversation was rewound", "Keep it", "!expr 40 + 1", "41"] {
            assert_eq!(lines.iter().filter(|line| line.starts_with(said)).count(), 1, "{said} in {lines:?}");
        }
    }
}
