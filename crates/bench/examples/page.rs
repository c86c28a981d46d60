//! The frame workloads as a wasm module.
#![cfg(target_arch = "wasm32")]

use autopilot_bench::AfterFrame;
use wasm_bindgen::prelude::{JsError, wasm_bindgen};
use web_sys::HtmlElement;
use wgpui_shell::Backend;
use wgpui_shell::browser::{Mirror, open_gpu};

/// The mean time of a frame in each workload, in milliseconds, with an accessibility mirror in `container`.
#[wasm_bindgen]
pub async fn measure(container: HtmlElement, frames: usize) -> Result<Vec<f64>, JsError> {
    let mut mirror = Mirror::new(&container);
    let after_frame: AfterFrame = Box::new(move |ui, now| {
        if mirror.follow(ui, now) {
            // This has the browser style and lay out the page now, so that its share is counted too.
            container.offset_height();
        }
    });
    Ok(autopilot_bench::mean_frames(open_gpu(Backend::BrowserWebGpu).await?, frames, Some(after_frame)))
}
