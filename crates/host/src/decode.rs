//! Turns an image's file into pixels. A browser has its own decoders, which keeps ours out of the page.

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(not(target_arch = "wasm32"))]
mod desktop;

#[cfg(target_arch = "wasm32")]
pub(crate) use browser::decode;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use desktop::decode;
