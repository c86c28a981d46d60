//! Chromium, through WebDriver. Controls are found by label in the page's accessibility mirror,
//! and then get real pointer and key events.

use base64::Engine;
use reqwest::blocking::Client;
use serde_json::{Value, json};
use wgpui::Rect;
use wgpui_shell::offscreen::Image;

use super::hub::{answer, http};
use super::{Running, User, eventually, picture};

/// WebGL2 needs no flag. WebGPU needs all of these.
pub(crate) const WEBGPU: [&str; 4] = [
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
];
pub(crate) const CONTROL: &str = "\u{e009}";
pub(crate) const ENTER: &str = "\u{e007}";
pub(crate) const ESCAPE: &str = "\u{e00c}";
pub(crate) const HOME: &str = "\u{e011}";
pub(crate) const TAB: &str = "\u{e004}";
const ALWAYS: [&str; 8] = [
    "--headless",
    "--window-size=1280,900",
    "--force-dark-mode",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
];
const FIND: &str = "const found = [...document.querySelectorAll('[data-node], #notice h1, #notice p')].find((node) =>
        node.checkVisibility() && !node.closest('[role=log]') && (node.ariaLabel ?? (node.children.length ? '' : node.textContent)).includes(arguments[0]));
    return found?.getBoundingClientRect().toJSON() ?? null;";

pub(crate) struct Chromium {
    http: Client,
    session: String,
    _driver: Running,
}

impl Chromium {
    pub(crate) fn start(user: &User, flags: &[&str]) -> Self {
        assert!(std::path::Path::new(super::WEB_DIST).is_dir(), "run scripts/build-web first");
        let driver = Running::start(user.program("chromedriver").arg("--port=0"));
        let port = eventually("chromedriver listens", || {
            Some(driver.line().split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
        });
        let is_root = std::os::unix::fs::MetadataExt::uid(&user.path("").metadata().unwrap()) == 0;
        let arguments = [&ALWAYS[..], flags, if is_root { &["--no-sandbox"] } else { &[] }].concat();
        let mut browser =
            Self { http: http(), session: format!("http://127.0.0.1:{port}/session"), _driver: driver };
        let session = browser.command(
            "",
            &json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": arguments}}}}),
        );
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    #[track_caller]
    pub(crate) fn command(&self, path: &str, body: &Value) -> Value {
        let (status, mut reply) = answer(self.http.post(format!("{}{path}", self.session)).json(body));
        assert_eq!(status, 200, "{reply}");
        reply["value"].take()
    }

    /// A command of the DevTools protocol.
    pub(crate) fn devtools(&self, name: &str, parameters: &Value) -> Value {
        self.command("/goog/cdp/execute", &json!({"cmd": name, "params": parameters}))
    }

    pub(crate) fn before_each_page(&self, source: &str) {
        self.devtools("Page.addScriptToEvaluateOnNewDocument", &json!({"source": source}));
    }

    pub(crate) fn open(&self, url: &str) {
        self.command("/url", &json!({"url": url}));
    }

    pub(crate) fn script(&self, source: &str) -> Value {
        self.command("/execute/sync", &json!({"script": source, "args": []}))
    }

    pub(crate) fn tab(&self) -> Value {
        answer(self.http.get(format!("{}/window", self.session))).1["value"].take()
    }

    pub(crate) fn switch_to(&self, tab: &Value) {
        self.command("/window", &json!({"handle": tab}));
    }

    pub(crate) fn find(&self, label: &str) -> Option<Rect> {
        let bounds = self.command("/execute/sync", &json!({"script": FIND, "args": [label]}));
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|side| bounds[side].as_f64().map(|length| length as f32));
        Some(Rect::new(x?, y?, width?, height?))
    }

    #[track_caller]
    pub(crate) fn wait_for(&self, label: &str) -> Rect {
        eventually(label, || self.find(label))
    }

    #[track_caller]
    pub(crate) fn click(&self, label: &str) {
        self.click_at(self.wait_for(label).center());
    }

    pub(crate) fn click_at(&self, center: wgpui::Point) {
        let steps = json!([{"type": "pointerMove", "x": center.x as i32, "y": center.y as i32}, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]);
        self.command("/actions", &json!({"actions": [{"type": "pointer", "id": "mouse", "actions": steps}]}));
    }

    pub(crate) fn type_text(&self, text: &str) {
        let steps: Vec<_> = text
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|step| json!({"type": step, "value": key})))
            .collect();
        self.command("/actions", &json!({"actions": [{"type": "key", "id": "keys", "actions": steps}]}));
    }

    /// Presses `key` while `modifier` is held.
    pub(crate) fn chord(&self, modifier: &str, key: &str) {
        let steps = [("keyDown", modifier), ("keyDown", key), ("keyUp", key), ("keyUp", modifier)];
        let steps = steps.map(|(step, key)| json!({"type": step, "value": key}));
        self.command("/actions", &json!({"actions": [{"type": "key", "id": "keys", "actions": steps}]}));
    }

    pub(crate) fn picture(&self) -> Image {
        let shot = self.devtools("Page.captureScreenshot", &json!({}));
        picture::from_png(
            &base64::engine::general_purpose::STANDARD.decode(shot["data"].as_str().unwrap()).unwrap(),
        )
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // Killing the driver alone would leave the browser running.
        let _ = self.http.delete(&self.session).send();
    }
}
