//! Text and input in Chromium, with real key, composition, clipboard and touch events.

use std::time::Duration;

use autopilot_model::{Launch, Opening};
use serde_json::{Value, json};
use wgpui::Point;

use crate::support::agents::installation;
use crate::support::browser::{Browser, CONTROL, ENTER, ESCAPE, TAB};
use crate::support::hub::Hub;
use crate::support::{User, eventually, graphics_turn};

const BIG: &str = "123456789012345678901234567890";

struct Page {
    browser: Browser,
    hub: Hub,
    room: String,
    _user: User,
}

impl Page {
    fn open(prepare: impl FnOnce(&Browser)) -> Self {
        let user = User::new();
        let hub = Hub::start(&user);
        let browser = user.browser(&[]);
        let room = hub.api.room();
        let permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"];
        browser.devtools("Browser.grantPermissions", &json!({"permissions": permissions}));
        prepare(&browser);
        browser.open(&hub.open);
        browser.wait_for("Explore");
        browser.open("about:blank");
        browser.open(&format!("{}/#/room/{}", hub.api.url, room.rsplit('/').next().unwrap()));
        browser.wait_for("Nothing here yet");
        Self { browser, hub, room, _user: user }
    }

    fn say(&self, content: &str) {
        let message = json!({"sender": "lead", "sender_type": "agent", "content": content});
        self.hub.api.post(&format!("{}/messages", self.room), &message);
    }

    fn draft(&self) -> Value {
        self.browser.script("return document.querySelector('textarea').value")
    }

    #[track_caller]
    fn wait_for_clipboard(&self, text: &str) {
        eventually(text, || {
            (self.browser.script("return navigator.clipboard.readText()") == text).then_some(())
        });
    }

    fn touch(&self, step: &str, at: Option<Point>) {
        let points = Vec::from_iter(at.map(|at| json!({"x": at.x, "y": at.y})));
        self.browser.devtools("Input.dispatchTouchEvent", &json!({"type": step, "touchPoints": points}));
    }

    #[track_caller]
    fn check_with_axe(&self) {
        let axe = std::fs::read_to_string(installation().join("node_modules/axe-core/axe.min.js")).unwrap();
        self.browser.devtools("Runtime.evaluate", &json!({"expression": axe}));
        let run = "return axe.run().then((results) => [results.passes.length > 10,
            results.violations.map((rule) => [rule.id, rule.nodes.map((node) => node.html.slice(0, 300))])])";
        assert_eq!(self.browser.script(run), json!([true, []]));
    }
}

#[test]
fn composing_copying_finding_and_going_back() {
    let _turn = graphics_turn();
    let page = Page::open(|_| {});
    let browser = &page.browser;
    let enter = |code: u32| json!({"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": code});
    for candidate in ["しけん", "試験"] {
        browser.devtools(
            "Input.imeSetComposition",
            &json!({"text": candidate, "selectionStart": 2, "selectionEnd": 2}),
        );
    }
    browser.devtools("Input.dispatchKeyEvent", &enter(229));
    browser.devtools("Input.insertText", &json!({"text": "試験"}));
    // Safari's order: the confirming key comes after the composition has ended.
    browser.devtools("Input.dispatchKeyEvent", &enter(229));
    assert_eq!(page.draft(), "試験");
    browser.type_text(ENTER);
    let messages = format!("{}/messages", page.room);
    eventually("it is sent", || page.hub.api.get(&messages).get(0).cloned());
    assert_eq!((page.hub.api.get(&messages).as_array().unwrap().len(), page.draft()), (1, json!("")));

    page.say("Use **this** one");
    browser.wait_for("Use this one");
    browser.chord(CONTROL, "a");
    browser.chord(CONTROL, "c");
    page.wait_for_clipboard("試験\n\nUse **this** one");
    browser.chord(CONTROL, "v");
    assert_eq!(page.draft(), "試験\n\nUse **this** one");
    browser.chord(CONTROL, "z");
    assert_eq!(page.draft(), "");

    let call = format!(
        r#"{{"agent": "lead", "id": "1", "name": "Fetch", "state": "completed", "result": {{"id": {BIG}}}}}"#
    );
    page.hub.api.post(&format!("{}/tool-calls", page.room), &serde_json::from_str(&call).unwrap());
    browser.wait_for("Fetch, completed");
    browser.chord(CONTROL, "f");
    browser.type_text(BIG);
    browser.wait_for("1 of 1");
    browser.type_text(ESCAPE);

    let log = json!({
        "agent": "lead",
        "id": "2",
        "name": "Bash",
        "state": "completed",
        "result": "x".repeat(10_000_000),
    });
    page.hub.api.post(&format!("{}/tool-calls", page.room), &log);
    browser.click("Run, completed");
    browser.click("Copy all");
    let length = "return navigator.clipboard.readText().then((text) => text.length)";
    eventually("all of it is copied", || (browser.script(length) == 10_000_000).then_some(()));

    browser.chord(CONTROL, "i");
    browser.wait_for("Nothing needs you");
    browser.command("/back", &json!({}));
    browser.wait_for("Fetch, completed");
    browser.command("/forward", &json!({}));
    browser.wait_for("Nothing needs you");
    browser.script("location.hash = '/room/nope'");
    browser.wait_for("This room cannot be opened");
}

