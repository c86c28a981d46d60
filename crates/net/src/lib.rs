//! One HTTP, SSE and WebSocket client for desktop, browser and command line.

mod backoff;
mod client;
mod error;
mod explore;
mod fonts;
mod rooms;
pub mod runtime;
mod session;
mod socket;

pub use client::{Client, Kind, http_client};
pub use error::{Error, root_cause};
pub use fonts::FontFinder;
pub use rooms::new_idempotency_key;
pub use session::Session;
pub use socket::{Event, Feed, Patience};
