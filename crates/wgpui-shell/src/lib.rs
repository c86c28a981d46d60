//! Draws a wgpui scene in a window, on a canvas or into an image.
//!
//! All three share one renderer. Each shell turns its platform's events into [`wgpui::Input`],
//! and sleeps whenever [`wgpui::Ui::next_frame`] allows.

#![warn(missing_docs)]

#[cfg(target_arch = "wasm32")]
pub mod browser;
pub mod files;
mod gpu;
mod host;
mod keyboard_layout;
mod menu_trigger;
#[cfg(any(target_arch = "wasm32", test))]
mod mirror_throttle;
pub mod offscreen;
mod pinch;
mod renderer;
#[cfg(not(target_arch = "wasm32"))]
pub mod screenshot;
mod surface;
#[cfg(not(target_arch = "wasm32"))]
pub mod window;

pub use wgpu::Backend;

pub use gpu::{Gpu, ShellError};
pub use host::{Host, Inbox, Incoming};
pub use renderer::RenderWork;
pub use renderer::images::ImageWork;
