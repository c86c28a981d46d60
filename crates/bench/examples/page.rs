//! The frame workloads as a wasm module.
#![cfg(target_arch = "wasm32")]

use wasm_bindgen::prelude::{JsError, wasm_bindgen};
use wgpui_shell::Backend;
use wgpui_shell::browser::open_gpu;

/// The mean time of a frame in each workload, in milliseconds.
#[wasm_bindgen]
pub async fn measure(frames: usize) -> Result<Vec<f64>, JsError> {
    Ok(autopilot_bench::mean_frames(open_gpu(Backend::BrowserWebGpu).await?, frames))
}
