//! `autopilot hooks` and `autopilot doctor` with several programs' settings.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use reqwest::Method;
use serde_json::json;

use crate::support::User;
use crate::support::hub::{Hub, answer};

const CLAUDE: &str = ".claude/settings.json";
const CODEX: &str = ".codex/hooks.json";
const GEMINI: &str = ".gemini/settings.json";
const PLUGIN: &str = ".config/opencode/plugins/autopilot.js";

/// A user with no agent on the `PATH`, whatever this machine has.
fn user() -> User {
    let user = User::new();
    let path = user.path("bin").display().to_string();
    user.with("PATH", path)
}

fn user_of_all() -> User {
    let user = user();
    for folder in [".codex", ".gemini", ".config/opencode"] {
        fs::create_dir_all(user.path(folder)).unwrap();
    }
    user
}

fn save(user: &User, name: &str, text: &str) {
    fs::create_dir_all(user.path(name).parent().unwrap()).unwrap();
    fs::write(user.path(name), text).unwrap();
}

fn read(user: &User, name: &str) -> String {
    fs::read_to_string(user.path(name)).unwrap()
}

fn set_mode(user: &User, name: &str, mode: u32) {
    fs::set_permissions(user.path(name), fs::Permissions::from_mode(mode)).unwrap();
}

/// The first word of each of the doctor's lines about hooks.
fn diagnoses(user: &User) -> Vec<String> {
    let report = user.run(&["doctor"]).stdout;
    report.lines().filter_map(|line| Some(line.split_once(" Hooks: ")?.0.trim().to_owned())).collect()
}

#[test]
fn a_program_is_found_by_its_folder_or_its_executable_and_no_other_gets_a_file() {
    let user = user();
    fs::create_dir(user.path(".gemini")).unwrap();
    save(&user, "bin/codex", "");
    set_mode(&user, "bin/codex", 0o755);
    let said = user.ok(&["hooks", "install"]);
    assert!(said.contains("Restart Codex, and trust the new hooks"), "{said}");
    assert!(said.contains("Restart Gemini CLI"), "{said}");
    assert_eq!(
        [CLAUDE, CODEX, GEMINI, ".config"].map(|name| user.path(name).exists()),
        [true, true, true, false]
    );
}

#[test]
fn a_named_settings_file_is_claudes_and_nothing_else_changes() {
    let user = user_of_all();
    user.ok(&["hooks", "install", "--settings", "mine.json"]);
    assert!(read(&user, "mine.json").contains("PostToolBatch"));
    assert_eq!([CLAUDE, CODEX, GEMINI, PLUGIN].map(|name| user.path(name).exists()), [false; 4]);
}

#[test]
fn each_programs_own_variable_says_where_its_settings_are() {
    for (variable, folder, file) in [
        ("CODEX_HOME", "", "hooks.json"),
        ("GEMINI_CLI_HOME", ".gemini", "settings.json"),
        ("XDG_CONFIG_HOME", "opencode", "plugins/autopilot.js"),
        ("OPENCODE_CONFIG_DIR", "", "plugins/autopilot.js"),
    ] {
        let user = user();
        let elsewhere = user.path("else where");
        fs::create_dir_all(elsewhere.join(folder)).unwrap();
        let user = user.with(variable, elsewhere.to_str().unwrap());
        user.ok(&["hooks", "install"]);
        assert!(elsewhere.join(folder).join(file).is_file(), "{variable}");
    }
}

