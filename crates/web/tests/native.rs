//! The same gallery as in `browser.rs`, natively.
#![cfg(not(target_arch = "wasm32"))]

mod gallery;

use futures::executor::block_on;
use wgpui_shell::Gpu;

#[test]
fn native_builds_the_stored_scene() {
    if std::env::var_os("UPDATE_SCENE").is_some() {
        // The check below still fails this once, as it was compiled with the old scene.
        std::fs::write("../app/tests/gallery.scene", gallery::scene()).unwrap();
    }
    gallery::check_scene();
}

#[test]
fn the_native_backend_draws_the_overlay_and_every_card_state() {
    block_on(async { gallery::check_pixels(Gpu::headless().await.unwrap()).await });
}
