//! One HTTP, SSE and WebSocket client for desktop, browser and command line.
//!
//! This crate is internal to Autopilot.

mod backoff;
mod browse;
mod client;
mod delivery;
mod error;
mod explore;
mod fonts;
mod history;
mod hub_process;
mod inspect;
mod publish;
mod push;
#[cfg(not(target_arch = "wasm32"))]
mod relay;
mod review;
mod rooms;
mod runners;
pub mod runtime;
mod session;
mod socket;
mod sse;
mod tasks;
mod text_socket;

pub use autopilot_protocol::backend::Kind;

pub use backoff::Backoff;
pub use client::{Client, http_client};
pub use error::{Error, root_cause};
pub use fonts::FontFinder;
pub use rooms::new_idempotency_key;
pub use session::Session;
pub use socket::{Event, Feed, KeepAlive};
pub use text_socket::{Closed, OpenError, TextSocket};