#[test]
fn axe_finds_nothing_and_the_page_follows_the_focus() {
    let _turn = graphics_turn();
    let page = Page::open(|_| {});
    let browser = &page.browser;
    page.say("# Plan\n\nSee https://example.com\n\n```sh\nls\n```\n\n- [x] done");
    let request = json!({"agent": "lead", "id": "1", "name": "Deploy", "state": "awaiting_approval"});
    page.hub.api.post(&format!("{}/tool-calls", page.room), &request);
    browser.wait_for("Deploy, awaiting");
    page.check_with_axe();
    browser.type_text(TAB);
    eventually("a reader is at Send", || {
        (browser.script("return document.activeElement.ariaLabel") == "Send").then_some(())
    });
    for (key, label) in
        [("f", "Stop finding"), ("k", "Go to inbox"), ("k", "Stop finding"), ("i", "needs approval")]
    {
        browser.chord(CONTROL, key);
        browser.wait_for(label);
        page.check_with_axe();
    }
    browser.click("Explore");
    browser.wait_for("Install hooks");
    page.check_with_axe();
}

#[test]
fn on_a_phone_a_tap_types_a_swipe_scrolls_and_a_long_press_copies() {
    let _turn = graphics_turn();
    let screen =
        |height: u32| json!({"width": 360, "height": height, "deviceScaleFactor": 1, "mobile": true});
    let page = Page::open(|browser| {
        browser.devtools("Emulation.setDeviceMetricsOverride", &screen(740));
        browser.devtools("Emulation.setTouchEmulationEnabled", &json!({"enabled": true}));
    });
    let browser = &page.browser;
    let manifest = browser.devtools("Page.getAppManifest", &json!({}));
    assert_eq!(manifest["errors"], json!([]));
    assert!(manifest["data"].as_str().unwrap().contains("standalone"));
    for number in 1..=60 {
        page.say(&format!("Note *{number}*."));
    }

    page.touch("touchStart", Some(browser.wait_for("Note 60.").center()));
    std::thread::sleep(Duration::from_secs(1));
    page.touch("touchEnd", None);
    page.wait_for_clipboard("Note *60*.");

    for typed in ["stop", "stopstop"] {
        browser.script("document.activeElement.blur()");
        // Or the two taps would select a word.
        std::thread::sleep(Duration::from_millis(500));
        page.touch("touchStart", Some(browser.wait_for("Message").center()));
        page.touch("touchEnd", None);
        assert_eq!(browser.script("return document.activeElement.tagName"), "TEXTAREA");
        browser.devtools("Input.insertText", &json!({"text": "stop"}));
        assert_eq!(page.draft(), typed);
    }
    browser.devtools("Emulation.setDeviceMetricsOverride", &screen(400));
    eventually("the composer is above the keyboard", || {
        browser.find("Send").filter(|send| send.bottom() <= 400.0)
    });

    page.touch("touchStart", Some(Point::new(180.0, 100.0)));
    for step in 1..=4 {
        page.touch("touchMove", Some(Point::new(180.0, 100.0 + 40.0 * step as f32)));
    }
    page.touch("touchEnd", None);
    browser.wait_for("Jump to latest");
    page.check_with_axe();
}

#[test]
fn every_style_of_text_falls_back_to_a_font_that_has_its_script() {
    const SCRIPTS: &str = "検査 한글 проверка 🧪 مرحبا שלום e\u{301}";
    let _turn = graphics_turn();
    let user = User::new();
    let hub = Hub::start(&user);
    let room = hub.api.room();
    let content = format!("# {SCRIPTS}\n\n*{SCRIPTS}* **{SCRIPTS}** `{SCRIPTS}`\n\n```\n{SCRIPTS}\n```");
    hub.api.post(&format!("{room}/messages"), &json!({"sender": SCRIPTS, "content": content}));
    let call = json!({
        "agent": SCRIPTS,
        "id": "1",
        "name": "Read",
        "state": "completed",
        "input": {"file_path": SCRIPTS},
    });
    hub.api.post(&format!("{room}/tool-calls"), &call);

    let opening = Opening::Room(room.rsplit('/').next().unwrap().to_owned());
    let environment = wgpui::Environment::new(wgpui::Size::new(1000.0, 800.0));
    let mut ui = autopilot_app::Autopilot::start(
        Launch { opening, ..Launch::default() },
        environment,
        wgpui::Time::now(),
    );
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let client = autopilot_net::Client::for_hub(&hub.api.url, Some(&hub.api.key)).unwrap();
        let (runner, inbox) = autopilot_host::Runner::new(client, None, None, |_| |_, _| {});
        wgpui_shell::screenshot::take(&mut ui, runner, inbox, |app| app.model.is_settled()).await.unwrap();
    });
    let texts: Vec<_> = ui.scene().texts().filter(|text| text.paragraph.content().contains("検査")).collect();
    assert!(texts.len() >= 5);
    for run in texts.iter().flat_map(|text| text.paragraph.buffer().layout_runs()) {
        assert!(run.glyphs.iter().all(|glyph| glyph.glyph_id != 0), "{}", run.text);
    }
}
