//! The real page in Chromium. `scripts/build-web` must have run.

use std::time::Duration;

use autopilot_app::theme::DARK;
use serde_json::json;

use crate::support::browser::{Browser, ENTER, ESCAPE, HOME, TAB, WEBGPU};
use crate::support::github::{GitHub, REPO};
use crate::support::hub::Hub;
use crate::support::picture::has_color;
use crate::support::recorded::{KEY, NEW_ROOMS, Recorded, SUPERVISOR};
use crate::support::{User, eventually, graphics_turn};

const COUNT_FRAMES: &str = "const request = requestAnimationFrame; window.frames_asked = 0;
    window.requestAnimationFrame = (callback) => (frames_asked++, request(callback));";

fn backend(browser: &Browser) -> String {
    eventually("a frame is drawn", || {
        browser.script("return autopilot.dataset.backend").as_str().map(str::to_owned)
    })
}

#[track_caller]
fn wait_for_color(browser: &Browser, label: &str, color: wgpui::Color) {
    eventually(label, || {
        has_color(&crate::support::picture::from_png(&browser.png()), browser.find(label)?, color)
            .then_some(())
    });
}

fn the_main_job(flags: &[&str], expected_backend: &str) {
    let _turn = graphics_turn();
    let github = GitHub::start();
    let contributors = github.hold(&format!("{REPO}/contributors"));
    let user = github.user().with("GITHUB_TOKEN", "token");
    let hub = Hub::start(&user);
    let browser = user.browser(flags);
    browser.before_each_page(COUNT_FRAMES);
    browser.open(&hub.open);
    assert_eq!(backend(&browser), expected_backend);
    assert_eq!(browser.script("return location.pathname + document.cookie"), "/");

    browser.wait_for("octo/widgets");
    browser.type_text(&format!("widg{ENTER}"));
    wait_for_color(&browser, "list_commits, completed", DARK.success);
    browser.wait_for("list_contributors, running");
    contributors.close();
    browser.wait_for("Exploration complete.");
    browser.click("list_commits");
    browser.click("Show Raw");
    browser.wait_for(r#""sha": "6dcb09b""#);
    browser.type_text(ESCAPE);
    browser.wait_for("Issue 10");
    eventually("the page comes to rest", || {
        let before = browser.script("return frames_asked");
        std::thread::sleep(Duration::from_secs(2));
        (browser.script("return frames_asked") == before).then_some(())
    });

    let room = user.ok(&["create-room", "release"]);
    browser.click("Room release");
    user.ok(&["push-event", &room, "coder", "status_change", "--data", r#"{"status": "working"}"#]);
    wait_for_color(&browser, "coder: working", DARK.success);
    user.ok(&["push-event", &room, "coder", "tool_use", "--data", r#"{"tool": "Edit"}"#]);
    wait_for_color(&browser, "Edit, completed", DARK.success);
}

#[test]
fn the_main_job_on_webgpu() {
    the_main_job(&WEBGPU, "webgpu");
}

#[test]
fn the_main_job_on_webgl2_where_webgpu_has_no_adapter() {
    the_main_job(&[], "webgl2");
}

#[test]
fn two_tabs_a_reload_and_a_message_written_offline() {
    let _turn = graphics_turn();
    let user = User::new();
    let mut hub = Hub::start(&user);
    let browser = user.browser(&[]);
    let room = user.ok(&["create-room", "release"]);
    browser.open(&hub.open);
    browser.click("Room release");
    browser.wait_for("Nothing here yet");
    let first = browser.tab();
    let second = browser.command("/window/new", &json!({}))["handle"].take();
    browser.switch_to(&second);
    browser.open(&hub.api.url);
    browser.wait_for("Nothing here yet");
    browser.type_text(&format!("from the second tab{ENTER}"));
    browser.switch_to(&first);
    browser.wait_for("from the second tab");

    hub.process.kill();
    browser.wait_for("Reconnecting…");
    browser.type_text(&format!("written offline{ENTER}a draft"));
    browser.wait_for("Unsent");
    // The page goes away with the message unsent, and the stored history must show with no API at all.
    browser.open("about:blank");
    hub.restart(&user);
    browser.devtools("Network.enable", &json!({}));
    browser.devtools("Network.setBlockedURLs", &json!({"urls": ["*/api/*"]}));
    browser.open(&hub.api.url);
    browser.wait_for("from the second tab");
    browser.wait_for("Unsent");
    assert_eq!(browser.script("return document.querySelector('textarea').value"), "a draft");

    browser.devtools("Network.setBlockedURLs", &json!({"urls": []}));
    eventually("the message goes out", || browser.find("Unsent").is_none().then_some(()));
    browser.switch_to(&second);
    browser.wait_for("written offline");
    let messages = user.run(&["poll", &room]).json();
    assert_eq!(
        messages.as_array().unwrap().iter().map(|message| &message["content"]).collect::<Vec<_>>(),
        ["from the second tab", "written offline"]
    );
}

#[test]
fn older_history_that_was_asked_for_while_offline_arrives_later() {
    let _turn = graphics_turn();
    let user = User::new();
    let hub = Hub::start(&user);
    let browser = user.browser(&[]);
    let messages = format!("{}/messages", hub.api.room());
    for number in 1..=210 {
        hub.api.post(&messages, &json!({"sender": "lead", "content": format!("Message {number}.")}));
    }
    browser.open(&hub.open);
    browser.click("Room release");
    browser.wait_for("Message 210.");

    browser.devtools("Network.enable", &json!({}));
    browser.devtools("Network.setBlockedURLs", &json!({"urls": ["*/api/*"]}));
    browser.type_text(HOME);
    browser.wait_for("Message 11.");
    browser.devtools("Network.setBlockedURLs", &json!({"urls": []}));
    eventually("the first message", || {
        browser.type_text(HOME);
        browser.find("Message 1.")
    });
}

#[test]
fn workers_are_connected_used_side_by_side_and_removed_and_a_recording_is_dropped() {
    let _turn = graphics_turn();
    let user = User::new();
    let worker = Recorded::start(NEW_ROOMS);
    let supervisor = Recorded::start(SUPERVISOR);
    supervisor.answer("GET /api/jarvis/runs/active", serde_json::Value::Null);
    supervisor.answer("GET /api/jarvis/history", json!({"messages": [], "total": 0}));
    let hub = Hub::start(&user);
    let browser = user.browser(&[]);
    browser.open(&hub.open);
    for (server, name) in [(&worker, "Team"), (&supervisor, "Home")] {
        browser.click("Connections");
        browser.wait_for("Address");
        browser.type_text(&format!("{}{TAB}{KEY}", server.url));
        let read_out = browser.devtools("Accessibility.getFullAXTree", &json!({})).to_string();
        assert!(read_out.contains('•') && !read_out.contains(KEY), "{read_out}");
        browser.type_text(&format!("{TAB}{name}{ENTER}"));
        browser.wait_for(&format!("Connection {name}"));
    }
    browser.click("Room dogfooding-session");
    browser.wait_for("researcher: offline");
    browser.type_text(&format!("from the page{ENTER}"));
    eventually("the worker has it", || worker.requests("from the page").pop());
    browser.click("Room Conversation");
    browser.wait_for("Nothing here yet");
    browser.type_text(&format!("Export every order from last year.{ENTER}"));
    browser.wait_for("get_current_time, completed");
    browser.click("Stop");
    browser.wait_for("http_request, outcome lost");

    browser.click("Connections");
    browser.click("Remove Home");
    eventually("it is gone", || browser.find("Remove Home").is_none().then_some(()));
    browser.type_text(ESCAPE);
    let drop = "const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([arguments[0]], 'dropped.jsonl'));
        autopilot.dispatchEvent(new DragEvent('drop', {dataTransfer, cancelable: true}))";
    for (content, shown) in [("hello", "is not a recording"), (SUPERVISOR, "Forty-two.")] {
        browser.command("/execute/sync", &json!({"script": drop, "args": [content]}));
        browser.wait_for(shown);
    }
}

#[test]
fn the_page_is_never_blank() {
    let _turn = graphics_turn();
    let user = User::new();
    let hub = Hub::start(&user);
    let browser = user.browser(&[]);
    browser.open(&hub.api.url);
    browser.wait_for("not signed in");
    browser.open(&format!("{}/auth/used", hub.api.url));
    browser.wait_for("used before, or has expired");

    browser.before_each_page(
        "delete Navigator.prototype.gpu; indexedDB.open = () => { throw new Error('denied') }",
    );
    browser.open(&hub.open);
    browser.wait_for("Explore a repository");
    browser.wait_for("the browser refuses storage");
    browser.type_text("kept");
    browser.script(
        "window.lost = document.querySelector('canvas');
        lost.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()",
    );
    eventually("a new canvas", || {
        browser.script("return !lost.isConnected").as_bool().filter(|is_replaced| *is_replaced)
    });
    wait_for_color(&browser, "Explore a repository", DARK.text);
    assert_eq!(browser.script("return document.querySelector('textarea').value"), "kept");

    browser.before_each_page("HTMLCanvasElement.prototype.getContext = () => null");
    browser.open(&hub.api.url);
    browser.wait_for("neither WebGPU nor WebGL2");

    browser.devtools("Network.enable", &json!({}));
    for (blocked, shown) in [("*.wasm", "could not load"), ("*/boot.js", "Loading Autopilot")] {
        browser.devtools("Network.setBlockedURLs", &json!({"urls": [blocked]}));
        browser.open(&hub.api.url);
        browser.wait_for(shown);
    }
}

#[test]
fn full_storage_and_a_newer_hub_are_each_said_once_and_messages_still_go_out() {
    let _turn = graphics_turn();
    let user = User::new();
    let mut hub = Hub::start(&user);
    let browser = user.browser(&[]);
    let room = user.ok(&["create-room", "release"]);
    browser.devtools("Storage.overrideQuotaForOrigin", &json!({"origin": hub.api.url, "quotaSize": 20_000}));
    browser.open(&hub.open);
    browser.click("Room release");
    browser.wait_for("Nothing here yet");
    let noise: String = std::iter::repeat_with(autopilot_net::new_idempotency_key).take(2_000).collect();
    user.ok(&["send-message", &room, "ada", &noise]);
    browser.wait_for("the browser's storage is full");
    browser.click("Dismiss");
    browser.type_text(&format!("Still sent{ENTER}"));
    eventually("it arrives", || user.ok(&["poll", &room]).contains("Still sent").then_some(()));
    assert!(browser.find("storage is full").is_none());

    // The hub comes back as another release.
    browser.script(
        "const real = fetch; window.fetch = (request) => request.url.endsWith('/api/hub')
            ? Promise.resolve(Object.defineProperty(
                Response.json({name: 'autopilot', version: '9.0.0'}), 'url', {value: request.url}))
            : real(request)",
    );
    hub.process.kill();
    hub.restart(&user);
    browser.wait_for("The hub is Autopilot 9.0.0");
}

#[test]
fn a_lost_device_a_size_of_zero_and_a_new_scale_keep_the_draft_and_the_request() {
    let _turn = graphics_turn();
    let user = User::new();
    let hub = Hub::start(&user);
    let browser = user.browser(&WEBGPU);
    let mut connector = crate::approvals::Connector::start(&hub);
    connector.ask("r1", "make");
    browser.before_each_page(
        "const { requestDevice } = GPUAdapter.prototype;
         GPUAdapter.prototype.requestDevice = async function (options) {
            return window.device = await requestDevice.call(this, options);
        }",
    );
    browser.open(&hub.open);
    browser.click("Room octo/widgets");
    wait_for_color(&browser, "Allow once", DARK.accent);
    browser.type_text("a draft");

    browser.script("window.lost = document.querySelector('canvas'); device.destroy()");
    eventually("a new canvas", || {
        browser.script("return !window.lost?.isConnected").as_bool().filter(|is_replaced| *is_replaced)
    });
    wait_for_color(&browser, "Allow once", DARK.accent);
    let resize = |style: &str| {
        browser.script(&format!(
            "autopilot.style.width = autopilot.style.height = '{style}'; dispatchEvent(new Event('resize'))"
        ))
    };
    resize("0");
    eventually("nothing shows", || browser.find("Allow once").is_none().then_some(()));
    resize("");
    wait_for_color(&browser, "Allow once", DARK.accent);
    browser.devtools(
        "Emulation.setDeviceMetricsOverride",
        &json!({"width": 500, "height": 600, "deviceScaleFactor": 2, "mobile": false}),
    );
    eventually("it is drawn twice as finely", || {
        let picture = crate::support::picture::from_png(&browser.png());
        (browser.script("return document.querySelector('canvas').width") == 1000
            && has_color(&picture, browser.find("Allow once")?.to_physical(2.0), DARK.accent))
        .then_some(())
    });
    assert_eq!(browser.script("return document.querySelector('textarea').value"), "a draft");
}
