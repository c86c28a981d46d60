//! Chromium or Firefox, through WebDriver. Controls are found by label in the page's accessibility mirror,
//! and then get real pointer and key events.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use base64::Engine;
use reqwest::blocking::Client;
use serde_json::{Value, json};
use wgpui::Rect;

use crate::process::Running;
use crate::wait::{PATIENCE, eventually};

/// WebGL2 needs no flag. WebGPU needs all of these.
pub const WEBGPU: [&str; 4] = [
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
];
/// WebDriver's Control key.
pub const CONTROL: &str = "\u{e009}";
/// WebDriver's Enter key.
pub const ENTER: &str = "\u{e007}";
/// WebDriver's Escape key.
pub const ESCAPE: &str = "\u{e00c}";
/// WebDriver's Home key.
pub const HOME: &str = "\u{e011}";
/// WebDriver's Tab key.
pub const TAB: &str = "\u{e004}";
const COMMON_FLAGS: [&str; 8] = [
    "--headless",
    "--window-size=1280,900",
    "--force-dark-mode",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
];
const FIND_NODE: &str = "const nodes = [...document.querySelectorAll('[data-node], #notice h1, #notice p')];
    const label = (node) => node.ariaLabel ?? (node.children.length ? '' : node.textContent);
    const found = nodes.find((node) =>
        node.checkVisibility() && !node.closest('[role=log]') && label(node).includes(arguments[0]));
    return found?.getBoundingClientRect().toJSON() ?? null;";

/// A headless browser, which ends when this is dropped.
pub struct Browser {
    http: Client,
    session: String,
    _driver: Running,
}

impl Browser {
    /// Starts Chromium through `chromedriver`, whose folder must be one that this user made.
    pub fn chromium(chromedriver: &mut Command, flags: &[&str]) -> Self {
        chromedriver.arg("--port=0");
        // It takes a port that is free for one version of IP, and exits if that is in use for the other.
        let (driver, port) = eventually("chromedriver listens", || {
            let driver = Running::start(chromedriver);
            let port = driver.remaining_lines().find_map(|line| {
                Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
            })?;
            Some((driver, port))
        });
        let mut arguments = [&COMMON_FLAGS[..], flags].concat();
        let is_root = chromedriver.get_current_dir().unwrap().metadata().unwrap().uid() == 0;
        if is_root {
            // Chromium refuses to start its sandbox as root.
            arguments.push("--no-sandbox");
        }
        Self::attach(driver, &port, &json!({"goog:chromeOptions": {"args": arguments}}))
    }

    /// Starts Firefox through `geckodriver`, which must have a `DISPLAY`. Without one, Firefox has no WebGL.
    pub fn firefox(geckodriver: &mut Command) -> Self {
        let driver = Running::start(geckodriver.args(["--port=0", "--websocket-port=0"]));
        let port = driver.line().rsplit(':').next().unwrap().to_owned();
        // The driver's own profile turns telemetry and updates off.
        let preferences = json!({"ui.systemUsesDarkTheme": 1, "webgl.force-enabled": true});
        let options = json!({"args": ["--width=1280", "--height=800"], "prefs": preferences});
        Self::attach(driver, &port, &json!({"moz:firefoxOptions": options}))
    }

    fn attach(driver: Running, port: &str, capabilities: &Value) -> Self {
        let mut browser = Self {
            http: Client::builder().no_proxy().timeout(PATIENCE).build().unwrap(),
            session: format!("http://127.0.0.1:{port}/session"),
            _driver: driver,
        };
        let session = browser.command("", &json!({"capabilities": {"alwaysMatch": capabilities}}));
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    /// Posts a WebDriver command, whose `path` is relative to the session, and gives its value.
    #[track_caller]
    pub fn command(&self, path: &str, body: &Value) -> Value {
        let response = self.http.post(format!("{}{path}", self.session)).json(body).send().unwrap();
        let status = response.status();
        let mut reply: Value = response.json().unwrap();
        assert_eq!(status, 200, "{reply}");
        reply["value"].take()
    }

    /// A command of the DevTools protocol, which only Chromium has.
    pub fn devtools(&self, name: &str, parameters: &Value) -> Value {
        self.command("/goog/cdp/execute", &json!({"cmd": name, "params": parameters}))
    }

    /// Runs `source` before each page's own scripts.
    pub fn before_each_page(&self, source: &str) {
        self.devtools("Page.addScriptToEvaluateOnNewDocument", &json!({"source": source}));
    }

    /// Returns once the page has loaded, which is before its first frame.
    pub fn open(&self, url: &str) {
        self.command("/url", &json!({"url": url}));
    }

    /// Runs the body of a function in the page, and awaits what it returns.
    pub fn script(&self, source: &str) -> Value {
        self.command("/execute/sync", &json!({"script": source, "args": []}))
    }

    /// The current tab's handle.
    pub fn tab(&self) -> Value {
        self.get("/window")
    }

    fn get(&self, path: &str) -> Value {
        self.http.get(format!("{}{path}", self.session)).send().unwrap().json::<Value>().unwrap()["value"]
            .take()
    }

    /// Brings a tab to the front.
    pub fn switch_to(&self, tab: &Value) {
        self.command("/window", &json!({"handle": tab}));
    }

    /// The bounds of the first node whose label holds `label`.
    pub fn find(&self, label: &str) -> Option<Rect> {
        let bounds = self.command("/execute/sync", &json!({"script": FIND_NODE, "args": [label]}));
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|side| bounds[side].as_f64().map(|length| length as f32));
        Some(Rect::new(x?, y?, width?, height?))
    }

    /// Waits until [`Self::find`] finds a node.
    #[track_caller]
    pub fn wait_for(&self, label: &str) -> Rect {
        eventually(label, || self.find(label))
    }

    /// Waits for a node with this label, and clicks its centre.
    #[track_caller]
    pub fn click(&self, label: &str) {
        self.click_at(self.wait_for(label).center());
    }

    /// The same, once the node has stood still for a second.
    #[track_caller]
    pub fn click_when_still(&self, label: &str) {
        let bounds = eventually(label, || {
            let before = self.find(label)?;
            std::thread::sleep(std::time::Duration::from_secs(1));
            self.find(label).filter(|after| *after == before)
        });
        self.click_at(bounds.center());
    }

    /// `center` is in CSS pixels.
    pub fn click_at(&self, center: wgpui::Point) {
        let steps = json!([
            {"type": "pointerMove", "x": center.x as i32, "y": center.y as i32},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]);
        self.command("/actions", &json!({"actions": [{"type": "pointer", "id": "mouse", "actions": steps}]}));
    }

    /// Presses a key for each character.
    pub fn type_text(&self, text: &str) {
        let steps: Vec<_> = text
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|step| json!({"type": step, "value": key})))
            .collect();
        self.command("/actions", &json!({"actions": [{"type": "key", "id": "keys", "actions": steps}]}));
    }

    /// Presses `key` while `modifier` is held.
    pub fn chord(&self, modifier: &str, key: &str) {
        let steps = [("keyDown", modifier), ("keyDown", key), ("keyUp", key), ("keyUp", modifier)];
        let steps = steps.map(|(step, key)| json!({"type": step, "value": key}));
        self.command("/actions", &json!({"actions": [{"type": "key", "id": "keys", "actions": steps}]}));
    }

    /// A screenshot of the page, in physical pixels.
    pub fn png(&self) -> Vec<u8> {
        base64::engine::general_purpose::STANDARD.decode(self.get("/screenshot").as_str().unwrap()).unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Killing the driver alone would leave the browser running.
        let _ = self.http.delete(&self.session).send();
    }
}
