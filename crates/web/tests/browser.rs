//! The gallery in a real browser. `scripts/test` runs this with `wasm-pack test --headless`.
#![cfg(target_arch = "wasm32")]

mod gallery;

use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};
use wgpui_shell::Backend;
use wgpui_shell::browser::open_gpu;

wasm_bindgen_test_configure!(run_in_browser);

async fn check_backend(backend: Backend) {
    let gpu = open_gpu(backend).await.expect("a device");
    assert_eq!(gpu.backend(), backend);
    gallery::check_pixels(gpu).await;
}

#[wasm_bindgen_test]
fn wasm_builds_the_same_scene_as_native() {
    gallery::check_scene();
}

#[wasm_bindgen_test]
async fn webgpu_draws_the_overlay_and_every_card_state() {
    check_backend(Backend::BrowserWebGpu).await;
}

#[wasm_bindgen_test]
async fn webgl2_draws_the_overlay_and_every_card_state() {
    check_backend(Backend::Gl).await;
}
