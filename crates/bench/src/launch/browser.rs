//! The page in Chromium, on WebGPU. A frame counts once it is submitted for the canvas.

use std::path::Path;
use std::time::Duration;

use autopilot_rig::browser::{Browser, WEBGPU};
use autopilot_rig::{Running, eventually, serve};
use axum::extract;
use axum::routing::get;
use futures::executor::block_on;
use serde_json::{Value, json};
use wgpui_shell::Gpu;

use super::startup::{self, Program};
use crate::Result;
use crate::artifacts::artifact;
use crate::measured::Measured;
use crate::sandbox::sandboxed;
use crate::workloads::{Workload, mean_frames, workloads};

const RECORD_FRAMES: &str = "globalThis.frameTimes = [];
    const { getCurrentTexture } = GPUCanvasContext.prototype, { submit } = GPUQueue.prototype;
    let isDrawing = false;
    GPUCanvasContext.prototype.getCurrentTexture = function () {
        isDrawing = true;
        return getCurrentTexture.call(this);
    };
    GPUQueue.prototype.submit = function (commands) {
        submit.call(this, commands);
        if (isDrawing) frameTimes.push(performance.now());
        isDrawing = false;
    };";
const BARE_PAGE: &str = "<canvas></canvas><script type=module>(await import('/bare.js')).default()</script>";
const BYTES_SENT: &str =
    "return performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)";

pub(super) struct Tab {
    browser: Browser,
    _hub: Running,
}

pub(super) fn measure(home: &Path, turns: usize, frames: usize, results: &mut Vec<Measured>) -> Result<Tab> {
    let mut command = sandboxed(artifact("autopilot")?, home)?;
    let hub = Running::start(
        command.args(["serve", "--port", "0", "--json"]).env("AUTOPILOT_HOME", home.join("tab")),
    );
    let addresses: Value = serde_json::from_str(&hub.line())?;
    let address = |name: &str| addresses[name].as_str().ok_or("the hub gave no address");
    let pages = serve_pages()?;
    let browser = Browser::chromium(&mut sandboxed("chromedriver", home)?, &WEBGPU);
    browser.before_each_page(RECORD_FRAMES);

    browser.open(&format!("{pages}/empty"));
    let script = format!(
        "const page = await import('/page.js'); await page.default(); return page.measure(document.body, {frames})"
    );
    let in_browser: Vec<f64> = serde_json::from_value(browser.script(&script))?;
    let native = mean_frames(block_on(Gpu::headless())?, frames, None);
    for ((Workload { name, .. }, in_browser), native) in workloads(0).into_iter().zip(in_browser).zip(native)
    {
        let detail = format!("means of {in_browser:.3} and {native:.3} ms");
        results.push(Measured::at_most(
            format!("{name}: in Chromium over native"),
            in_browser / native,
            2.0,
            detail,
        ));
    }

    first_frame(&browser, address("open")?, Cache::Empty);
    let bare = format!("{pages}/bare");
    let own = address("url")?;
    for (name, cache, target) in [("a warm cache", Cache::Warm, 1.2), ("an empty cache", Cache::Empty, 2.0)] {
        results.push(startup::compare(
            &format!("browser with {name}"),
            target,
            turns,
            |program| match program {
                Program::Bare => Ok(first_frame(&browser, &bare, cache)),
                Program::Autopilot => Ok(first_frame(&browser, own, cache)),
            },
        )?);
    }
    // With this address, the page loads the module that has WebGL2.
    for (backend, url) in [("WebGL2", &*format!("{own}/?webgl")), ("WebGPU", own)] {
        first_frame(&browser, url, Cache::Empty);
        let megabytes = browser.script(BYTES_SENT).as_f64().ok_or("the page has no timings")? / 1e6;
        let name = format!("first view in the browser, on {backend}: MB over the wire");
        results.push(Measured::at_most(name, megabytes, 2.0, "fonts included".to_owned()));
    }
    browser.devtools("Performance.enable", &json!({}));
    Ok(Tab { browser, _hub: hub })
}

#[derive(Clone, Copy, PartialEq)]
enum Cache {
    Empty,
    Warm,
}

fn first_frame(browser: &Browser, url: &str, cache: Cache) -> Duration {
    browser.open("about:blank");
    if cache == Cache::Empty {
        browser.devtools("Network.clearBrowserCache", &json!({}));
    }
    browser.open(url);
    let milliseconds = eventually("a frame", || browser.script("return frameTimes[0]").as_f64());
    Duration::from_secs_f64(milliseconds / 1e3)
}

/// The benchmark's own pages. They are isolated from other origins, which gives them a fine clock.
fn serve_pages() -> Result<String> {
    let folder = artifact("pages")?;
    let file = async move |extract::Path(name): extract::Path<String>| {
        let read = || std::fs::read(folder.join(Path::new(&name).file_name()?)).ok();
        let (kind, content) = match name.rsplit_once('.') {
            Some((_, "js")) => ("text/javascript", read()),
            Some(_) => ("application/wasm", read()),
            None if name == "bare" => ("text/html", Some(BARE_PAGE.into())),
            None => ("text/html", None),
        };
        let isolation =
            [("cross-origin-opener-policy", "same-origin"), ("cross-origin-embedder-policy", "require-corp")];
        let isolation = (name == "empty").then_some(isolation);
        // So the bare program's warm start asks for nothing.
        ([("content-type", kind), ("cache-control", "max-age=3600")], isolation, content.unwrap_or_default())
    };
    Ok(serve(axum::Router::new().route("/{name}", get(file))))
}

impl Tab {
    /// The time that the tab's process has run.
    pub(super) fn cpu_seconds(&self) -> Result<f64> {
        let reply = self.browser.devtools("Performance.getMetrics", &json!({}));
        let metric =
            reply["metrics"].as_array().into_iter().flatten().find(|metric| metric["name"] == "ProcessTime");
        Ok(metric.and_then(|metric| metric["value"].as_f64()).ok_or("Chromium gave no process time")?)
    }

    pub(super) fn frames(&self) -> Result<f64> {
        Ok(self.browser.script("return frameTimes.length").as_f64().ok_or("frames are not counted")?)
    }
}