#[test]
fn uninstalling_gives_each_file_back_as_it_was() {
    let user = user_of_all();
    let gemini = "\u{feff}// Mine\r\n{\r\n  \"hooks\": {\r\n    // Chimes\r\n    \"AfterAgent\": [{\"hooks\": [{\"command\": \"say\"}]}] /* last */\r\n  }\r\n}\r\n";
    save(&user, "dotfiles/gemini.json", gemini);
    set_mode(&user, "dotfiles/gemini.json", 0o640);
    std::os::unix::fs::symlink("../dotfiles/gemini.json", user.path(GEMINI)).unwrap();
    std::os::unix::fs::symlink("../dotfiles/not yet.json", user.path(CODEX)).unwrap();

    user.ok(&["hooks", "install"]);
    assert!(read(&user, "dotfiles/gemini.json").contains("BeforeTool"));
    assert!(read(&user, "dotfiles/not yet.json").contains("hook --agent codex"));
    assert_eq!(user.ok(&["hooks", "install"]).matches("already").count(), 4);

    user.ok(&["hooks", "uninstall"]);
    assert_eq!(read(&user, GEMINI), gemini);
    assert_eq!([GEMINI, CODEX].map(|name| user.path(name).is_symlink()), [true; 2]);
    assert_eq!(user.path(GEMINI).metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(read(&user, CODEX), "{}\n");
    assert!(!user.path(PLUGIN).exists());
}

#[test]
fn a_file_that_must_be_left_alone_is_named_and_the_others_are_set_up() {
    let user = user_of_all();
    let files = [(CLAUDE, "{broken"), (CODEX, "{}"), (PLUGIN, "export const Mine = async () => ({})\n")];
    for (name, text) in files {
        save(&user, name, text);
    }
    set_mode(&user, CODEX, 0o444);
    user.run(&["hooks", "install"]).assert_fails(1, &[CLAUDE, CODEX, PLUGIN, "Autopilot did not write"]);
    assert!(read(&user, GEMINI).contains("BeforeTool"));

    user.run(&["hooks", "uninstall"]).assert_fails(1, &[CLAUDE]);
    assert_eq!(read(&user, GEMINI), "{}\n");
    for (name, text) in files {
        assert_eq!(read(&user, name), text);
    }
}

#[test]
fn the_doctor_follows_each_program_from_absent_to_installed_to_out_of_date() {
    let user = user_of_all();
    assert_eq!(diagnoses(&user), ["ok"; 4]);
    user.ok(&["hooks", "install"]);
    assert_eq!(diagnoses(&user), ["ok", "warning", "ok", "ok"], "Codex has yet to trust them");

    let events = [
        "session_start",
        "user_prompt_submit",
        "pre_tool_use",
        "permission_request",
        "post_tool_use",
        "stop",
        "interrupt",
        "session_end",
    ];
    let trust = |events: &[&str], group: usize| {
        let file = user.path(CODEX).display().to_string();
        let entry = |event| format!("[hooks.state.\"{file}:{event}:{group}:0\"]\ntrusted_hash = \"h\"\n");
        save(&user, ".codex/config.toml", &events.iter().map(entry).collect::<String>());
    };
    trust(&events, 1);
    assert_eq!(diagnoses(&user)[1], "warning", "it trusts only other hooks");
    trust(&events[1..], 0);
    assert_eq!(diagnoses(&user)[1], "warning", "it trusts all but one");
    trust(&events, 0);
    save(&user, PLUGIN, &format!("{}// of an earlier release\n", read(&user, PLUGIN)));
    assert_eq!(diagnoses(&user), ["ok", "ok", "ok", "FAILED"]);
}

#[test]
fn whatever_switches_the_hooks_off_is_named() {
    let user = user_of_all();
    let managed = user.path("managed.json").display().to_string();
    let user = user.with("GEMINI_CLI_SYSTEM_SETTINGS_PATH", managed).with("OPENCODE_PURE", "1");
    save(&user, CLAUDE, r#"{"disableAllHooks": true}"#);
    save(&user, ".codex/config.toml", "[features]\nhooks = false");
    save(&user, "managed.json", "// Policy\n{\"hooksConfig\": {\"enabled\": false}}");
    save(&user, GEMINI, r#"{"hooksConfig": {"disabled": ["exec autopilot hook --agent gemini"]}}"#);
    assert!(!user.ok(&["hooks", "install"]).contains("lists them"), "that is another command");
    let mut settings: serde_json::Value =
        serde_json::from_slice(&fs::read(user.path(GEMINI)).unwrap()).unwrap();
    settings["hooksConfig"]["disabled"][0] =
        settings["hooks"]["BeforeTool"][0]["hooks"][0]["command"].clone();
    save(&user, GEMINI, &settings.to_string());
    user.ok(&["hooks", "uninstall"]);
    let installed = user.ok(&["hooks", "install"]);
    assert!(!installed.contains("now reports"), "{installed}");
    for said in [installed, user.run(&["doctor"]).stdout] {
        for cause in [
            "disableAllHooks is true",
            "features.hooks is false",
            "hooksConfig.enabled is false",
            "hooksConfig.disabled lists them",
            "OPENCODE_PURE is set",
        ] {
            assert_eq!(said.matches(cause).count(), 1, "{cause} in {said}");
        }
    }
}

#[test]
fn the_hub_installs_for_every_program_in_use_and_says_what_is_left_to_do() {
    let user = user();
    fs::create_dir_all(user.path(".config/opencode")).unwrap();
    let hub = Hub::start(&user);
    let install = |route| answer(hub.api.request(Method::POST, route)).1;
    install("/api/local/claude/hooks");
    assert_eq!(hub.api.get("/api/local/terminals")["has_hooks"], false);
    let programs = json!([
        {"name": "claude", "title": "Claude Code", "has_hooks": true, "advice": []},
        {"name": "opencode", "title": "opencode", "has_hooks": true, "advice": ["Restart opencode."]},
    ]);
    let installed = install("/api/local/terminals/hooks");
    assert_eq!(installed, json!({"has_hooks": true, "programs": programs, "transcripts": []}));
}
