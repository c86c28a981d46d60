use serde_json::json;

use super::{Edit, Editor, Hook, HookOwner, Installation, JsonHooks, JsonText};

const EDITOR: JsonHooks = JsonHooks {
    hooks: &[Hook::new("Start", 1), Hook::new("Stop", 2)],
    allows_comments: true,
    wrapping: ("exec ", " 2>/dev/null"),
};

fn owner(words: &[String]) -> HookOwner {
    match words {
        [executable, _] if executable == "/my apps/autopilot" => HookOwner::Autopilot,
        [executable, _] if executable == "/gone/autopilot" => HookOwner::MissingAutopilot,
        _ => HookOwner::User,
    }
}

fn install(text: &str, executable: &str) -> Edit {
    EDITOR.install(text, &[executable.to_owned(), "hook".to_owned()], owner).unwrap()
}

fn written(edit: Edit) -> String {
    let Edit::Write(text) = edit else { panic!("nothing was written: {edit:?}") };
    text
}

#[test]
fn uninstalling_gives_back_every_byte_wherever_the_comments_are() {
    const TOKENS: &str = r#"{ "a" : [ 1.50 , "}//" ] , "hooks" : { "Stop" : [ { "hooks" : [ { "command" : "say" } ] } ] } , "z" : { } }"#;
    const GAPS: [&str; 7] = ["", " ", "\n", "\r\n\t", " // a, b }\n", "/* ], */", "\n// \"hooks\": {\n  "];
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..300 {
        let tokens = if round % 2 == 0 { TOKENS } else { r#"{ "a" : 1 }"# };
        let mut before = String::from(if random.bool() { "\u{feff}" } else { "" });
        for token in tokens.split(' ') {
            before.extend([token, GAPS[random.usize(..GAPS.len())]]);
        }
        let installed = written(install(&before, "/my apps/autopilot"));
        assert_eq!(EDITOR.inspect(&installed, owner), Ok(Installation::Complete), "{installed}");
        assert_eq!(install(&installed, "/my apps/autopilot"), Edit::Keep, "{installed}");
        assert_eq!(written(EDITOR.uninstall(&installed, owner).unwrap()), before);
    }
}

#[test]
fn a_comment_stays_on_the_line_that_it_is_about() {
    let installed = written(install("{\n  \"model\": \"x\" // the fast one\n}\n", "/my apps/autopilot"));
    assert!(installed.starts_with("{\n  \"model\": \"x\", // the fast one\n  \"hooks\": {\n"), "{installed}");
}

#[test]
fn hooks_of_a_copy_that_is_gone_are_replaced() {
    let old = written(install(r#"{"hooks": null}"#, "/gone/autopilot"));
    assert_eq!(EDITOR.inspect(&old, owner), Ok(Installation::Broken));
    assert_eq!(install(&old, "/my apps/autopilot"), install("{}", "/my apps/autopilot"));
}

#[test]
fn a_hook_of_the_users_in_the_same_group_stays() {
    let text = "{\"hooks\": {\"Stop\": [{\"hooks\": [ // mine\n{\"command\": \"/gone/autopilot hook\"}, {\"command\": \"say\"}]}]}}";
    let left = written(EDITOR.uninstall(text, owner).unwrap());
    assert_eq!(
        JsonText::new(&left, true).value(),
        Ok(json!({"hooks": {"Stop": [{"hooks": [{"command": "say"}]}]}}))
    );
}

#[test]
fn comments_are_refused_where_the_program_refuses_them() {
    let strict = JsonHooks { allows_comments: false, ..EDITOR };
    let error = strict.inspect("{\n// note\n}", owner).unwrap_err();
    assert!(error.contains("line 2"), "{error}");
}
