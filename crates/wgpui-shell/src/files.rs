//! Files that the user gives to an application.

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(not(target_arch = "wasm32"))]
mod desktop;
mod file;

#[cfg(target_arch = "wasm32")]
pub use browser::pick;
#[cfg(target_arch = "wasm32")]
pub(crate) use browser::read_all;
#[cfg(not(target_arch = "wasm32"))]
pub use desktop::pick;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use desktop::read;
pub use file::{File, NoDialog};
